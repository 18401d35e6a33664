package all

import _ "hoist/runner/internal/module/acl" // registers its modules
