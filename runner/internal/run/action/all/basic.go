package all

import _ "hoist/runner/internal/run/action/basic" // registers its modules
