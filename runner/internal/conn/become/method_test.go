package become

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWrap(t *testing.T) {
	const command = `sh -c 'echo BECOME-SUCCESS-T ; id'`
	for want, m := range map[string]Method{
		"sh -c id":                              {},
		"sudo -H -S -n -u root " + command:      {Name: Sudo, User: "root"},
		"cd /a && my -n -i -u 'a b' " + command: {Name: Sudo, User: "a b", Exe: "my", Flags: "-i", Dir: "/a"},

		"sudo -HS -gnogroup -S -p password-for-T: -u root " + command:                          {Name: Sudo, User: "root", Flags: "-HnS -n -gnogroup", Password: "secret"},
		`sudo -S -p password-for-T: su -  ops -c 'sh -c '"'"'echo BECOME-SUCCESS-T ; id'"'"''`: {Name: Su, User: "ops", Exe: "sudo su -", Password: "secret"},
		`su -l ops -c 'sh -c '"'"'echo BECOME-SUCCESS-T ; id'"'"''`:                            {Name: Su, User: "ops", Flags: "-l", Password: "secret"},
	} {
		got, err := m.Wrap("sh", "id", "T")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := Method{Name: Sudo, Flags: `-g "open`}.Wrap("sh", "id", "T")
	assert.ErrorContains(t, err, "become_flags")
}
