package project

import _ "hoist/runner/internal/template/builtin/filters" // registers the native filters
