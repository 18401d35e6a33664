package all

import _ "hoist/runner/internal/module/edit" // registers its modules
