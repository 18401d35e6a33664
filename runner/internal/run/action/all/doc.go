// Package all registers every native action, and the modules behind them. Each family has a file here that imports it.
package all

import _ "hoist/runner/internal/module/all" // the controller reads their specs, and runs them for local tasks
