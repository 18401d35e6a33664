package vault

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/project/config"
)

var tulip = Secret{ID: DefaultID, Password: []byte("tulip field")}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestByteOrderMarksAreNoObstacle(t *testing.T) {
	text, err := tulip.Encrypt([]byte("kept"), "")
	require.NoError(t, err)
	keyring := &Keyring{Secrets: []Secret{{Password: []byte("\ufeff" + string(tulip.Password))}}}
	plaintext, err := keyring.Decrypt([]byte("\ufeff" + string(text)))
	require.NoError(t, err)
	assert.Equal(t, "kept", string(plaintext))
}

// The files in testdata were written by ansible-vault 2.20.
func TestOpensWhatAnsibleEncrypted(t *testing.T) {
	keyring := &Keyring{Secrets: []Secret{{ID: "other", Password: []byte("wrong")}, tulip}}
	for name, want := range map[string]struct{ text, id string }{
		"real-1.1.vault": {"colour: grüß\n", ""},
		"real-1.2.vault": {"exactly sixteen\n", "prod"},
	} {
		ciphertext := readFile(t, filepath.Join("testdata", name))
		plaintext, secret, err := keyring.Open([]byte(strings.ReplaceAll(string(ciphertext), "\n", "\r\n")))
		require.NoError(t, err)
		assert.Equal(t, want.text, string(plaintext))
		assert.Equal(t, want.id, secret.ID)

		parts, err := parse(ciphertext)
		require.NoError(t, err)
		again, err := secret.Encrypt(plaintext, string(parts.salt))
		require.NoError(t, err)
		assert.Equal(t, string(ciphertext), string(again), "the same salt gives the same bytes")
	}
}

func TestRefusals(t *testing.T) {
	good := string(readFile(t, "testdata/real-1.2.vault"))
	keyring := &Keyring{Secrets: []Secret{tulip}}
	for text, want := range map[string]string{
		"plain":            "not vault encrypted",
		"$ANSIBLE_VAULT":   "lacks the version",
		good[:len(good)-4]: "damaged",
		strings.Replace(good, "AES256", "AES", 1): "not supported",
	} {
		_, err := keyring.Decrypt([]byte(text))
		require.ErrorContains(t, err, want)
	}
	keyring.MatchID = true
	_, err := keyring.Decrypt([]byte(good))
	require.ErrorContains(t, err, "Decryption failed")
	_, err = (&Keyring{}).Decrypt([]byte(good))
	require.ErrorContains(t, err, "no vault secrets")
	_, err = tulip.Encrypt([]byte(good), "")
	require.ErrorContains(t, err, "already encrypted")
}

func TestAnyBytesComeBackAndNoAlterationDoes(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.checks", "20"))
	rapid.Check(t, func(t *rapid.T) {
		plaintext := rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "plaintext")
		ciphertext, err := tulip.Encrypt(plaintext, "")
		require.NoError(t, err)
		parts, err := parse(ciphertext)
		require.NoError(t, err)
		altered := rapid.Bool().Draw(t, "altered")
		if altered {
			parts.data[rapid.IntRange(0, len(parts.data)-1).Draw(t, "at")] ^= 1
		}
		opened, ok := parts.open(tulip.Password, deriveKeys)
		require.Equal(t, !altered, ok)
		require.True(t, altered || string(opened) == string(plaintext))
	})
}

func TestGather(t *testing.T) {
	t.Chdir(t.TempDir())
	sealed, err := tulip.Encrypt([]byte("inner\n"), "")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile("file", []byte("  tulip field \n"), 0o600))
	require.NoError(t, os.WriteFile("sealed", sealed, 0o600))
	require.NoError(t, os.WriteFile("keys-client.sh", []byte("#!/bin/sh\necho \" $2\""), 0o700))
	var warnings []string
	keyring, err := Gather(t.Context(), config.Default(), Sources{IDs: []string{"file", "a@absent", "b@sealed", "c@keys-client.sh"}},
		func(text string) { warnings = append(warnings, text) })
	require.NoError(t, err)
	assert.Equal(t, []Secret{tulip, {"b", []byte("inner")}, {"c", []byte(" c")}}, keyring.Secrets)
	assert.Len(t, warnings, 1)
	_, err = keyring.ForEncrypting("")
	require.ErrorContains(t, err, "default,b,c")

	_, err = Gather(t.Context(), config.Default(), Sources{PasswordFiles: []string{"absent"}}, nil)
	require.ErrorContains(t, err, "was not found")
}

func TestConcealOverwritesThePlaintext(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("secret", []byte("plain"), 0o644))
	require.NoError(t, os.Symlink("secret", "link"))
	old, err := os.Open("secret")
	require.NoError(t, err)
	defer func() { _ = old.Close() }()

	require.NoError(t, Conceal("link", []byte("sealed")))
	assert.Equal(t, "sealed", string(readFile(t, "secret")))
	left := make([]byte, 5)
	_, err = old.Read(left)
	require.NoError(t, err)
	assert.Equal(t, make([]byte, 5), left)
}

func TestEditLeavesNoCopy(t *testing.T) {
	t.Chdir(t.TempDir())
	edited, changed, err := Edit(`sh -c 'echo more >>"$0"; cp "$0" "$0~"; printf %s "$0" >where'`, "a/vars.yml", []byte("text\n"))
	require.NoError(t, err)
	assert.True(t, changed)
	assert.Equal(t, "text\nmore\n", string(edited))
	where := string(readFile(t, "where"))
	assert.Equal(t, "vars.yml", filepath.Base(where))
	assert.NoDirExists(t, filepath.Dir(where))

	_, _, err = Edit("false", "vars.yml", nil)
	require.ErrorContains(t, err, "nothing was saved")
}
