package bridge

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/module/bridge"
)

func TestModulesThatYAMLMayHaveChangedAreRefused(t *testing.T) {
	for entry, want := range map[string]string{
		"name: ntp\nversion: 1.10": `modules.yml:2`,
		"name: ntp\nversion: no":   `Put it in quotes`,
		"name: ntp\nversion:":      `is empty`,
		"name: ntp\nref: v1":       `has the key ref`,
		"ntp":                      `is a mapping with a name`,
	} {
		loaded, err := (&yaml.Loader{}).Load(entry, "modules.yml")
		require.NoError(t, err)
		_, err = readModule(loaded)
		require.Error(t, err, entry)
		assert.Contains(t, diag.Line(err), want)
	}
}

func TestARepoIsAURLOrAPath(t *testing.T) {
	here, err := os.Getwd()
	require.NoError(t, err)
	t.Setenv("REPOS", "/srv/git")
	for given, want := range map[string]string{
		"git@git.example.org:ops/control.git": "git@git.example.org:ops/control.git",
		"https://git.example.org/$x":          "https://git.example.org/$x",
		"./a:b":                               here + "/a:b",
		"$REPOS/control":                      "/srv/git/control",
	} {
		assert.Equal(t, want, repoAddress(given))
	}
}

func TestTheSystemsNameStandsInOnlyWithoutAnswers(t *testing.T) {
	questions := []string{"trusted.certname", "facts.networking.hostname", "facts.os.family"}
	silent := bridge.Answers{HostName: "Web1.example.org"}
	assert.Equal(t, map[string]string{"trusted.certname": "web1.example.org", "facts.networking.hostname": "Web1"}, answersOf(silent, questions, ""))
	assert.Equal(t, "shop", answersOf(silent, questions, "shop")["trusted.certname"])
	assert.Empty(t, answersOf(bridge.Answers{Variables: map[string]string{}}, questions, "shop"))
}
