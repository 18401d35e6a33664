package packages

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/module/textfile"
)

// What the modules do to a system is tested with the real apt and dpkg, in e2e/testdata/tools.

type args = machinetest.Args

func TestDebianRelationsAgreeWithDpkg(t *testing.T) {
	if _, err := exec.LookPath("dpkg"); err != nil {
		t.Skip("dpkg is not installed")
	}
	version := rapid.StringMatching(`([01]:)?[0129][019a~+.]{0,4}(-[019a~]{1,2})?`)
	rapid.Check(t, func(t *rapid.T) {
		have, bound := version.Draw(t, "have"), version.Draw(t, "bound")
		operator := rapid.SampledFrom([]string{"<<", "<=", "=", ">=", ">>"}).Draw(t, "operator")
		field := "other | web:any (" + operator + rapid.SampledFrom([]string{"", " "}).Draw(t, "gap") + bound + "), last"
		holds := exec.Command("dpkg", "--compare-versions", have, operator, bound).Run() == nil
		assert.Equal(t, holds, namesPackage(field, &dpkgEntry{Name: "web", Version: have}))
	})
}

func TestAptSpecs(t *testing.T) {
	specs, err := parseAptSpecs([]string{"web:i386", "web=1:1.*", "g++>=2"})
	require.NoError(t, err)
	assert.Equal(t, []aptSpec{{"web:i386", "", ""}, {"web", "=", "1:1.*"}, {"g++", ">=", "2"}}, specs)
	for _, text := range []string{"web==2", "web=", "=2", "web>"} {
		_, err := parseAptSpecs([]string{text})
		assert.ErrorContains(t, err, "invalid package spec", text)
	}
}

func TestDebSourcesKeepACommaInAURL(t *testing.T) {
	assert.Equal(t, []string{"a.deb", "https://host/b,c.deb", "/d.deb", "https://host/e.deb"},
		splitDebSources("a.deb,https://host/b,c.deb,/d.deb,https://host/e.deb"))
}

func TestASourceIsAddedAndRemovedWithoutTouchingOtherLines(t *testing.T) {
	source, _ := parseSourceLine("deb [arch=amd64] cdrom:[Disc #1]/ stable main")
	line := rapid.StringMatching(`(deb|deb-src|#|\[|\]|"| |\t|file:/a|\./){0,8}\r?`)
	rapid.Check(t, func(t *rapid.T) {
		text := machine.Text(rapid.SliceOfN(line, 0, 5).Draw(t, "lines"))
		added := source.edit(text, true)
		assert.Equal(t, source.text, strings.TrimSpace(strings.TrimPrefix(added, text)))
		assert.Equal(t, added, source.edit(added, true))
		assert.Equal(t, added, source.edit(textfile.BOM+added, true))
		assert.Equal(t, text, source.edit(added, false))
	})
}
