package hiera

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

func TestTheBridgesFilesRankAsAnsiblesDo(t *testing.T) {
	want := []string{
		"host_vars/web1/vault", "host_vars/web1/sub/a.json", "host_vars/web1/10.yml", "host_vars/web1.yaml", "host_vars/web1.yml",
		"group_vars/web.eyaml", "group_vars/web.yaml", "group_vars/eu.west/a.yaml", "group_vars/all.json", "common/a.yaml", "common.yaml",
	}
	data := files{}
	for _, name := range append([]string{
		"host_vars/web2.yaml", "host_vars/web10/a.yaml", "group_vars/db.yaml", "other.yaml",
		"host_vars/web1/.hidden.yaml", "host_vars/web1/vault~", "host_vars/web1/README.md", "host_vars/web1/old.d/a.yaml",
	}, want...) {
		data[name] = ""
	}
	h := deliver(t, files{}, bridgeOf(data.write(t), "", "web", "../other", "eu.west", "web", "all"), nil, nil)
	require.NoError(t, h.err)
	assert.ElementsMatch(t, want, h.under("hieradata"))
	assert.Empty(t, h.plan.Questions())

	written, err := parseConfig([]byte(h.files["hiera.yaml"]), "f", globalLayer)
	require.NoError(t, err)
	var got []string
	for _, l := range written.levels {
		got = append(got, l.locations...)
	}
	assert.Equal(t, want, got)
}

func TestBrokenDataNamesItsLine(t *testing.T) {
	for _, c := range []struct {
		name, content string
		line          int
	}{
		{"common.yaml", "a: 1\nb: c: d\n", 2},
		{"common.yaml", "# a list\n- a\n", 2},
		{"common.yaml", "a: 1\nb: \xe9\n", 2},
		{"common.yaml", vaultHeader + "a: 1\nb: *hunter2\n", 2},
		{"common.yaml", "a: 1\nb: ENC[PKCS7,bm90IHJlYWw=]\n", 2},
		{"common.json", "{\n\"a\": 1,\n}\n", 3},
		{"common.json", "{\n\"a\": \"ENC[PKCS7,bm90IHJlYWw=]\"}", 2},
		{"common.json", "{\"a\":\n{\"__ansible_vault\": \"x\"}}", 2},
	} {
		h := deliver(t, files{}, bridgeOf(files{c.name: c.content}.write(t), ""), nil, nil)
		require.Error(t, h.err, c.content)
		assert.Equal(t, c.name, filepath.Base(diag.PosOf(h.err).File))
		assert.Equal(t, c.line, diag.PosOf(h.err).Line, c.content)
		assert.NotContains(t, diag.RenderMasked(h.err, strings.Clone), "hunter2")
	}
}

func TestInlineVaultsAreOpenedAndTheRestKeepsItsMeaning(t *testing.T) {
	const rest = "base: &base {mode: 0644, on: yes, none: , text: '1.10'}\nmore:\n  <<: *base\n" +
		"folded: >\n  a\n    b\n\n  c\nlong: one\n\n  two # why\nurls: [http://x:1/a, 1:30]\n"
	data := files{"common.yaml": rest + "pin: &pin !vault \"$ANSIBLE_VAULT;1.1;AES256\\n0644\"\nagain: *pin\n" +
		"key: !vault |\n  " + vaultHeader + "  two\n  lines\n"}
	h := deliver(t, files{}, bridgeOf(data.write(t), ""), nil, nil)
	require.NoError(t, h.err)
	assert.Equal(t, []string{"0644", "two\nlines\n"}, h.secrets)
	want, err := yaml.Parse(rest + "pin: '0644'\nagain: '0644'\nkey: \"two\\nlines\\n\"\n")
	require.NoError(t, err)
	got, err := yaml.Parse(h.files["hieradata/common.yaml"])
	require.NoError(t, err)
	assert.Equal(t, value.Repr(want), value.Repr(got))
}

func TestTheUsersOwnHierarchy(t *testing.T) {
	dir := files{
		"hiera.yaml": levels(`path: "nodes/%{trusted.certname}.yaml"`, `path: "os/%{facts.os.family}.yaml"`,
			`path: "roles/%{role}.yaml"`, `path: "nodes/%{alias}.yaml"`, `glob: "common/*.yaml"`),
		"data/nodes/web1.example.org.yaml": vaultHeader + "a: own", "data/nodes/web2.example.org.yaml": "a: other",
		"data/os/Debian.yaml": "a: b", "data/os/RedHat.yaml": "a: b", "data/common/a.yaml": "a: b", "data/unused.yaml": "a: b",
		"data/roles/db/primary.yaml": "a: open", "data/roles/web.yaml": vaultHeader + "a: closed", "data/roles/mail.yaml": "a: !vault closed",
	}.write(t)
	h := deliver(t, files{}, bridgeOf("", filepath.Join(dir, "hiera.yaml")), nil, web1())
	require.NoError(t, h.err)
	want := files{
		"nodes/web1.example.org.yaml": "a: own", "os/Debian.yaml": "a: b", "common/a.yaml": "a: b", "roles/db/primary.yaml": "a: open",
		"nodes/web2.example.org.yaml": noData, "roles/web.yaml": noData, "roles/mail.yaml": noData,
	}
	got := files{}
	for _, name := range h.under("hieradata/data") {
		got[name] = h.files["hieradata/data/"+name]
	}
	assert.Equal(t, want, got)
	assert.Contains(t, h.files[guardModule+"/table.json"], `"hieradata/data/roles/web.yaml": true`)
}

func TestWhereADatadirPoints(t *testing.T) {
	dir := files{"secrets/common.yaml": "", "secrets/sub/common.yaml": "", "conf/near/common.yaml": ""}.write(t)
	for datadir, want := range map[string]string{
		".": "", "data": "", "../secrets": "", "/etc/puppetlabs/code/hieradata": "", dir + "/secrets": "",
		"sub": "/sub", "%{facts.sub}": "/sub", "near": "/_1",
	} {
		config := filepath.Join(dir, "conf/hiera.yaml")
		bridge := bridgeOf(filepath.Join(dir, "secrets"), config)
		read := bridge.Read
		bridge.Read = func(path string) ([]byte, error) {
			if path == config {
				return []byte("version: 5\ndefaults: {data_hash: yaml_data, datadir: '" + datadir + "'}\n"), nil
			}
			return read(path)
		}
		h := deliver(t, files{}, bridge, nil, map[string]string{"facts.sub": "sub"})
		require.NoError(t, h.err)
		assert.Equal(t, []string{"common.yaml"}, h.under("hieradata"+want), datadir)
	}
}

func TestCheckBridge(t *testing.T) {
	dir := files{
		"old.yaml": ":hierarchy: [common]", "broken.yaml": levels("pth: a"), "lost.yaml": levels("path: a"),
		"out.yaml": levels("datadir: ., path: ../a.yaml"), "good.yaml": levels("datadir: ., path: a"),
	}.write(t)
	for config, says := range map[string]string{
		"old.yaml": "version 5", "broken.yaml": "broken.yaml:3", "lost.yaml": "no folder", "out.yaml": "leads out", "none.yaml": "puppet_hiera_config",
	} {
		err := CheckBridge(bridgeOf("", filepath.Join(dir, config)))
		require.Error(t, err, config)
		assert.Contains(t, diag.Line(err), says)
	}
	assert.NoError(t, CheckBridge(bridgeOf("", filepath.Join(dir, "good.yaml"))))
	assert.ErrorContains(t, CheckBridge(bridgeOf(filepath.Join(dir, "none"), "")), "puppet_hieradata")
}

func TestAServersDatadirIsTheRepos(t *testing.T) {
	const server = `datadir: "/no/puppet/code/environments/%{environment}/hieradata", `
	keys, encrypt := newKeys(t)
	dir := files{
		"hiera.yaml": levels(server + `paths: ["nodes/%{trusted.hostname}.yaml", common.yaml]`),
		"other.yaml": levels("datadir: /no/puppet/code/environments/staging/data, path: a"),
	}.write(t)
	code := files{"hieradata/nodes/web1.yaml": "a: " + encrypt("own"), "hieradata/nodes/web2.yaml": "a: " + encrypt("other")}
	bridge := bridgeOf("", filepath.Join(dir, "hiera.yaml"))
	h := deliver(t, code, bridge, keys, web1())
	require.NoError(t, h.err)
	assert.Equal(t, []string{"hieradata/nodes/web1.yaml"}, h.under("code/production"))
	assert.Equal(t, []string{"own"}, h.secrets)
	assert.Contains(t, h.files["hiera.yaml"], "datadir: code/production/hieradata")
	assert.Contains(t, h.files["hiera.yaml"], guardFunction)

	next, err := NewPlan(h.plan.repo, bridge, keys, func(string) {})
	require.NoError(t, err)
	own, err := next.Files(web1())
	require.NoError(t, err)
	assert.Contains(t, own, File{"hiera.yaml", []byte(h.files["hiera.yaml"])}, "a second host")

	_, err = NewPlan(h.plan.repo, bridgeOf("", filepath.Join(dir, "other.yaml")), keys, nil)
	require.Error(t, err)
	assert.Equal(t, 3, diag.PosOf(err).Line)
}
