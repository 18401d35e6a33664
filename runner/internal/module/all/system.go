package all

import _ "hoist/runner/internal/module/system" // registers its modules
