package all

import _ "hoist/runner/internal/module/files" // registers its modules
