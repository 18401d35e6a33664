package secret

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestValuesOfAFile(t *testing.T) {
	for text, secrets := range map[string][]string{
		`{"database": {"password": "hush \"one\"", "pin":7305, "keys": ["hushtwo"]}}`: {`hush "one"`, "7305", "hushtwo"},
		"database:\n  - hushone # prod\n  - {password: hushtwo, keys: [hushthree]}":   {"hushone", "hushtwo", "hushthree"},
		"[database]\npassword = hush;one ; prod\nkeys = { server = 'hushtwo' }":       {"hush;one", "hushtwo"},
		"export DB_PASSWORD='hush one' # prod\nserver=hushtwo keys=hushthree":         {"hush one", "hushtwo", "hushthree"},
		"server:5432:database:app:hush\\:one\napp:hushtwo":                            {"hush:one", "hushtwo"},
		`<server keys="hushone"><password>hush&amp;two</password></server>`:           {"hushone", "hush&two"},
		"<server><![CDATA[hush<one]]></server>":                                       {"hush<one"},
		"define('DB_PASSWORD', 'hushone');\n$c['database']['password'] = 'hushtwo';":  {"hushone", "hushtwo"},
		"machine server password hushone\nServerName k3yk3yk3y":                       {"hushone", "k3yk3yk3y"},
		`keys = "server=x;password=hushone;"`:                                         {"hushone"},
		"# Don't show the database's keys\npassword: 'it''s hush'":                    {"it's hush"},
		"# caf\xe9\npassword = hushone":                                               {"hushone"},
	} {
		var set Set
		set.AddFile(text)
		for _, secret := range secrets {
			assert.Equal(t, Masked, set.Mask(secret), text)
		}
		const public = "database, password, keys, server, prod, DB_PASSWORD, ServerName, export, define, show"
		assert.Equal(t, public, set.Mask(public), text)
	}
}

func TestATemplatesTagsHoldNoValues(t *testing.T) {
	var set Set
	set.AddTemplate("home = {{ lookup('env', 'HOME') }}/keys\n{% if x %}key: 'hushone'{% endif %}\ntoken = hush2{{ suffix }}")
	assert.Equal(t, "HOME /keys ******** ********", set.Mask("HOME /keys hushone hush2"))
}

func TestALargeFileCostsABoundedIndex(t *testing.T) {
	var text strings.Builder
	for i := range 3 * maxFileValues {
		fmt.Fprintf(&text, `"v-%d",`, i)
	}
	var set Set
	set.AddFile(text.String())
	assert.Equal(t, Masked, set.Mask("v-50000"))
	assert.Less(t, len(set.index.pieces), 3*maxFileValues)
}
