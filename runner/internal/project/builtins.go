package project

import (
	_ "hoist/runner/internal/lang/template/builtin/filters" // registers the native filters
	_ "hoist/runner/internal/lang/template/builtin/lookups" // registers the native lookups
	_ "hoist/runner/internal/lang/template/builtin/tests"   // registers the native tests
	_ "hoist/runner/internal/project/vault/filters"         // registers vault and unvault
)
