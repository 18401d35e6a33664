package tests

import (
	"testing"

	"hoist/runner/internal/template"
	_ "hoist/runner/internal/template/builtin/filters"
	"hoist/runner/internal/template/templatetest"
)

func TestResultsAreThoseRecordedFromAnsible(t *testing.T) { templatetest.Replay(t, "testdata") }

func TestEveryNameThatAnsibleListsExists(t *testing.T) {
	templatetest.RequireNames(t, template.TestPlugin, "testdata/ansible-doc.names")
}
