package hiera

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnotherEnvironmentsFileOnTheBridgeIsWatched(t *testing.T) {
	byPath := []watch{{Level: "levela", Withheld: digestsOf("hieradata/data/env/staging.yaml")}}
	byValue := []watch{{Level: "levela", Answers: []watchedAnswer{{"environment", "production", false}}}}
	for location, want := range map[string][]watch{
		`path: "env/%{environment}.yaml"`:              byPath,
		`glob: "env/%{environment}*.yaml"`:             byValue,
		`path: "env/%{::environment}.yaml"`:            nil,
		`path: "env/%{server_facts.environment}.yaml"`: nil,
	} {
		dir := files{"hiera.yaml": levels(location), "data/env/production.yaml": "", "data/env/staging.yaml": ""}.write(t)
		h := deliver(t, files{}, bridgeOf("", filepath.Join(dir, "hiera.yaml")), nil, nil)
		assert.Empty(t, h.plan.Questions())
		assert.Equal(t, []string{"production.yaml"}, h.under("hieradata/data/env"))
		if want == nil {
			assert.NotContains(t, h.files["hiera.yaml"], watchFunction)
		} else {
			assert.Equal(t, want, h.watches(t), location)
		}
	}
}

func TestAnEnvironmentsOpenDataCostsNothing(t *testing.T) {
	code := files{
		"hiera.yaml":           levels(`paths: ["nodes/%{trusted.certname}.yaml", "%{environment}.yaml", "%{environment}/roles/%{role}.yaml"]`),
		"data/production.yaml": "{}", "data/staging.yaml": "{}", "data/staging/roles/db.yaml": "{}", "data/nodes/web2.yaml": "{}",
	}
	h := deliver(t, code, Bridge{}, nil, web1())
	assert.Equal(t, []string{"trusted.certname"}, h.plan.Questions())
	assert.Equal(t, []watch{{Level: "levela", Answers: []watchedAnswer{{"trusted.certname", "web1.example.org", false}}}}, h.watches(t))
	assert.ElementsMatch(t, []string{"production.yaml", "staging.yaml", "staging/roles/db.yaml"}, h.under("code/production/data"))
}

func TestAnotherEnvironmentsCiphertextIsNeverAValue(t *testing.T) {
	keys, encrypt := newKeys(t)
	code := files{
		"hiera.yaml":            levels(`path: "env/%{environment}.yaml"`, `path: "%{environment}/roles/%{role}.yaml"`),
		"data/env/staging.yaml": "a: " + encrypt("x"), "data/staging/roles/db/primary.yaml": "a: !vault closed",
	}
	h := deliver(t, code, bridgeOf("", ""), keys, web1())
	assert.Equal(t, []watch{{Level: "levelb", Withheld: digestsOf("code/production/data/staging/roles/db/primary.yaml")}}, h.watches(t))
	assert.Empty(t, h.plan.Questions())
	assert.Empty(t, h.secrets)
	assert.True(t, h.plan.guarded[h.plan.repo.own.levels[0]])
}

func TestAnotherEnvironmentsNodeFilesAreWithheld(t *testing.T) {
	for _, location := range []string{
		`path: "%{environment}/%{trusted.hostname}.yaml"`,
		`datadir: "data/%{::environment}", path: "%{trusted.hostname}.yaml"`,
	} {
		code := files{
			"hiera.yaml":                levels(location, `path: "roles/%{facts.role}.yaml"`),
			"data/production/web1.yaml": "{}", "data/production/web2.yaml": "{}", "data/staging/web2.yaml": "{}", "data/roles/db.yaml": "{}",
		}
		h := deliver(t, code, Bridge{Warn: func(text string) { t.Error(text) }}, nil, web1())
		require.NoError(t, h.err)
		assert.ElementsMatch(t, []string{"production/web1.yaml", "roles/db.yaml"}, h.under("code/production/data"), location)
	}
}

func TestAVaultStillReachesABackendOfOnesOwn(t *testing.T) {
	code := files{
		"hiera.yaml":        levels("lookup_key: own::vault, path: secrets.yaml", `path: "%{environment}.yaml"`),
		"data/secrets.yaml": vaultHeader + "{}",
	}
	h := deliver(t, code, bridgeOf("", ""), nil, nil)
	require.NoError(t, h.err)
	assert.Equal(t, code["data/secrets.yaml"], h.files["code/production/data/secrets.yaml"])
}
