package inventory

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

type fixture struct {
	*Inventory
	t        *testing.T
	warnings []string
}

// load writes the files of a txtar archive in a new working folder, and reads the sources there.
func load(t *testing.T, files string, options Options) *fixture {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range txtar.Parse([]byte(files)).Files {
		mode := os.FileMode(0o600)
		if strings.HasPrefix(string(file.Data), "#!") {
			mode = 0o700
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(file.Name), 0o700))
		require.NoError(t, os.WriteFile(file.Name, file.Data, mode))
	}
	f := &fixture{t: t}
	options.Warn = func(w *event.Warning) { f.warnings = append(f.warnings, fmt.Sprintf("%d: %s", w.Pos.Line, w.Text)) }
	if options.Sources == nil {
		options.Sources = []string{"hosts"}
	}
	var err error
	f.Inventory, err = Load(t.Context(), options)
	require.NoError(t, err)
	return f
}

func (f *fixture) selected(pattern string) string {
	f.t.Helper()
	hosts, err := f.Select(pattern)
	require.NoError(f.t, err)
	return strings.Join(Names(hosts), " ")
}

func (f *fixture) vars(host string, playbookDirs ...string) string {
	f.t.Helper()
	vars, err := f.Vars(f.Host(host), playbookDirs)
	require.NoError(f.t, err)
	vars.Delete("inventory_file")
	vars.Delete("inventory_dir")
	return value.JSON(vars, value.JSONOptions{SortKeys: true})
}

const site = `
-- hosts --
alone
[web]
w3
w[1:2]
[db]
d1
fe80::1
[canary]
w1
d1
[empty]
-- retry --
d1
w1
-- clean --
`

func TestPatterns(t *testing.T) {
	f := load(t, site, Options{})
	for pattern, want := range map[string]string{
		"all": "alone w3 w1 w2 d1 fe80::1", ",": "alone w3 w1 w2 d1 fe80::1", "db:web": "d1 fe80::1 w3 w1 w2",
		"web:!canary": "w3 w2", "&canary:web": "w1", "!web, !db": "alone", "w*": "w3 w1 w2", `~(w|d)[13]`: "w3 w1 d1",
		"web[0]": "w3", "web[-1]": "w2", "web[1:]": "w1 w2", "web[0:1]:d1": "w3 w1 d1", "web[7:9]": "",
		"fe80::1": "fe80::1", "ungrouped": "alone", "empty": "", "localhost": "localhost", "w1,w1": "w1",
	} {
		assert.Equal(t, want, f.selected(pattern), pattern)
	}
	assert.Empty(t, f.warnings)
	assert.Empty(t, f.selected("canery"))
	assert.Contains(t, f.warnings[1], "Did you mean 'canary'?")
	for _, pattern := range []string{"web[3]", "~(", "web:!"} {
		_, err := f.Match(pattern)
		assert.Error(t, err, pattern)
	}
}

func TestLimits(t *testing.T) {
	for limit, want := range map[string]string{"!db": "w3 w1 w2", "w2,@retry": "w1 w2", ",,": "w3 w1 w2", "@clean": "", "db": ""} {
		assert.Equal(t, want, load(t, site, Options{Limit: limit}).selected("web"), limit)
	}
	_, err := load(t, site, Options{Limit: "empty"}).Targets("all")
	require.ErrorIs(t, err, ErrNoHosts)
}

func TestPrecedence(t *testing.T) {
	f := load(t, `
-- inv/hosts --
[zebra]
h
[apple]
h e=host f=host
[parent:children]
child
[child]
h
[apple:vars]
a=apple
b=apple
ansible_group_priority=2
[zebra:vars]
a=zebra
[child:vars]
b=child
c=child
-- inv/group_vars/all --
c: all
d: all
-- inv/group_vars/zebra/sub/1.yml --
d: zebra
e: zebra
-- inv/group_vars/zebra/notes.txt --
not: read
-- play/host_vars/h.json --
{"f": "play"}
`, Options{Sources: []string{"inv"}})
	assert.JSONEq(t, `{"a": "apple", "b": "child", "c": "all", "d": "zebra", "e": "host", "f": "play"}`, f.vars("h", "play"))
	assert.Equal(t, []string{"apple", "child", "parent", "zebra"}, f.GroupNames(f.Host("h")))
	assert.Contains(t, f.vars("localhost"), `"ansible_connection": "local"`)
	assert.Contains(t, f.vars("localhost"), `"c": "all"`)
}

func TestEveryFormatSaysTheSame(t *testing.T) {
	const files = `
-- ini --
[site:children]
web
[web]
b:22 n=1
a
[site:vars]
t={{ n }}
-- a.yml --
site: {vars: {t: "{{ n }}"}, children: {web: {hosts: {"b:22": {n: 1}, a: }}}}
-- a.toml --
site = {children = ["web"], vars = {t = "{{ n }}"}}
web.hosts."b:22" = {n = 1}
web.hosts.a = {}
-- script --
#!/bin/sh
case "$1$2" in
--list) echo '{"site": {"children": ["web"], "vars": {"t": "{{ n }}"}}, "web": ["b", "a"]}' ;;
--hostb) echo '{"n": 1, "ansible_port": 22}' ;;
esac
-- plugin.yml --
plugin: acme.cloud.machines
`
	plugin := func(context.Context, string, string, Listing) (*Listing, error) {
		return &Listing{
			Hosts:  []Entry{{Name: "b", Vars: value.NewMap("n", 1, "ansible_port", 22)}, {Name: "a"}},
			Groups: []Entry{{Name: "site", Children: []string{"web"}, Vars: value.NewMap("t", "{{ n }}")}, {Name: "web", Hosts: []string{"b", "a"}}},
		}, nil
	}
	for _, source := range []string{"ini", "a.yml", "a.toml", "script", "plugin.yml"} {
		f := load(t, files, Options{Sources: []string{source}, Plugin: plugin})
		assert.Empty(t, f.warnings, source)
		assert.Equal(t, "b a", f.selected("site"), source)
		assert.JSONEq(t, `{"ansible_port": 22, "n": 1, "t": "{{ n }}"}`, f.vars("b"), source)
	}
}

func TestABrokenSourceGivesNoHostAndNamesItsLine(t *testing.T) {
	for files, want := range map[string]string{
		"-- s --\na\n[web:var]\n":                        "2: Failed to parse inventory with 'ini' plugin: Section [web:var] has unknown type",
		"-- s --\na\n[p:children]\nwbe\n[web]\n":         "3: Failed to parse inventory with 'ini' plugin: Section [p:children] includes undefined group 'wbe'.\nDid you mean 'web'?",
		"-- s --\na\n[web:vars]\n":                       "2: Failed to parse inventory with 'ini' plugin: Section [web:vars] not valid",
		"-- s --\na\nb x = 1\n":                          "2: Failed to parse inventory with 'ini' plugin: Expected key=value",
		"-- s --\na\nb[3:1]\n":                           "2: Failed to parse inventory with 'ini' plugin: the host range",
		"-- s --\nb[1:9999][1:9999]\n":                   "1: Failed to parse inventory with 'ini' plugin: the host range",
		"-- s --\n[a:children]\nb\n[b:children]\na\n":    "4: Failed to parse inventory with 'ini' plugin: adding group 'a'",
		"-- s --\n#!/bin/sh\nfalse\n":                    "returned non-zero exit code 1",
		"-- s.yml --\nweb:\n  hosts: [a]\n":              `2: Failed to parse inventory with 'yaml' plugin: Invalid "hosts" entry`,
		"-- s.yml --\nweb:\n  hosts:\n    a:\n    12:\n": "Host pattern 12 must be a string",
		"-- s.yml --\nplugin: absent\n":                  "1: Failed to parse inventory with 'auto' plugin: the inventory plugin 'absent'",
		"-- s.toml --\n[a]\nb = \n":                      "2: Failed to parse inventory with 'toml' plugin: the TOML is invalid",
	} {
		f := load(t, files, Options{Sources: []string{"."}})
		assert.Empty(t, f.Hosts(), files)
		require.NotEmpty(t, f.warnings, files)
		assert.Contains(t, f.warnings[0], want)
	}
}

func TestUnparsedCanBeFatal(t *testing.T) {
	cfg := config.Default()
	cfg.InventoryAnyUnparsedIsFailed = true
	_, err := Load(t.Context(), Options{Config: cfg, Sources: []string{"a,", t.TempDir() + "/absent"}})
	require.ErrorContains(t, err, "Completely failed to parse")
}

func TestEditsOutliveARefresh(t *testing.T) {
	f := load(t, site, Options{})
	before := f.Host("alone")
	for _, want := range []bool{true, false} {
		changed, err := f.AddHost("new", []string{"web"}, value.NewMap("a", 1))
		require.NoError(t, err)
		assert.Equal(t, want, changed)
		changed, err = f.AddToGroup("alone", "blue", []string{"colours"})
		require.NoError(t, err)
		assert.Equal(t, want, changed)
	}
	_, err := f.AddToGroup("alone", "colours", []string{"blue"})
	require.ErrorContains(t, err, "loop")

	require.NoError(t, os.WriteFile("hosts", []byte("alone\nlate\n"), 0o600))
	require.NoError(t, f.Refresh())
	assert.Equal(t, "late", f.selected("ungrouped"))
	assert.Equal(t, "new alone", f.selected("web:colours"))
	assert.Equal(t, []string{"blue", "colours"}, f.GroupNames(before))
	assert.Equal(t, value.NewList("new"), f.GroupsVar().At("web"))
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"a:22": "a 22", "[::1]:22": "::1 22", "::1": "::1 0", "1::22": "1::22 0", "[a.b]:1": "a.b 1", "a b:2": "a b:2 0", ":2": ":2 0", "[:2": "[:2 0",
	} {
		host, port := ParseAddress(text)
		assert.Equal(t, want, fmt.Sprint(host, " ", port))
	}
	for pattern, want := range map[string]string{"w[08:10]": "w08 w09 w10", "[y:A]x": "yx zx Ax", "[:4:2]": "0 2 4", "[1:2]-[a:b]:22": "1-a 1-b 2-a 2-b"} {
		names, _, err := expandHosts(pattern)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(names, " "))
	}
}

func BenchmarkTwentyThousandHosts(b *testing.B) {
	var text strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&text, "[rack%d]\nhost%d.example.org id=%[2]d zone=north\n", i%500, i)
	}
	path := filepath.Join(b.TempDir(), "hosts")
	require.NoError(b, os.WriteFile(path, []byte(text.String()), 0o600))
	for b.Loop() {
		inv, err := Load(b.Context(), Options{Sources: []string{path}})
		require.NoError(b, err)
		hosts, err := inv.Select("all:!rack7")
		require.NoError(b, err)
		for _, h := range hosts {
			_, err = inv.Layers(h, nil)
			require.NoError(b, err)
			_, err = inv.AddToGroup(h.Name, "seen", nil)
			require.NoError(b, err)
		}
	}
}
