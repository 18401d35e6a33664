package jinja_test

import (
	"testing"

	_ "hoist/runner/internal/template/builtin/filters"
	_ "hoist/runner/internal/template/builtin/lookups"
	_ "hoist/runner/internal/template/builtin/tests"
	"hoist/runner/internal/template/templatetest"
)

func TestResultsAreThoseRecordedFromAnsible(t *testing.T) { templatetest.Replay(t, "testdata") }
