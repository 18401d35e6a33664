package hiera

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHostGetsNoOtherNodesFiles(t *testing.T) {
	const byName = `path: "nodes/%{trusted.certname}.yaml"`
	for name, c := range map[string]struct {
		config         string
		sent, withheld []string
		links          files
	}{
		"certname": {
			config:   levels(byName, "path: common.yaml", `path: "%{facts.os.family}.yaml"`),
			sent:     []string{"data/nodes/web1.example.org.yaml", "data/common.yaml", "data/RedHat.yaml", "data/nodes/README"},
			withheld: []string{"data/nodes/web2.example.org.yaml", "data/nodes/web1.yaml"},
		},
		"a legacy fact that Puppet no longer has": {
			config: levels(`paths: ["%{::fqdn}.yaml", "short/%{ hostname }.yaml", common.yaml]`),
			sent:   []string{"data/web1.lan.yaml", "data/short/web1.yaml", "data/common.yaml"}, withheld: []string{"data/web2.lan.yaml"},
		},
		"another level can match": {
			config: levels(`path: "%{clientcert}.yaml"`, `path: "%{role}.yaml"`),
			sent:   []string{"data/web2.example.org.yaml"},
		},
		"a manifest puts a slash into a variable": {
			config:   levels(`path: "%{trusted.domain}/%{trusted.hostname}.yaml"`, `path: "%{role}.yaml"`),
			links:    files{"manifests/site.pp": "$role = 'role/db'"},
			sent:     []string{"data/role/db.yaml"},
			withheld: []string{"data/example.org/web2.yaml"},
		},
		"a glob can match": {
			config: levels(byName, `glob: "**/{db,x}[0-9]*.yaml"`),
			sent:   []string{"data/nodes/db1.example.org.yaml"}, withheld: []string{"data/nodes/web2.example.org.yaml"},
		},
		"a folder for each node": {
			config:   levels(`globs: ["nodes/%{trusted.hostname}/**/*.{yaml,json}"]`),
			sent:     []string{"data/nodes/web1/a.yaml", "data/nodes/web1/x/b.json"},
			withheld: []string{"data/nodes/web2/a.yaml", "data/nodes/web2/x/b.json"},
		},
		"the name in datadir, beside a fact and a manifest's variable": {
			config:   levels(`datadir: "./data/%{facts.site}/%{trusted.hostname}/", path: "%{tier}.yaml"`),
			sent:     []string{"data/ams/web1/gold.yaml", "data/ams/web1/lead.yaml"},
			withheld: []string{"data/fra/web1/gold.yaml", "data/ams/web2/gold.yaml"},
		},
		"mapped_paths": {
			config:   levels(`mapped_paths: [facts.roles, r, "%{trusted.hostname}/%{r}.yaml"]`, `mapped_paths: [facts.roles, hostname, "r/%{hostname}.yaml"]`),
			sent:     []string{"data/web1/web.yaml", "data/r/mail.yaml"},
			withheld: []string{"data/web2/web.yaml", "data/web1/mail.yaml"},
		},
		"code is never data": {
			config:   levels(`datadir: ., globs: ["%{trusted.hostname}.yaml", "%{trusted.hostname}/**/*"]`),
			sent:     []string{"web1.yaml", "manifests/site.pp", "dist/x/manifests/init.pp", "dist/x/files/a", "modules/y/files/b", ".ci.yaml"},
			withheld: []string{"web2.yaml", "web2/a.yaml"},
		},
		"nodes' files in modules": {
			config:   levels(`datadir: site-modules, glob: "*/data/nodes/%{trusted.certname}.yaml"`),
			sent:     []string{"site-modules/a/manifests/init.pp", "site-modules/a/data/nodes/web1.example.org.yaml"},
			withheld: []string{"site-modules/a/data/nodes/web2.yaml"},
		},
		"links": {
			config: levels(byName, "path: common.yaml"),
			links: files{
				"data": "-> hiera", "hiera/nodes/web1.example.org.yaml": "-> twin.yaml", "hiera/common.yaml": "-> nodes/first.yaml",
				"hiera/nodes/web2.yaml": "-> ../private/web2.yaml", "hiera/nodes/web3.yaml": "-> /etc/passwd", "hiera/nodes/loop.yaml": "-> loop.yaml",
			},
			sent:     []string{"hiera/nodes/twin.yaml", "hiera/nodes/first.yaml"},
			withheld: []string{"hiera/nodes/db.yaml", "hiera/private/web2.yaml"},
		},
		"a module's own hierarchy": {
			config:   levels("path: common.yaml"),
			links:    files{"site/profile/hiera.yaml": levels(byName), "modules/broken/hiera.yaml": "version: ["},
			sent:     []string{"site/profile/data/nodes/web1.example.org.yaml", "site/profile/manifests/init.pp"},
			withheld: []string{"site/profile/data/nodes/web2.yaml"},
		},
		"version 4": {
			config: "version: 4\ndatadir: hieradata\nhierarchy:\n  - {name: \"nodes/%{trusted.hostname}\", backend: json}\n",
			sent:   []string{"hieradata/nodes/web1.json"}, withheld: []string{"hieradata/nodes/web2.json"},
		},
		"a server's path to the repo": {
			config: levels(`datadir: "/etc/puppetlabs/code/environments/%{::environment}/hieradata", ` + byName),
			sent:   []string{"hieradata/nodes/web1.example.org.yaml"}, withheld: []string{"hieradata/nodes/web2.yaml"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			code := files{"hiera.yaml": c.config}
			maps.Copy(code, c.links)
			for _, file := range append(c.sent, c.withheld...) {
				code[file] = "{}"
			}
			h := deliver(t, code, Bridge{}, nil, web1())
			require.NoError(t, h.err)
			assert.Subset(t, h.under("code/production"), append(c.sent, "hiera.yaml"))
			for _, file := range c.withheld {
				assert.NotContains(t, h.under("code/production"), file)
			}
		})
	}
}

func TestAnAnswerIsOnlyAName(t *testing.T) {
	code := files{"hiera.yaml": levels(`glob: "nodes/%{trusted.certname}.yaml"`), "data/nodes/web2.yaml": "{}"}
	for _, name := range []string{"*", "web?", "{web2,x}", "[w]eb2", "../nodes/web2", "x/../web2", "\x00", `web\2`, ""} {
		h := deliver(t, code, Bridge{}, nil, map[string]string{"trusted.certname": name})
		require.NoError(t, h.err)
		assert.Empty(t, h.under("code/production/data"), name)
	}
}

func TestNothingIsAskedThatCannotMatter(t *testing.T) {
	keys, encrypt := newKeys(t)
	code := files{
		"hiera.yaml":          levels(`path: "nodes/%{trusted.certname}.yaml"`, `path: "os/%{facts.os.family}.yaml"`, `path: "%{environment}.yaml"`),
		"data/os/Debian.yaml": "a: b", "data/production.yaml": "a: " + encrypt("x"),
	}
	assert.Empty(t, deliver(t, code, Bridge{}, keys, nil).plan.Questions())
	code["data/nodes/web2.yaml"] = "{}"
	assert.Equal(t, []string{"trusted.certname"}, deliver(t, code, Bridge{}, keys, nil).plan.Questions())
}

func TestAByteOrderMarkIsDropped(t *testing.T) {
	code := files{
		"hiera.yaml":       "\ufeff" + levels(`path: "nodes/%{trusted.hostname}.yaml"`, "path: common.yaml"),
		"data/common.yaml": "\ufeffa: 1\nb: 2\n", "data/nodes/web1.yaml": "\ufeffa: 3\n", "data/nodes/web2.yaml": "\ufeffa: 4\n",
	}
	h := deliver(t, code, Bridge{}, nil, web1())
	require.NoError(t, h.err)
	assert.Equal(t, "a: 1\nb: 2\n", h.files["code/production/data/common.yaml"])
	assert.Equal(t, "a: 3\n", h.files["code/production/data/nodes/web1.yaml"])
	assert.NotContains(t, h.files, "code/production/data/nodes/web2.yaml")
	assert.NotContains(t, h.files["code/production/hiera.yaml"], "\ufeff")
}

func TestALevelThatSharesNodesFilesIsNamed(t *testing.T) {
	var warnings []string
	bridge := Bridge{Warn: func(text string) { warnings = append(warnings, text) }}
	code := files{
		"hiera.yaml":           levels(`path: "nodes/%{trusted.certname}.yaml"`, `path: "%{facts.os.family}/%{facts.major}.yaml"`, "path: nodes/all.yaml"),
		"data/nodes/web2.yaml": "{}", "data/nodes/all.yaml": "{}",
	}
	h := deliver(t, code, bridge, nil, web1())
	_, err := NewPlan(h.plan.repo, bridge, nil, nil)
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "production/hiera.yaml:4:5: every host gets data/nodes/web2.yaml, which")
}
