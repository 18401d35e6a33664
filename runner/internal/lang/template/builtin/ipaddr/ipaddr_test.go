package ipaddr

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

// Many more results, recorded from ansible.utils, are in the testdata of package filters.
func TestEachNameThatAFilterHasHadWorks(t *testing.T) {
	for _, prefix := range []string{"", "ansible.utils.", "ansible.netcommon."} {
		text := "{{ ['10.0.0.5/24', 'web', '::1'] | " + prefix + "ipaddr('address') | " + prefix + "ipwrap }}"
		result, err := template.New(template.Options{}).For(nil, nil).Resolve(value.Trust(text, diag.Pos{}))
		require.NoError(t, err)
		assert.Equal(t, "['10.0.0.5', '[::1]']", value.Repr(result))
	}
}

func TestAMistypedQueryGetsASuggestion(t *testing.T) {
	_, err := findQuery("netmsk")
	assert.Contains(t, diag.Line(err), "netmask")
}
