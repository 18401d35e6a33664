package all

import _ "hoist/runner/internal/module/foreign" // registers the runner of the user's modules
