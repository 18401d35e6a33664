package project

import (
	_ "hoist/runner/internal/template/builtin/lookups" // registers the native lookups
	_ "hoist/runner/internal/template/builtin/tests"   // registers the native tests
)
