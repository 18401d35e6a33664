package all

import _ "hoist/runner/internal/run/action/scm" // registers its modules
