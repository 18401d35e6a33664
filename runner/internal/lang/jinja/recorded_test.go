package jinja_test

import (
	"testing"

	_ "hoist/runner/internal/lang/template/builtin/filters"
	_ "hoist/runner/internal/lang/template/builtin/lookups"
	_ "hoist/runner/internal/lang/template/builtin/tests"
	"hoist/runner/internal/lang/template/templatetest"
)

func TestResultsAreThoseRecordedFromAnsible(t *testing.T) { templatetest.Replay(t, "testdata") }
