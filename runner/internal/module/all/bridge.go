package all

import _ "hoist/runner/internal/module/bridge" // registers its modules
