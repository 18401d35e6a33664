package all

import _ "hoist/runner/internal/action/facts" // registers its actions
