package all

import _ "hoist/runner/internal/run/action/files" // registers its actions
