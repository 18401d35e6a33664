package all

import _ "hoist/runner/internal/action/basic" // registers its modules
