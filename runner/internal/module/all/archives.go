package all

import _ "hoist/runner/internal/module/archives" // registers its modules
