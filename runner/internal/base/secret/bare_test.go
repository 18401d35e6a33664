package secret

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestEscapedSecretsAreMasked(t *testing.T) {
	var set Set
	for _, text := range []string{"Geheimpässwort99", "smile😀please", "wow!such&word", "pin\n12\nab\n345", "$ecretive"} {
		set.Add(text)
	}
	for text, want := range map[string]string{
		`["Geheimp\u00E4sswort99"]`:           `["********"]`,
		`"Geheimp\xC3\xA4sswort99"`:           `"********"`,
		`"Geheimp\\xC3\\xA4sswort99"`:         `"********"`,
		`'Geheimp\xe4sswort99'`:               `'********'`,
		`ls: 'Geheimp'$'\303\244''sswort99':`: `ls: '********':`,
		`?p=Geheimp%c3%a4sswort99&q`:          `?p=********&q`,
		`"smile\u{1F600}please" smile😀please`: `"********" ********`,
		`wow\!such\&word wow!such&amp;word`:   `******** ********`,
		"Error: pin\n  12\r\n  ab\n  345.":    "Error: ********.",
		"a secretive\n\\ text":                "a secretive\n\\ text",
	} {
		assert.Equal(t, want, set.MaskAt(Console, text))
	}
}

func TestASecretIsFoundThroughAnyRoundsOfEscaping(t *testing.T) {
	byBytes := func(format string) func(string) string {
		return func(text string) string {
			var out strings.Builder
			for _, b := range []byte(strings.ReplaceAll(text, `\`, `\\`)) {
				if b < ' ' || b > '~' {
					fmt.Fprintf(&out, format, b)
				} else {
					out.WriteByte(b)
				}
			}
			return out.String()
		}
	}
	ways := []func(string) string{strconv.Quote, strconv.QuoteToASCII, byBytes(`\x%02X`), byBytes(`\%03o`)}
	rapid.Check(t, func(t *rapid.T) {
		text := "QQ" + rapid.StringMatching(`[an1ä€😀\\'"$ \t\n]{0,200}`).Draw(t, "secret") + "äZZZZZ"
		var set Set
		set.Add(text)
		for _, way := range rapid.SliceOfN(rapid.SampledFrom(ways), 1, 3).Draw(t, "ways") {
			text = way(text)
		}
		assert.Equal(t, Masked, strings.Trim(set.Mask(text), `\"`))
	})
}

func TestAnyTextCanBeSearchedForEscapes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.StringMatching(`(\\|\\u\{|\\x|C3|A4|D800|303|%|&#|[}0;aä\n]){0,20}`)
		var set Set
		set.Add(texts.Draw(t, "secret"))
		text := texts.Draw(t, "text") + "\xc3"
		end := -1
		for _, place := range set.find(text) {
			assert.True(t, end < place.start && place.start < place.end && place.end <= len(text))
			end = place.end
		}
	})
}
