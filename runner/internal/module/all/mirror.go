package all

import _ "hoist/runner/internal/module/mirror" // registers its modules
