package keyvalue

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text    string
		command bool
		want    string
	}{
		{`a=1 b="two words" c='x'`, false, `{'a': '1', 'b': 'two words', 'c': 'x'}`},
		{`msg="say \"hi\""`, false, `{'msg': 'say "hi"'}`},
		{`msg={{ a | replace(' ', ' = ') }} b=`, false, `{'msg': "{{ a | replace(' ', ' = ') }}", 'b': ''}`},
		{`sum=a=b re=\d\n\1`, false, `{'sum': 'a=b', 're': '\\d\n\\1'}`},
		{`{{ a if b == c else d }}.yml x=1`, false, `{'x': '1', '_raw_params': '{{ a if b == c else d }}.yml'}`},
		{`echo a=1 chdir=/srv "b  c" creates=x`, true, `{'chdir': '/srv', 'creates': 'x', '_raw_params': 'echo a=1 "b  c"'}`},
		{"if x\n  then y\nfi\n", true, `{'_raw_params': 'if x\n  then y\nfi\n'}`},
		{"one \\\n  two", true, `{'_raw_params': 'one   two'}`},
		{`echo a\=b`, true, `{'_raw_params': 'echo a=b'}`},
	} {
		got, err := Parse(c.text, c.command, diag.Pos{})
		require.NoError(t, err, c.text)
		require.Equal(t, c.want, value.Repr(got), c.text)
	}
}

func TestUnbalancedTextIsRefused(t *testing.T) {
	for _, text := range []string{`a="b`, `a={{ b`} {
		_, err := Parse(text, false, diag.Pos{File: "play.yml", Line: 3})
		require.ErrorContains(t, err, "not closed")
		require.Equal(t, 3, diag.PosOf(err).Line)
	}
}

func TestQuotedPairsSurvive(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		pairs := rapid.MapOf(rapid.StringMatching(`[a-z]{1,5}`), rapid.StringMatching(`[a-z ='é#\n]{0,9}`)).Draw(t, "pairs")
		var text []string
		for key, val := range pairs {
			text = append(text, key+`="`+val+`"`)
		}
		got, err := Parse(strings.Join(text, " "), false, diag.Pos{})
		require.NoError(t, err)
		require.True(t, value.Equal(value.From(pairs), got), value.Repr(got))
	})
}

func FuzzParse(f *testing.F) {
	f.Add(`a="b c" {{ d }} \ e\=f`, true)
	f.Fuzz(func(t *testing.T, text string, command bool) {
		args, err := Parse(text, command, diag.Pos{})
		require.NotEqual(t, args == nil, err == nil)
	})
}
