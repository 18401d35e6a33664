package filters_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
	_ "hoist/runner/internal/project/vault/filters"
)

func lines(t *testing.T, path string) []string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

func newTemplar(t *testing.T, options template.Options) *template.Templar {
	t.Helper()
	variables, err := new(yaml.Loader).LoadFile("testdata/variables.yml")
	require.NoError(t, err)
	return template.New(options).For(nil, nil).With(variables.(*value.Map))
}

func render(templar *template.Templar, text string) (any, error) {
	return templar.Resolve(value.Trust(text, diag.Pos{File: "play.yml", Line: 1, Col: 1}))
}

// The names are those of `ansible-doc -t filter -l ansible.builtin` in ansible-core 2.20.
func TestEveryDocumentedFilterIsRegistered(t *testing.T) {
	templar := newTemplar(t, template.Options{})
	check := func(name string) error {
		_, err := templar.Check(template.FilterPlugin, name)
		return err
	}
	for _, name := range lines(t, "testdata/documented-names.txt") {
		assert.NoError(t, check(name))
		assert.NoError(t, check(strings.TrimPrefix(name, "ansible.builtin.")))
	}
	assert.Error(t, check("ansible.builtin.invented"))
}

// Each template is followed by the repr of what ansible-core 2.20 gave for it, with its collections, or by "error".
func TestResultsAreThoseRecordedFromAnsible(t *testing.T) {
	files, err := filepath.Glob("testdata/recorded/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		// What 2.20 refuses may run as it did before, with a warning.
		ranAsBefore := false
		templar := newTemplar(t, template.Options{Warn: func(w *event.Warning) { ranAsBefore = strings.Contains(w.Text, "only as before") }})
		for pair := range slices.Chunk(lines(t, file), 2) {
			ranAsBefore = false
			result, err := render(templar, pair[0])
			if want := strings.TrimSpace(pair[1]); want == "error" {
				if !ranAsBefore && assert.Error(t, err, pair[0]) {
					assert.NotContains(t, err.Error(), "cannot handle these arguments", "a panic was caught")
				}
			} else if assert.NoError(t, err, pair[0]) {
				assert.Equal(t, want, value.Repr(result), pair[0])
			}
		}
	}
}

func TestClassicResults(t *testing.T) {
	for text, want := range map[string]string{
		"{{ [80, 443, 22] | union([1]) }}":      `[80, 443, 22, 1]`,
		"{{ (none | bool) is none }}":           `True`,
		"{{ {10: 1, 9: 2} | to_nice_json(0) }}": `'{\n"9": 2,\n"10": 1\n}'`,
	} {
		result, err := render(newTemplar(t, template.Options{Classic: true}), text)
		require.NoError(t, err, text)
		assert.Equal(t, want, value.Repr(result), text)
	}
	_, err := render(newTemplar(t, template.Options{Classic: true}), "{{ nope | mandatory('Set nope.') }}")
	assert.EqualError(t, err, "Set nope.")
}

func TestUntrustedTextStaysUntrusted(t *testing.T) {
	const attack = "{{ 6 * 7 }}"
	for _, chain := range []string{
		"to_json | from_json", "to_yaml | from_yaml", "to_yaml | from_yaml_all | first", "b64encode | b64decode",
		"urlencode | urldecode", "regex_replace('x', 'y')", "regex_search('.*')", "regex_findall('.+') | first", "split(',') | first",
		"basename", "mandatory", "ternary(told, 0)", "vault('pw') | unvault('pw')", "extract({told: told})",
		"split(',') | union([]) | shuffle | flatten | random", "split(',') | zip([told]) | items2dict(0, 1) | combine({}) | dict2items | json_query('[0].value')",
	} {
		templar := newTemplar(t, template.Options{}).With(value.NewMap(
			"told", value.Unsafe{Value: attack}, "passed", value.Trust("{{ told | "+chain+" }}", diag.Pos{})))
		result, err := render(templar, "<{{ passed }}>")
		require.NoError(t, err, chain)
		assert.Equal(t, "<"+attack+">", result, chain)
		assert.True(t, templar.Tainted(), chain)
	}
}

func TestHugeResultsAreRefused(t *testing.T) {
	for _, text := range []string{
		"{{ range(30) | permutations }}", "{{ range(99) | combinations(50) }}", "{{ numbers | product(repeat=99) }}",
		"{{ 'a' | comment(prefix_count=10**12) }}", "{{ '::/0' | usable_range }}",
		"{% set a = [] %}{{ a.append(a) }}{{ a | flatten }}", "{% set a = [] %}{{ a.append(a) }}{{ a | to_yaml }}",
	} {
		_, err := render(newTemplar(t, template.Options{}), text)
		assert.Error(t, err, text)
	}
}
