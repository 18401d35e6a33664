package all

import _ "hoist/runner/internal/module/accounts" // registers its modules
