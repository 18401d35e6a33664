package project

import _ "hoist/runner/internal/lang/template/builtin/filters" // registers the native filters
