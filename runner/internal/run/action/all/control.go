package all

import _ "hoist/runner/internal/run/action/control" // registers its actions
