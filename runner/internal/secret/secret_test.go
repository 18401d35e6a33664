package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestMask(t *testing.T) {
	var set Set
	for _, text := range []string{"correct horse", "horse battery", "short", `it's "quoted"`, "first line\nsecond line\n"} {
		set.Add(text)
	}
	set.AddPassword("hunter2")
	for text, want := range map[string]string{
		"a correct horse, twice: correct horse":   "a ********, twice: ********",
		"<correct horse battery>":                 "<********>",
		"short hunter2":                           "short ********",
		`{"k": "it's \"quoted\""}`:                `{"k": "********"}`,
		`echo 'it'"'"'s "quoted"'`:                `echo '********'`,
		"?p=correct%20horse Y29ycmVjdCBob3JzZQ==": "?p=******** ********",
		"+second line":                            "+********",
	} {
		assert.Equal(t, want, set.Mask(text))
	}
}

func TestNilSetIsEmpty(t *testing.T) {
	var set *Set
	set.Add("correct horse")
	assert.True(t, set.Empty())
	assert.Equal(t, "correct horse", set.Mask("correct horse"))
}

func TestNoSecretSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[ab'"é]{8,12}`), 1, 4).Draw(t, "secrets")
		var set Set
		text := ""
		for _, secret := range secrets {
			set.Add(secret)
			text += rapid.StringMatching(`[ab ]{0,3}`).Draw(t, "gap") + secret
		}
		for _, secret := range secrets {
			assert.NotContains(t, set.Mask(text), secret)
		}
	})
}
