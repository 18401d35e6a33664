package secret

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/value"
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
		assert.Equal(t, want, set.MaskAt(Console, text))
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

func TestLevels(t *testing.T) {
	var set Set
	for _, text := range []string{"prod", "7305", "a-long-value", "True", "abc", "wxyz"} {
		set.Add(text)
	}
	set.AddPassword("pass")
	const text = "prod 7305 a-long-value pass True abc prodwxyz"
	assert.Equal(t, "******** ******** ******** ******** True abc ********", set.Mask(text))
	assert.Equal(t, "prod 7305 ******** ******** True abc ********", set.MaskAt(Console, text))
}

func TestLongSecretsAreOneMask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[aé€😀]{8,300}`).Draw(t, "secret")
		var set Set
		set.Add(text)
		assert.Equal(t, "<"+Masked+">", set.Mask("<"+text+">"))
	})
}

func TestFile(t *testing.T) {
	var set Set
	set.AddFile("[db]\npassword = \"hushone\"\nexport TOKEN=hushtwo\n----\nurl amqp://app:hushthree@{{ host }}/app\n")
	assert.Equal(t, "******** ******** ******** password ---- /app", set.Mask("hushone hushtwo hushthree password ---- /app"))
}

func TestBase64OfALongerText(t *testing.T) {
	var set Set
	set.Add("correct horse")
	for _, before := range []string{"", "a", "ab", "abc"} {
		assert.Contains(t, set.Mask(encode(before+"correct horse, and more")), Masked)
	}
}

func TestPasswordOfURL(t *testing.T) {
	for address, want := range map[string]string{
		"app:hush@host/":               "hush",
		"app:hu#sh@host/a@b":           "hu#sh",
		"app:hu/sh@host":               "hu/sh",
		"app:hu@sh@host/?mail=a@b":     "hu@sh",
		"me@example.org:1234@host":     "1234",
		":hush@host":                   "hush",
		"app@host:22/path":             "",
		"host:8080/@scope/name":        "",
		"host/a:b@c":                   "",
		"[::1]/a@b":                    "",
		"alpine:latest@sha256:00":      "",
		`host","mail":"alice@example"`: "",
	} {
		assert.Equal(t, want, passwordOf(address), address)
	}
}

func TestAnyTextCanBeNoted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`(://|</|- |[a1:@/# {}%\\u&;'\n"=<>\[\],]|ansible_pass){0,20}`).Draw(t, "text")
		var set Set
		set.AddFile(text)
		set.AddTemplate(text + ".")
		set.NoteCommand(text)
		assert.Equal(t, text == "", MaskWrittenPasswords(text) == "")
		bare := normalize(text)
		assert.Len(t, bare.starts, len(bare.text))
	})
}

func TestMaskName(t *testing.T) {
	var set Set
	set.Add("postgres")
	set.Add("two words")
	for _, c := range [][3]string{
		{"restart postgres", "restart postgres", "restart postgres"},
		{"postgres as {{ user }} on postgres", "postgres as postgres on postgres", "postgres as ******** on postgres"},
		{"{{ a }} for postgres {{ b }}", "postgres for postgres h1", "******** for postgres h1"},
		{"{{ a }} {{ b }}", "two words h1", "******** h1"},
		{"", "postgres", "********"},
	} {
		assert.Equal(t, c[2], set.MaskName(Strict, c[1], c[0]))
	}
}

func TestWorkersShareASet(t *testing.T) {
	var set Set
	var workers sync.WaitGroup
	for i := range 8 {
		workers.Go(func() {
			word, made := fmt.Sprint("hush-", i), fmt.Sprint("made-", i)
			source := &value.Template{Text: "{{ word }}"}
			set.NotePasswords(value.NewMap("ansible_password", source, "ansible_become_pass", word))
			follower := Follower{Set: &set}
			follower.Follow(Rewrites, []any{word}, []any{made})
			assert.Equal(t, Masked, set.MaskAt(Console, made))
			assert.True(t, set.GivesPassword(source))
			assert.Equal(t, []string{"ansible_password"}, set.UnresolvedPasswords())
		})
	}
	workers.Wait()
}

func TestNamesOfHostsAndGroupsStayWhole(t *testing.T) {
	set := Set{IsHost: func(name string) bool { return name == "prod-db.example" }, IsGroup: func(name string) bool { return name == "servers" }}
	set.Add("prod")
	set.Add("servers")
	assert.Equal(t, "on prod-db.example. In servers as ********", set.MaskAroundNames(Strict, "on prod-db.example. In servers as prod"))
}

func TestMaskKey(t *testing.T) {
	var set Set
	set.AddPassword("ansible")
	set.Add("distribution")
	set.Add("made_up_42")
	for key, want := range map[string]string{
		"ansible_distribution": "ansible_distribution", "ansible": Masked, "app:ansible": "app:" + Masked, "x_made_up_42": "x_" + Masked,
	} {
		assert.Equal(t, want, set.MaskKey(Strict, key))
	}
}

func TestAShortPasswordIsMaskedInItsURL(t *testing.T) {
	var set Set
	set.NoteURLs("http://bob:abc@host/")
	assert.Equal(t, "abc http://bob********host/", set.MaskAt(Console, "abc http://bob:abc@host/"))
}

func TestNoteCommand(t *testing.T) {
	var set Set
	for _, text := range []string{"correct horse;battery", "kept together", "--token apples --user=pears", "systemctl stop nginx"} {
		set.Add(text)
	}
	set.NoteCommand(`ls correct horse;battery "kept together" --token apples --user=pears`)
	set.NoteCommand("systemctl stop nginx")
	for _, word := range []string{"correct", "horse", "battery", "apples", "pears"} {
		assert.Equal(t, Masked, set.Mask(word))
	}
	const public = "together --token --user stop"
	assert.Equal(t, public, set.Mask(public))
}

func TestMadeUpWordsOfAValueAreSecrets(t *testing.T) {
	var set Set
	set.Add("--token k3yk3yk3y for the database {{ some_name2 }}")
	assert.Equal(t, "--token, ********, database, some_name2", set.Mask("--token, k3yk3yk3y, database, some_name2"))
}

func TestEveryCallerWaitsForTheSealedVaults(t *testing.T) {
	var set Set
	var opened atomic.Int32
	for i := range 20 {
		set.AddSealed(func() {
			set.AddSealed(func() {
				opened.Add(1)
				set.Add(fmt.Sprint("inner-", i))
			})
		})
	}
	assert.True(t, set.Empty(), "nothing is opened unasked")
	var workers sync.WaitGroup
	for i := range 20 {
		workers.Go(func() {
			set.OpenSealed()
			assert.True(t, set.Has(fmt.Sprint("inner-", i)))
		})
	}
	workers.Wait()
	assert.EqualValues(t, 20, opened.Load())
	assert.False(t, set.HasSealed())
}

func TestAScratchSetKnowsItsOriginsSecretsAndKeepsItsOwn(t *testing.T) {
	var origin Set
	scratch := origin.Scratch()
	origin.Add("hush-word")
	follower := Follower{Set: scratch}
	follower.Follow(Scrambles, []any{"hush-word"}, []any{"0a1b2c3d"})
	assert.Equal(t, "******** ********", scratch.Mask("hush-word 0a1b2c3d"))
	assert.Equal(t, "******** 0a1b2c3d", origin.Mask("hush-word 0a1b2c3d"))
	assert.True(t, scratch.OccursIn(value.NewMap("a", value.NewList(1, value.Unsafe{Value: "the hush-word"}))))
	assert.False(t, scratch.OccursIn(value.NewMap("a", value.NewList(1, "public"))))
}
