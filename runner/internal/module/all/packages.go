package all

import _ "hoist/runner/internal/module/packages" // registers its modules
