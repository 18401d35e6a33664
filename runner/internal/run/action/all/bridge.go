package all

import _ "hoist/runner/internal/run/action/bridge" // registers its modules
