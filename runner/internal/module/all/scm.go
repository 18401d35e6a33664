package all

import _ "hoist/runner/internal/module/scm" // registers its modules
