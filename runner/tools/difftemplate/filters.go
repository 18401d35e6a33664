package main

import _ "hoist/runner/internal/template/builtin/filters" // registers the native filters
