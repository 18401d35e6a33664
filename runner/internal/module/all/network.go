package all

import _ "hoist/runner/internal/module/network" // registers its modules
