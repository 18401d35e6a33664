package packages

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/machine/machinetest"
)

// Debian has no apk, so this stand-in follows its manual. Each installed package is a file in db/.
const fakeApk = `for last; do :; done
case "$*" in
"info -v") ls db | sed 's/$/-1.0-r2/' ;;
info*) test -e "db/$last" ;;
"version web") echo 'web-1.0-r2 = 1.0-r2' ;;
version*) echo "$last-1.0-r2 < 2.0-r0" ;;
*--upgrade*) echo 'OK: 5 MiB' ;;
*--simulate) echo '( 1/10) Changing web (1.0-r2)' ;;
add*) echo "(1/1) Installing $last (1.0-r2)"; touch "db/$last"; echo "$last" >>etc/apk/world ;;
"del --purge web") rm db/web ;;
esac`

func TestApk(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"db/musl": "", "etc/apk/world": "web-doc\nmusl=1.0-r2\n", "bin/apk": fakeApk})
	assert.Equal(t, "['web']", value.Repr(s.Converges("apk", args{"name": "musl,web"}).At("packages")))
	s.OK("apk", args{"name": "web,musl", "state": "latest"})
	assert.Contains(t, s.Calls(), "apk add --upgrade musl=1.0-r2", "the pin stays, and a current package is left alone")
	s.Converges("apk", args{"name": "web", "state": "absent"})
	s.Fails("apk", args{"name": "musl", "state": "absent"}, "other packages need musl")
	assert.Equal(t, `{'packages': {'musl': [{'name': 'musl', 'version': '1.0', 'release': 'r2', 'source': 'apk'}]}}`,
		value.Repr(s.OK("package_facts", nil).At("ansible_facts")))
	s.Fails("package_facts", args{"manager": "brew"}, "Unsupported")
}
