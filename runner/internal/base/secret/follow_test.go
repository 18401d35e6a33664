package secret

import (
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/value"
)

func TestOnlyTheSecretPartOfAQuotedTextIsMasked(t *testing.T) {
	quoters := map[string]func(string) string{
		"upper": strings.ToUpper, "xml": html.EscapeString, "url": url.QueryEscape, "go": strconv.QuoteToASCII,
		"yaml": strings.NewReplacer("'", "''", " ", "\n  ").Replace,
		"json": func(text string) string {
			return value.JSON(value.JSON(text, value.JSONOptions{ASCII: true}), value.JSONOptions{})
		},
	}
	for name, quote := range quoters {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			secret := rapid.StringMatching(`[qz]{2}[qzж&<'"#% \\]{0,90}[qz]{2}`).Draw(t, "secret")
			follower := Follower{Set: &Set{}}
			follower.Set.Add(secret)
			input := "before, " + secret + ", after"
			follower.Follow(Rewrites, []any{input}, []any{quote(input)})
			masked := strings.ToLower(follower.Set.Mask(quote(input)))
			assert.False(t, strings.ContainsAny(masked, "qzж"), masked)
			assert.Regexp(t, `(?s)before.*after`, masked)
		}))
	}
}

func TestFollow(t *testing.T) {
	for name, c := range map[string]struct {
		kind            Kind
		inputs, results []any
		text, want      string
	}{
		"no secret goes in":  {Scrambles, []any{"public"}, []any{"0a1b2c3d"}, "0a1b2c3d", "0a1b2c3d"},
		"a hash":             {Scrambles, []any{"a hush-word"}, []any{"0a1b2c3d"}, "a 0a1b2c3d", "a ********"},
		"pieces":             {Rewrites, []any{"open hush-word", "-"}, []any{"open hush", "word"}, "open hush word", "open ******** ********"},
		"a public slice":     {Rewrites, []any{"localhost hush-word"}, []any{"local"}, "local", "local"},
		"a public rewriting": {Rewrites, []any{"localhost hush-word"}, []any{"remotehost hush-word"}, "remotehost", "remotehost"},
		"a plugin's extras":  {Foreign, []any{"label", "hush-word"}, []any{"label hush-word uhfu"}, "label uhfu", "label ********"},
		"a number":           {Rewrites, []any{7305, 1}, []any{7306}, "7306", "********"},
		"digits by chance":   {Rewrites, []any{1730599, 1}, []any{1730600}, "1730600", "1730600"},
	} {
		follower := Follower{Set: &Set{}}
		follower.Set.Add("hush-word")
		follower.Set.Add("7305")
		follower.Follow(c.kind, c.inputs, c.results)
		assert.Equal(t, c.want, follower.Set.Mask(c.text), name)
	}
}

func TestWhatIsMadeOfAPasswordIsOne(t *testing.T) {
	follower := Follower{Set: &Set{}}
	follower.Set.AddPassword("hush")
	follower.Follow(Rewrites, []any{"hush"}, []any{"h", "u", "s"})
	follower.Join([]string{"open ", "s", "-", "u", "-", "h", " end"})
	assert.Equal(t, "open ******** end", follower.Set.MaskAt(Console, "open s-u-h end"))
}
