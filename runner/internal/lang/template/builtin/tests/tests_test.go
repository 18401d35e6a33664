package tests

import (
	"testing"

	"hoist/runner/internal/lang/template"
	_ "hoist/runner/internal/lang/template/builtin/filters"
	"hoist/runner/internal/lang/template/templatetest"
)

func TestResultsAreThoseRecordedFromAnsible(t *testing.T) { templatetest.Replay(t, "testdata") }

func TestEveryNameThatAnsibleListsExists(t *testing.T) {
	templatetest.RequireNames(t, template.TestPlugin, "testdata/ansible-doc.names")
}
