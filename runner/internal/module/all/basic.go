package all

import _ "hoist/runner/internal/module/basic" // registers its modules
