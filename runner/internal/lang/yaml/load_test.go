package yaml

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":                                        "None",
		"[yes, No, ON, y, yEs, ~, None]":          "[True, False, True, 'y', 'yEs', None, 'None']",
		"[0644, 0o644, 089, 0x1F, 0X1F, -0b11]":   "[420, '0o644', '089', 31, '0X1F', -3]",
		"[1_000, 22:22, 80:80, 1:30.5, 1:08]":     "[1000, 1342, '80:80', 90.5, 68]",
		"[3., .5, -.5, 1e3, 1.0e+3, -.INF]":       "[3.0, 0.5, '-.5', '1e3', 1000.0, -inf]",
		"[2024-03-09, 2024-3-9]":                  "[datetime.date(2024, 3, 9), '2024-3-9']",
		"[!!str 1, !!int '1', !!binary aGk=]":     "['1', 1, b'hi']",
		"99999999999999999999":                    "99999999999999999999",
		"{a: &a {x: 1, y: 2}, b: {y: 3, <<: *a}}": "{'a': {'x': 1, 'y': 2}, 'b': {'x': 1, 'y': 3}}",
		"<<: [{a: 1}, {b: 2, a: 3}]":              "{'b': 2, 'a': 1}",
		"{1: a, yes: b, '<<': c}":                 "{1: 'b', '<<': 'c'}",
		`["\/", '\/', "\\/", http://x?y=1]`:       `['/', '\\/', '\\/', 'http://x?y=1']`,
		"%YAML 1.2\n---\n? a\n: [why ?]":          "{'a': ['why ?']}",
		"a:\tb\t# why\r\nc: |\r\n  d\r\n":         `{'a': 'b', 'c': 'd\n'}`,
		"!!omap [a: 1, b: 2]":                     "[('a', 1), ('b', 2)]",
	} {
		got, err := Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, value.Repr(got), text)
	}
}

func TestErrorsHavePlaceAndHint(t *testing.T) {
	bomb := "a: &a [x,x,x,x,x,x,x,x,x,x]\n"
	for c := 'b'; c < 'k'; c++ {
		bomb += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+",", 10) + "]\n"
	}
	for _, c := range []struct{ text, pos, says string }{
		{"a:\n\tb: 1\n", "f:2:1", "tabs"},
		{"x: 1\na: note: this\n", "f:2:8", "must be quoted"},
		{"x: 1\na: {{ word }}/bin\n", "f:2:14", "'{{'"},
		{"x: 1\na: {{ word }}\n", "f:2:5", "'{{'"},
		{"x: 1\na: *nowhere\n", "f:2:4", "unknown anchor"},
		{"a: 1\n---\nb: 2\n", "f:2:1", "single document"},
		{"a: \"open\nb: 2\n", "f:1:4", "same quote"},
		{"a: [1,\n  2\n", "f:1:4", "']'"},
		{`a: "\d"`, "f:1:5", "backslash"},
		{"a:\n  - b\n c: 1\n", "f:3:2", "indented"},
		{"a: 1\nb: \x01\n", "f:2:4", "control characters"},
		{"a: 2024-13-01", "f:1:4", "not a valid timestamp"},
		{"a: !what x", "f:1:4", "'!what'"},
		{"a: &me [*me]", "f:1:9", "contains itself"},
		{strings.Repeat("[", 600) + strings.Repeat("]", 600), "f:1:501", "nested"},
		{strings.Repeat("[", 20000), "f:1", "nested"},
		{bomb, "f:7:8", "aliases expand"},
	} {
		_, err := new(Loader).Load(c.text, "f")
		require.Error(t, err, c.text)
		assert.Equal(t, c.pos, diag.PosOf(err).String(), c.says)
		assert.Contains(t, diag.Line(err), c.says)
		assert.Equal(t, diag.Syntax, diag.KindOf(err))
	}
}

func TestTrust(t *testing.T) {
	var warnings []string
	loader := &Loader{Warn: func(text string, pos diag.Pos) { warnings = append(warnings, pos.String()+" "+text) }}
	got, err := loader.Load("a: 0\na: &t '{{ x }}'\nb: !unsafe ['{{ x }}', *t, 1]\n", "f")
	require.NoError(t, err)
	m := got.(*value.Map)
	assert.Equal(t, &value.Template{Text: "{{ x }}", Pos: diag.Pos{File: "f", Line: 2, Col: 4}}, m.At("a"))
	assert.Equal(t, []any{value.Unsafe{Value: "{{ x }}"}, value.Unsafe{Value: "{{ x }}"}, 1}, m.At("b").(*value.List).Items)
	assert.Equal(t, "f:3:1", m.PosOf("b").String())
	assert.Equal(t, []string{"f:2:1 Found duplicate mapping key 'a'. Using last defined value only."}, warnings)

	got, err = loader.Load(`[1e3, "{{ x }}", {"__ansible_unsafe": "u"}]`, "f")
	require.NoError(t, err)
	assert.Equal(t, []any{1000.0, &value.Template{Text: "{{ x }}", Pos: diag.Pos{File: "f"}}, value.Unsafe{Value: "u"}}, got.(*value.List).Items)

	got, err = Parse("'{{ x }}'")
	require.NoError(t, err)
	assert.Equal(t, "{{ x }}", got)
}

func TestFiles(t *testing.T) {
	const header = "$ANSIBLE_VAULT;1.1;AES256\n"
	secrets := &secret.Set{}
	loader := &Loader{
		Decrypt: func(data []byte) ([]byte, error) { return data[len(header):], nil },
		Secrets: secrets,
	}
	path := filepath.Join(t.TempDir(), "vars.yml")
	_, err := loader.LoadFile(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	load := func(content string) (any, error) {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return loader.LoadFile(path)
	}
	for _, content := range []string{"a: é", "\ufeffa: é", "\xff\xfea\x00:\x00 \x00\xe9\x00", header + "a: é"} {
		got, err := load(content)
		require.NoError(t, err)
		assert.Equal(t, "{'a': 'é'}", value.Repr(got))
	}
	assert.True(t, secrets.Empty())
	_, err = load(header + "{word: tulip, pin: 7305, flag: true}")
	require.NoError(t, err)
	assert.Equal(t, "word ******** pin ******** flag True", secrets.Mask("word tulip pin 7305 flag True"))
	_, err = load(header + "- {name: Set up, tasks: [{name: Add a user, user: {name: hushed}, notify: restart}]}")
	require.NoError(t, err)
	assert.Equal(t, "Set up, Add a user, restart, ********", secrets.Mask("Set up, Add a user, restart, hushed"))

	_, err = load("a: 1\nb: \xe9")
	require.ErrorContains(t, err, "not UTF-8")
	assert.Equal(t, 2, diag.PosOf(err).Line)

	for _, broken := range []string{"a: *hunter2", "a: !hunter2 x", "a: !!int hunter2", "a: hunter2: x"} {
		_, err = load(header + broken)
		require.Error(t, err)
		assert.NotContains(t, diag.RenderMasked(err, strings.Clone), "hunter2")
	}

	got, err := load("!vault |\n  " + header + "  inline")
	require.NoError(t, err)
	text, err := got.(*value.Vault).Open()
	require.NoError(t, err)
	assert.Equal(t, "inline", text)
}
