package hiera

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/puppet/eyaml"
)

const byEyaml = "lookup_key: eyaml_lookup_key, "

func TestOnlyWhatAHostResolvesToIsDecrypted(t *testing.T) {
	keys, encrypt := newKeys(t)
	code := files{"hiera.yaml": levels(
		byEyaml+`paths: ["nodes/%{trusted.hostname}.yaml", "os/%{facts.os.family}.yaml", "tier/%{tier}.yaml", "%{facts.none}/top.yaml"]`,
		`mapped_paths: [facts.roles, role, "roles/%{role}.yaml"]`,
		`mapped_paths: [facts.disks, disk, "disks/%{disk.kind}.yaml"]`,
		"data_hash: json_data, path: a.json", "data_hash: hocon_data, path: a.conf", "data_hash: own_function, path: own.yaml",
	)}
	own := []string{"nodes/web1", "os/Debian", "roles/web", "roles/db/primary", "disks/ssd"}
	for _, name := range append([]string{"nodes/web2", "os/RedHat", "tier/gold", "roles/mail", "disks/tape", "top", "own"}, own...) {
		code["data/"+name+".yaml"] = "# old: " + encrypt("comment") + "\nkey: [{deep: 'a " + encrypt(name) + "'}]\n"
	}
	code["data/a.json"] = `{"key": ["` + encrypt("json") + `"]}`
	code["data/a.conf"] = `key = "` + encrypt("hocon") + `"`

	h := deliver(t, code, Bridge{}, keys, web1())
	require.NoError(t, h.err)
	assert.ElementsMatch(t, append(own, "json", "hocon"), h.secrets)
	assert.Contains(t, h.files[guardModule+"/table.json"], `"os/Debian"`)
	assert.NotContains(t, h.files[guardModule+"/table.json"], "RedHat")
	assert.Equal(t, code["data/tier/gold.yaml"], h.files["code/production/data/tier/gold.yaml"])
	assert.NotContains(t, h.files["code/production/hiera.yaml"], "lookup_key: eyaml_lookup_key")
	assert.Equal(t, h.files, deliver(t, code, Bridge{}, keys, web1()).files)
}

func TestAValueThatNothingCanDecryptFailsTheHost(t *testing.T) {
	keys, encrypt := newKeys(t)
	otherKeys, _ := newKeys(t)
	for _, c := range []struct {
		level, value string
		keys         *eyaml.Keys
		want         error
	}{
		{"", encrypt("x"), nil, eyaml.ErrNoKeys},
		{"", encrypt("x"), otherKeys, eyaml.ErrWrongKey},
		{"", "ENC[GPG,hQEMA0]", keys, eyaml.ErrScheme},
		{byEyaml, "ENC[PKCS7,bm90IHJlYWw=]", keys, eyaml.ErrDamaged},
	} {
		code := files{"hiera.yaml": levels(c.level + `path: "%{facts.os.family}.yaml"`), "data/Debian.yaml": "a: 1\nb: " + c.value}
		h := deliver(t, code, Bridge{}, c.keys, web1())
		require.ErrorIs(t, h.err, c.want)
		assert.Equal(t, "production/data/Debian.yaml:2", diag.PosOf(h.err).String())
		assert.NoError(t, deliver(t, code, Bridge{}, c.keys, map[string]string{"facts.os.family": "RedHat"}).err)
	}

	h := deliver(t, files{"data/common.yaml": "a: " + encrypt("x")}, Bridge{}, nil, nil)
	assert.NoError(t, h.err, "with no hiera.yaml, Puppet does not read it")
	assert.NotContains(t, h.files, "code/production/hiera.yaml")
}

func TestAHostsOwnKeyIsLeftAlone(t *testing.T) {
	_, encrypt := newKeys(t)
	code := files{"hiera.yaml": levels(byEyaml + `path: "%{facts.os.family}.yaml"`), "data/Debian.yaml": "a: " + encrypt("x")}
	h := deliver(t, code, Bridge{}, nil, web1())
	require.NoError(t, h.err)
	assert.Equal(t, code["hiera.yaml"], h.files["code/production/hiera.yaml"])
	assert.Empty(t, h.plan.Questions())
	assert.Empty(t, h.plan.ModulePath())

	otherKeys, _ := newKeys(t)
	code["hiera.yaml"] = levels(byEyaml+`path: "%{facts.os.family}.yaml"`, "path: Debian.yaml")
	for _, keys := range []*eyaml.Keys{nil, otherKeys} {
		assert.NoError(t, deliver(t, code, Bridge{}, keys, web1()).err, "a plain level reads the same file")
	}
}

func TestHostsShareARepo(t *testing.T) {
	keys, encrypt := newKeys(t)
	code := files{"hiera.yaml": levels(`paths: ["nodes/%{trusted.certname}.yaml", common.yaml]`), "data/common.yaml": "a: " + encrypt("all")}
	for i := range 20 {
		code[fmt.Sprintf("data/nodes/%d.yaml", i)] = "a: " + encrypt(fmt.Sprint(i))
	}
	repo, err := OpenRepo(code.write(t), "production")
	require.NoError(t, err)
	bridge := bridgeOf(files{"common.yaml": "a: " + encrypt("bridge")}.write(t), "")
	var hosts sync.WaitGroup
	for i := range 20 {
		hosts.Go(func() {
			var secrets []string
			plan, err := NewPlan(repo, bridge, keys, func(plain string) { secrets = append(secrets, plain) })
			if assert.NoError(t, err) {
				_, err = plan.Files(map[string]string{"trusted.certname": fmt.Sprint(i)})
				assert.NoError(t, err)
				assert.Equal(t, []string{fmt.Sprint(i), "all", "bridge"}, secrets)
			}
		})
	}
	hosts.Wait()
}

func TestTheReposVaultsAreOpenedForTheirHostsAlone(t *testing.T) {
	keys, encrypt := newKeys(t)
	code := files{
		"hiera.yaml":          levels(`paths: ["os/%{facts.os.family}.yaml", "tier/%{tier}.yaml", common.yaml, open.yaml]`),
		"data/os/Debian.yaml": vaultHeader + "a: " + encrypt("within"), "data/os/RedHat.yaml": vaultHeader + "a: b",
		"data/tier/gold.yaml": "a: !vault closed", "data/common.yaml": "a: !vault opened", "data/open.yaml": "a: b # no !vault",
	}
	h := deliver(t, code, bridgeOf("", ""), keys, web1())
	require.NoError(t, h.err)
	assert.ElementsMatch(t, []string{"os/Debian.yaml", "common.yaml", "open.yaml"}, h.under("code/production/data"))
	assert.Equal(t, "a: \"opened\"\n", h.files["code/production/data/common.yaml"])
	assert.ElementsMatch(t, []string{"within", "opened"}, h.secrets)

	locked := bridgeOf("", "")
	locked.Decrypt = nil
	assert.Equal(t, "production/data/common.yaml:1", diag.PosOf(deliver(t, code, locked, keys, web1()).err).String())
}

func TestThePiecesOfAnInterpolatedSecretAreSecrets(t *testing.T) {
	keys, encrypt := newKeys(t)
	data := files{
		"common.yaml":  "a: " + encrypt("one%{facts.x}two") + "\nb: !vault \"th%{literal('%')}r%{}ee %{x}\"",
		"common.eyaml": vaultHeader + "c: ['%{x}four']",
	}
	h := deliver(t, files{}, bridgeOf(data.write(t), ""), keys, nil)
	require.NoError(t, h.err)
	assert.Subset(t, h.secrets, []string{"one", "two", "th%ree", "four"})
}
