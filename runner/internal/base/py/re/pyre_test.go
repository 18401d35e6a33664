package pyre

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSub(t *testing.T) {
	for _, c := range []struct{ pattern, replacement, text, want string }{
		{`(?P<a>x)(y)(?P=a)`, `\2\g<a>\g<0>\1`, "xyx", "yxxyxx"},
		{`x*`, "-", "abxd", "-a-b--d-"},
		{`|a`, "-", "a", "---"},
		{`(.*)`, `<\1>`, "ab", "<ab><>"},
		{`a$`, "b", "a\n", "b\n"},
		{`a\Z`, "b", "a\n", "a\n"},
		{`(?m)^`, ">", "a\nb\n", ">a\n>b\n>"},
		{`^a`, "", "aaa", "aa"},
		{`a(?i)B`, "-", "Ab", "-"},
		{`(?i:a)b`, "-", "Ab AB", "- AB"},
		{"(?x) a \\  [ ] + # why\n b", "-", "a   b", "-"},
		{`a{,2}b{2}{`, "-", "aaabb{", "a-"},
		{`a{x}|a{}`, "-", "a{x}a{}", "--"},
		{`a++a`, "-", "aaa", "aaa"},
		{`[]a-c[-]`, "-", "]b[-d", "----d"},
		{`[a-z-[x]]`, "-", "x]", "-"},
		{`[[:digit:]]`, "-", "1d]", "1-"},
		{`(a)?(?(1)b|c)`, `[\1]`, "ab c", "[a] []"},
		{`\w+`, "-", "é1 a", "- -"},
		{`(?a)\b\w+\b`, "-", "éa1", "é-"},
		{`(?a)[\W]`, "-", "é😀a", "--a"},
		{`\101\x42\u0043\0`, `\101\n\.$1`, "ABC\x00", "A\n\\.$1"},
		{`(?s)b.`, `\g<0>\g<0>`, "\xffé b\xfe\xc3", "\xffé b\xfeb\xfe\xc3"},
		{"\xff", "-", "\xfe\xff\ufffd", "\xfe-\ufffd"},
		{`(?<=a)b(?#note)+`, "-", "abb b", "a- b"},
		{`(a)\1\.`, "-", "aa.", "-"},
	} {
		re, err := Compile(c.pattern, 0)
		require.NoError(t, err)
		got, _, err := re.Sub(c.replacement, c.text, 0)
		require.NoError(t, err, c.pattern)
		assert.Equal(t, c.want, got, c.pattern)
	}
}

func TestErrors(t *testing.T) {
	for pattern, says := range map[string]string{
		`(a`: "missing )", `a)`: "unbalanced", `*a`: "nothing to repeat", `a**`: "multiple repeat", `[a`: "unterminated",
		`\q`: `bad escape \q`, `[z-a]`: "bad character range", `(a)\2`: "invalid group", `(?<n>a)`: "unknown extension",
	} {
		_, err := Compile(pattern, 0)
		require.ErrorContains(t, err, says)
	}
	re, err := Compile("(a)", 0)
	require.NoError(t, err)
	for _, replacement := range []string{`\2`, `\d`, `\g<x>`, `\`} {
		_, _, err = re.Sub(replacement, "b", 0)
		require.Error(t, err, replacement)
	}
}

func TestMatchAndSearch(t *testing.T) {
	re, err := Compile(`a|(a)b`, IgnoreCase)
	require.NoError(t, err)
	m, _ := re.Match("xa")
	assert.Nil(t, m)
	m, _ = re.FullMatch("AB")
	assert.Equal(t, "A", m.Group(1))
	m, _ = re.Search("éab")
	start, end := m.Span(0)
	assert.Equal(t, []int{2, 3}, []int{start, end})
}

func TestLongText(t *testing.T) {
	re, err := Compile(`(?s)^(?:.|\n)*?(x|y)*$`, 0)
	require.NoError(t, err)
	m, err := re.Search(strings.Repeat("x", 300_000))
	require.NoError(t, err)
	assert.NotNil(t, m)
}

func TestFnmatch(t *testing.T) {
	for pattern, want := range map[string]bool{
		"*": true, "w*1": true, "web?/?1": true, "web[a-c]/*": true, "web[!a]*": false, "web[]a]*": true, "Web*": false, "web[*": false, "": false,
	} {
		assert.Equal(t, want, Fnmatch(pattern, "weba/.1"), pattern)
	}
}

func TestEscapedTextMatchesItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOf(rapid.Byte()).Draw(t, "text"))
		re, err := Compile(Escape(text), Verbose)
		require.NoError(t, err)
		m, err := re.FullMatch(text)
		require.NoError(t, err)
		require.NotNil(t, m)
	})
}
