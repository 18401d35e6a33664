package all

import _ "hoist/runner/internal/module/puppet" // registers its modules
