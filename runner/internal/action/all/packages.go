package all

import _ "hoist/runner/internal/action/packages" // registers its actions
