package all

import _ "hoist/runner/internal/action/bridge" // registers its modules
