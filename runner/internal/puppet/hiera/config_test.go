package hiera

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/diag"
)

func TestBrokenConfigsNameTheirLine(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		says string
	}{
		{"version: 5\nhierarchy:\n  - name: a\n   path: b\n", 4, "YAML parsing failed"},
		{"version: 5\nhierarchy:\n  - name: a\n    path: %{fqdn}.yaml\n", 4, "Quote a value"},
		{"- a\n", 1, "must be a mapping"},
		{"---\nversion: 6\n", 2, "no version 6"},
		{"---\nhierarchy:\n  - {name: a, path: b}\n", 2, "version: 5"},
		{"version: 5\nheirarchy: []\n", 2, "hierarchy"},
		{"version: 5\ndefault_hierarchy: []\n", 2, "unknown key"},
		{"version: 5\nhierarchy: common\n", 2, "list of levels"},
		{"version: 5\nhierarchy:\n  - common\n", 3, "must be a mapping"},
		{"version: 5\nhierarchy:\n  - path: a\n", 3, "its name"},
		{"version: 5\nhierarchy:\n  - {name: a, path: a}\n  - {name: a, path: b}\n", 4, "line 3"},
		{"version: 5\ndefaults: {datadir: x}\nhierarchy:\n  - {name: a, path: a}\n", 4, "no data_hash"},
		{levels("path: a", "path: a, glob: b"), 4, "both path and glob"},
		{levels("paths: a"), 3, "must be a list"},
		{levels("path: [a]"), 3, "text as its path"},
		{levels("datadir: a"), 3, "needs path"},
		{levels("mapped_paths: [a, b]"), 3, "three items"},
		{levels("path: a, data_hash: x, lookup_key: y"), 3, "both"},
		{levels("path: a, hiera3_backend: eyaml"), 3, "hiera3_backend"},
		{levels("path: a, options: {path: b}"), 3, "reserves"},
		{levels(`path: "%{scope('fqdn')}"`), 3, "calls a function"},
		{levels(`path: "%{facts['fqdn']}"`), 3, "with dots"},
		{levels(`glob: "` + strings.Repeat("{a,b}", 40) + `"`), 3, "at most"},
		{"version: 4\nhierarchy:\n  - {name: a, backend: eyaml}\n", 3, "yaml, json or hocon"},
	} {
		_, err := OpenRepo(files{"hiera.yaml": c.text}.write(t), "production")
		require.Error(t, err, c.text)
		assert.Equal(t, "production/hiera.yaml", diag.PosOf(err).File, c.text)
		assert.Equal(t, c.line, diag.PosOf(err).Line, c.text)
		assert.Contains(t, diag.Line(err), c.says)
	}
}

func TestConfigsThatPuppetAccepts(t *testing.T) {
	for _, text := range []string{
		"", "# nothing yet\n", "version: 5", "version: 5\r\ndefaults:\r\nhierarchy:\r\n", "version: 5\n---\n", ":version: 5\n",
		":backends: [yaml, eyaml]\n:hierarchy: [common]\n:yaml: {':datadir': x}\n:eyaml: {}\n",
		"version: 5\nplan_hierarchy:\n  - {name: a, path: b}\n",
		"version: 5\nhierarchy:\n  - &a {name: a, path: a}\n  - {<<: *a, name: b}\n",
		levels("lookup_key: vault, uris: [secret/a]", "data_dig: own", `path: "/etc/local/%{}x.yaml"`),
	} {
		_, err := OpenRepo(files{"hiera.yaml": text}.write(t), "production")
		assert.NoError(t, err, text)
	}
}

func TestAConfigIsRefusedWithItsLineOrSurvivesRewriting(t *testing.T) {
	values := rapid.SampledFrom([]string{"a", "'yes'", "5", "~", "[a]", "[a, b, '%{b}']", "{a: [1, no]}", "'%{::x.0}/{a,b}'", "'%{'"})
	keys := rapid.SampledFrom([]string{"path", "paths", "glob", "mapped_paths", "uri", "datadir", "options", "lookup_key"})
	rapid.Check(t, func(t *rapid.T) {
		var fields []string
		for key, v := range rapid.MapOfN(keys, values, 1, 3).Draw(t, "fields") {
			fields = append(fields, key+": "+v)
		}
		c, err := parseConfig([]byte(levels(strings.Join(fields, ", "))), "f", environmentLayer)
		if err != nil {
			require.Equal(t, 3, diag.PosOf(err).Line)
			return
		}
		written, err := writeConfig(c.levels, nil)
		require.NoError(t, err)
		again, err := parseConfig(written, "f", environmentLayer)
		require.NoError(t, err)
		rewritten, err := writeConfig(again.levels, nil)
		require.NoError(t, err)
		require.Equal(t, string(written), string(rewritten))
		require.Equal(t, c.levels[0].locations, again.levels[0].locations)
	})
}

func TestIsName(t *testing.T) {
	for variable, want := range map[string]NameKind{
		"::trusted.certname": Certname, "facts.clientcert": Certname, "trusted.hostname": ShortCertname,
		"::fqdn": FQDN, `facts."networking".'fqdn'`: FQDN, "::networking.hostname": Hostname,
		"facts.networking.domain": 0, "facts.ec2_metadata.hostname": 0, `facts."networking.fqdn"`: 0,
	} {
		kind, _ := IsName(variable)
		assert.Equal(t, want, kind, variable)
	}
}
