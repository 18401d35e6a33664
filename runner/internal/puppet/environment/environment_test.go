package environment

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/diag"
)

func readText(t *testing.T, text string) (*Conf, error) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "manifests"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, confName), []byte(text), 0o600))
	return Read(dir)
}

func TestModulePathIsReadAsPuppetReadsIt(t *testing.T) {
	for text, want := range map[string]string{
		"": "site-modules:site:modules:$basemodulepath",
		"  modulepath\t=  a:/b:$basemodulepath\r\n":   "a:/b:$basemodulepath",
		"modulepath = 'a:b'\nmodulepath = c":          "a:b",
		"[agent]\nmodulepath=a\n[main]\nmodulepath=b": "b",
	} {
		conf, err := readText(t, text)
		require.NoError(t, err, text)
		folders, err := conf.ModulePath(nil)
		require.NoError(t, err, text)
		assert.Equal(t, want, strings.Join(folders, ":"), text)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n; comment":                       "environment.conf:2",
		"\ufeffmodulepath = a":              "byte order mark",
		"environment_data_provider = hiera": "without a hiera.yaml",
		"modulepath = {a,b}":                "braces",
		"\n\nmodulepath = a:../shared":      "environment.conf:3",
		"manifest = $confdir/site.pp":       "cannot honour",
		"# c\nmanifest = missing.pp":        "environment.conf:2",
		"manifest = manifests/../../x.pp":   "has no",
	} {
		conf, err := readText(t, text)
		if err == nil {
			_, err = conf.ModulePath(nil)
		}
		if err == nil {
			_, err = conf.Manifest("")
		}
		require.Error(t, err, text)
		assert.Contains(t, diag.Line(err), want, text)
	}
}

func TestFetchedModulesComeBeforeTheHosts(t *testing.T) {
	assert.Equal(t, []string{"/a", "site", "vendor", "$basemodulepath"}, WithFolder([]string{"/a", "site", "$basemodulepath"}, "vendor"))
	assert.Equal(t, []string{"./vendor/", "site"}, WithFolder([]string{"./vendor/", "site"}, "vendor"))
}

func TestLayoutDoesNotChangeASetting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringMatching(`[a-z$/.*_-]+(:[a-z$/.*_-]+)*`).Draw(t, "value")
		gap := func() string { return rapid.StringMatching(`[ \t]{0,3}`).Draw(t, "gap") }
		quote := rapid.SampledFrom([]string{"", "'", `"`}).Draw(t, "quote")
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")
		conf := &Conf{}
		require.NoError(t, conf.parse(gap()+"# modulepath = no"+end+gap()+"modulepath"+gap()+"="+gap()+quote+want+quote+gap()+end))
		assert.Equal(t, setting{want, diag.Pos{File: confName, Line: 2}}, *conf.modulePath)
		if err := (&Conf{}).parse(rapid.String().Draw(t, "anything")); err != nil {
			assert.Positive(t, diag.PosOf(err).Line)
		}
	})
}
