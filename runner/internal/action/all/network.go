package all

import _ "hoist/runner/internal/action/network" // registers its modules
