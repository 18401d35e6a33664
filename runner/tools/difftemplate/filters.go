package main

import (
	_ "hoist/runner/internal/lang/template/builtin/filters" // registers the native filters
	_ "hoist/runner/internal/project/vault/filters"         // registers vault and unvault
)
