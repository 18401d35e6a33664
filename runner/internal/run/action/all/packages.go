package all

import _ "hoist/runner/internal/run/action/packages" // registers its actions
