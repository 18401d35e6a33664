package all

import _ "hoist/runner/internal/run/action/facts" // registers its actions
