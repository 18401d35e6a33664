package all

import _ "hoist/runner/internal/action/control" // registers its actions
