package hiera

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (h *host) watches(t *testing.T) []watch {
	require.NoError(t, h.err)
	var written table
	require.NoError(t, json.Unmarshal([]byte(h.files[guardModule+"/table.json"]), &written))
	return written.Watches
}

func digestsOf(names ...string) []string {
	var each []match
	for _, name := range names {
		each = append(each, match{&tree{}, name})
	}
	return digests(each, "")
}

func TestAHostKeepsWhatItsFilesWereChosenBy(t *testing.T) {
	code := files{
		"hiera.yaml": levels(`path: "nodes/%{::fqdn}.yaml"`, `path: "%{facts.os.family}.yaml"`, `path: "roles/%{role}.yaml"`,
			`path: "%{environment}.yaml"`),
		"data/nodes/web2.yaml": "{}", "data/roles/db.yaml": "{}",
	}
	h := deliver(t, code, Bridge{}, nil, web1())
	assert.Equal(t, []watch{
		{Level: "levela", Answers: []watchedAnswer{{"facts.networking.fqdn", "web1.lan", false}}},
		{Level: "levelb", Answers: []watchedAnswer{{"facts.os.family", "Debian", true}}},
	}, h.watches(t))
	assert.Equal(t, code["hiera.yaml"], h.files["code/production/hiera.yaml"])
	assert.NotEmpty(t, h.plan.ModulePath())
}

func TestAManifestsVariableIsWatchedByItsPath(t *testing.T) {
	code := files{"hiera.yaml": levels(`glob: "nodes/%{hostname}/*.yaml"`), "data/nodes/web1/a.yaml": "{}", "data/nodes/web2/a.yaml": "{}"}
	h := deliver(t, code, Bridge{}, nil, web1())
	w := h.watches(t)[0]
	assert.Equal(t, "code/production/data/nodes/web1", filepath.Clean(w.Foreseen))
	assert.Equal(t, digestsOf("code/production/data/nodes/web2"), w.Withheld)
	assert.Contains(t, h.files["hiera.yaml"], "/data/nodes/%{hostname}")
	assert.True(t, h.plan.Private("data/nodes/web2"))
	assert.False(t, h.plan.Private("data/nodes"))
	for name, content := range h.files {
		assert.NotContains(t, name+content, "web2")
	}
}

func TestANodesVariableHidesAFact(t *testing.T) {
	dir := files{"hiera.yaml": levels(`path: "%{role}.yaml"`), "data/web.yaml": "", "data/db.yaml": "", "data/mail.yaml": ""}.write(t)
	code := files{"manifests/site.pp": "# $role = 'mail'\nnode default { $role = 'db' }\n"}
	h := deliver(t, code, bridgeOf("", filepath.Join(dir, "hiera.yaml")), nil, map[string]string{"role": "web"})
	assert.ElementsMatch(t, []string{"web.yaml", "db.yaml"}, h.under("hieradata/data"))
	assert.NotEmpty(t, h.watches(t)[0].Withheld)
}

func TestAGlobIsWatchedOnlyWhereItFindsAWithheldFile(t *testing.T) {
	for glob, folders := range map[string][]string{
		"*.yaml":         {"code/production/data/prod/nodes"},
		"nodes/web2.*":   {"code/production/data/prod"},
		"*/*.{yaml,yml}": {"code/production/data/prod"},
	} {
		code := files{
			"hiera.yaml":                levels(`path: "%{::tier}/nodes/%{trusted.certname}.yaml"`, `glob: "%{::tier}/`+glob+`"`),
			"data/prod/nodes/web2.yaml": vaultHeader + "{}", "data/prod/ntp.yaml": "{}",
		}
		h := deliver(t, code, bridgeOf("", ""), nil, web1())
		assert.Equal(t, digestsOf(folders...), h.watches(t)[1].Withheld, glob)
	}
}

func TestEachPathOfALevelIsJudgedAlone(t *testing.T) {
	keys, encrypt := newKeys(t)
	code := files{
		"hiera.yaml":           levels(`paths: ["nodes/%{trusted.certname}.yaml", "sites/%{facts.site}.yaml", common.yaml]`),
		"data/nodes/web2.yaml": "{}", "data/sites/ams.yaml": "{}", "data/common.yaml": "a: " + encrypt("x"),
	}
	h := deliver(t, code, Bridge{}, keys, web1())
	assert.Equal(t, []string{"trusted.certname"}, h.plan.Questions())
	assert.Equal(t, []watch{{Level: "levela", Answers: []watchedAnswer{{"trusted.certname", "web1.example.org", false}}}}, h.watches(t))
	assert.Equal(t, []string{"x"}, h.secrets)
}

func TestAFactIsNotWatchedWhereEveryFileWasSent(t *testing.T) {
	code := files{"hiera.yaml": levels(`path: "sites/%{facts.site}.yaml"`), "data/sites/ams.yaml": vaultHeader + "{}"}
	assert.Empty(t, deliver(t, code, bridgeOf("", ""), nil, web1()).watches(t))
}
