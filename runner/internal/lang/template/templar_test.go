package template

import (
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

var here = diag.Pos{File: "play.yml", Line: 3, Col: 5}

// fixture is a Templar over variables written as YAML.
type fixture struct {
	*Templar
	variables *value.Map
	warnings  []string
}

func newFixture(t testing.TB, variables string, options Options, searchPath ...string) *fixture {
	t.Helper()
	loaded, err := new(yaml.Loader).Load(variables, "vars.yml")
	require.NoError(t, err)
	f := &fixture{}
	f.variables, _ = loaded.(*value.Map)
	options.Warn = func(w *event.Warning) { f.warnings = append(f.warnings, w.Text) }
	f.Templar = New(options).For(overlay{top: f.variables}, searchPath)
	return f
}

// show returns the repr of a template's result, or its error.
func (f *fixture) show(text string) string {
	v, err := f.Resolve(value.Trust(text, here))
	if err != nil {
		return "error: " + diag.Line(err)
	}
	return value.Repr(v)
}

func (f *fixture) expect(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		assert.Equal(t, want, f.show(text), text)
	}
}

func TestOneExpressionKeepsItsType(t *testing.T) {
	newFixture(t, `{count: 3, digits: "42", names: [a, b], alias: "{{ count }}"}`, Options{}).expect(t, map[string]string{
		"{{ alias + 1 }}":                      "4",
		"{{ digits }}":                         "'42'",
		"{{ count }}{{ count }}":               "'33'",
		"{% if count %}{{ names }}{% endif %}": "['a', 'b']",
		"{% if false %}x{% endif %}":           "None",
		"[{{ count }}]":                        "'[3]'",
		"<{{ none }}>{{ (1, 2) }}":             "'<>[1, 2]'",
		"{{ digits }}\n":                       `'42\n'`,
		"{{ count }}\n":                        "3",
		`{{ 'a\nb' | length }}`:                "4",
		`{% set s = 'a\nb' %}{{ s | length }}`: "3",
		"#jinja2:variable_start_string:'<<', variable_end_string:'>>'\n<< count >> {{ x }}": "'3 {{ x }}'",
	})
}

func TestContainersRenderOnlyWhatIsRead(t *testing.T) {
	f := newFixture(t, `
app: {name: shop, home: "/srv/{{ app.name }}", log: "{{ app.home }}/log", bad: "{{ nope }}", keys_: "{{ app | length }}"}
broken: "{{ 1 / 0 }}"
`, Options{})
	f.expect(t, map[string]string{
		"{{ app.log }}": "'/srv/shop/log'",
		"{{ [app.keys_, app is mapping, app.bad is defined, app.bad | upper | default('d')] }}": "[5, True, False, 'd']",
		"{{ app.values() | select('defined') | length }}":                                       "4",
		"{{ 1 | default(broken) }}":                                                             "1",
	})
	assert.Contains(t, f.show("{{ app }}"), "'nope' is undefined")
	assert.Contains(t, f.show("{{ broken | default(1) }}"), "division by zero")
}

func TestChangesAreSeenInOneTemplateOnly(t *testing.T) {
	f := newFixture(t, `{conf: {ports: [80], sub: {k: 1}}, made: "{{ [1] }}", people: [{n: 2}, {n: 1}]}`, Options{})
	before := value.Repr(f.variables)
	for range 2 {
		f.expect(t, map[string]string{
			"{% set p = conf.ports %}{{ conf.ports.append(1) }}{{ p.append(2) }}{{ conf }}":      "{'ports': [80, 1, 2], 'sub': {'k': 1}}",
			"{{ conf.copy().sub.update(k=2) }}{{ conf.sub }}":                                    "{'k': 2}",
			"{{ made.append(2) }}{{ made }}":                                                     "[1, 2]",
			"{% for p in people | sort(attribute='n') %}{{ p.clear() }}{% endfor %}{{ people }}": "[{}, {}]",
			"{{ (conf.ports | list).append(1) }}{{ conf.ports[:].append(1) }}{{ conf.ports }}":   "[80]",
		})
	}
	assert.Equal(t, before, value.Repr(f.variables))
}

func TestOmit(t *testing.T) {
	f := newFixture(t, `{args: {a: 1, b: "{{ omit }}", c: [1, "{{ gone }}"]}, gone: "{{ nope | default(omit) }}"}`, Options{})
	v, err := f.Resolve(f.variables.At("args"))
	require.NoError(t, err)
	assert.Equal(t, "{'a': 1, 'c': [1]}", value.Repr(v))
	_, err = f.Resolve(f.variables.At("gone"))
	require.ErrorIs(t, err, ErrOmitted)
	_, defined, err := f.Variable("gone")
	require.NoError(t, err)
	assert.False(t, defined)
}

// hostScope is one host's variables, as hostvars holds them.
type hostScope struct{ overlay }

func (hostScope) Owner() string { return "other" }

func TestAnotherHostsTemplatesUseItsVariables(t *testing.T) {
	f := newFixture(t, `{me: mine}`, Options{})
	other := newFixture(t, `{me: theirs, nested: {who: "{{ me }}"}, bad: "{{ nope }}", loop: "{{ hostvars.h.loop }}"}`, Options{}).variables
	hostvars := overlay{top: value.NewMap("h", hostScope{overlay{top: other}})}
	f.variables.Set("hostvars", hostvars)
	other.Set("hostvars", hostvars)
	f.expect(t, map[string]string{
		"{{ [me, hostvars.h.nested, hostvars.values() | map(attribute='nested.who')] }}": "['mine', {'who': 'theirs'}, ['theirs']]",
		"{{ ['h' in hostvars, hostvars.h.get('x', 1), hostvars.h.bad is defined] }}":     "[True, 1, False]",
	})
	assert.Contains(t, f.show("{{ hostvars.h.loop }}"), "Recursive loop detected")
}

func TestReadingABigListAllocatesNoCopy(t *testing.T) {
	f := newFixture(t, `{}`, Options{})
	source := value.Trust("{{ groups.all[-1] }}{{ groups.all | length }}{{ groups.all | first }}{{ groups.all[:1] }}", here)
	cost := func(hosts int) int64 {
		f.variables.Set("groups", value.NewMap("all", value.Strings(make([]string, hosts))))
		_, _ = f.Resolve(source)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := f.Resolve(source)
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		return int64(after.TotalAlloc - before.TotalAlloc)
	}
	assert.Less(t, cost(20000), cost(10)+10000)
}

func TestErrorsNameThePlaceAndTheNearestName(t *testing.T) {
	f := newFixture(t, "listen_port: 1\nconf: {zone: eu}\nindirect: '{{ nope }}'\ntick: 'a{{ tock }}'\ntock: 'b{{ tick }}'", Options{})
	f.expect(t, map[string]string{
		"x {{ listen_prot + 1 }}": "error: 'listen_prot' is undefined, in `{{ listen_prot + 1 }}` (play.yml:3:5). Did you mean 'listen_port'?",
		"{{ conf.zoen }}":         "error: object of type 'dict' has no attribute 'zoen', in `{{ conf.zoen }}` (play.yml:3:5). Did you mean 'zone'?",
		"{{ indirect }}":          "error: 'nope' is undefined, in `{{ nope }}` (vars.yml:3:11)",
		"{{ 1 | uper }}":          "error: No filter named 'uper', in `{{ 1 | uper }}` (play.yml:3:5). Did you mean 'upper'?",
		"{{ tick }}":              "error: Recursive loop detected in template: the variable 'tick' refers to itself (tick -> tock -> tick) (vars.yml:4:7)",
	})
	_, err := f.Resolve(value.Trust("{{ indirect }}", here))
	assert.True(t, IsUndefined(err))
	_, err = f.Resolve(value.Trust("{{ tick }}", here))
	assert.False(t, IsUndefined(err))
}

func TestTaint(t *testing.T) {
	f := newFixture(t, `{plain: a, marked: !unsafe "{{ plain }}", wraps: "<{{ marked }}>"}`, Options{})
	assert.Equal(t, "'a'", f.show("{{ plain }}"))
	assert.False(t, f.Tainted())
	assert.Equal(t, "'<{{ plain }}>'", f.show("{{ wraps }}"))
	assert.True(t, f.Tainted())
	assert.False(t, f.With(nil).Tainted())
}

func TestVaultStringsOpenOnlyWhenRead(t *testing.T) {
	f := newFixture(t, `{}`, Options{})
	f.variables.Set("secrets", value.NewMap(
		"good", &value.Vault{Ciphertext: "sealed", Open: func() (string, error) { return "{{ text }}", nil }},
		"bad", &value.Vault{Open: func() (string, error) { return "", os.ErrPermission }}))
	assert.Equal(t, "'{{ text }}'", f.show("{{ secrets.good }}"))
	assert.Contains(t, f.show("{{ secrets.bad | default(1) }}"), "undecryptable")
	ciphertext, _ := f.Ciphertext("{{ text }}")
	assert.Equal(t, "sealed", ciphertext)
}

func TestAnEngineServesManyGoroutines(t *testing.T) {
	f := newFixture(t, `{list: [1], more: "{{ list.append(2) }}{{ list }}"}`, Options{})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			v, _, err := f.engine.For(f.scope, nil).Variable("more")
			assert.NoError(t, err)
			assert.Equal(t, "[1, 2]", value.Repr(v))
		})
	}
	group.Wait()
}

func BenchmarkResolve(b *testing.B) {
	f := newFixture(b, `{name: web, user: {home: /srv, groups: [a, b]}, path: "{{ user.home }}/{{ name }}"}`, Options{})
	for _, text := range []string{"{{ name }}", "{{ path }}/etc", "{{ nope | default(user.groups) | join(',') }}"} {
		source := value.Trust(text, here)
		b.Run(text, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = f.engine.For(f.scope, nil).Resolve(source)
			}
		})
	}
}
