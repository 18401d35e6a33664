package lookups

import (
	"testing"

	"hoist/runner/internal/template"
	_ "hoist/runner/internal/template/builtin/filters"
	"hoist/runner/internal/template/templatetest"
)

func TestResultsAreThoseRecordedFromAnsible(t *testing.T) { templatetest.Replay(t, "testdata") }

func TestEveryNameThatAnsibleListsExists(t *testing.T) {
	templatetest.RequireNames(t, template.LookupPlugin, "testdata/ansible-doc.names")
}
