package all

import _ "hoist/runner/internal/module/facts" // registers its modules
