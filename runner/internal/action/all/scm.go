package all

import _ "hoist/runner/internal/action/scm" // registers its modules
