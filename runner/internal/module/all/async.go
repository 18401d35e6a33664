package all

import _ "hoist/runner/internal/module/async" // registers its modules
