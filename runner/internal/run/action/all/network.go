package all

import _ "hoist/runner/internal/run/action/network" // registers its modules
