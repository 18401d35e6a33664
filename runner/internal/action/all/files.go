package all

import _ "hoist/runner/internal/action/files" // registers its actions
