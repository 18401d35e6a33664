package all

import _ "hoist/runner/internal/module/services" // registers its modules
