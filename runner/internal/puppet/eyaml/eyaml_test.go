package eyaml

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smallstep/pkcs7"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// A pair is a folder in which the real eyaml has made keys.
type pair struct {
	dir             string
	private, public []byte
	keys            *Keys
}

func createKeys(t *testing.T) *pair {
	if _, err := exec.LookPath("eyaml"); err != nil {
		t.Skip("eyaml is not installed")
	}
	p := &pair{dir: t.TempDir()}
	p.eyaml(t, "createkeys")
	var err error
	p.private, err = os.ReadFile(filepath.Join(p.dir, "keys/private_key.pkcs7.pem"))
	require.NoError(t, err)
	p.public, err = os.ReadFile(filepath.Join(p.dir, "keys/public_key.pkcs7.pem"))
	require.NoError(t, err)
	p.keys, err = LoadKeys(p.private, p.public)
	require.NoError(t, err)
	return p
}

func (p *pair) eyaml(t *testing.T, args ...string) string {
	command := exec.Command("eyaml", args...)
	command.Dir = p.dir
	out, err := command.Output()
	require.NoError(t, err)
	return string(out)
}

func TestDecryptsWhatEyamlWrote(t *testing.T) {
	p := createKeys(t)
	for _, plain := range []string{"hunter2", "two\nlines\n", "\x00\xff\xfe binary", strings.Repeat("é", 3000)} {
		require.NoError(t, os.WriteFile(filepath.Join(p.dir, "plain"), []byte(plain), 0o600))
		found := Find(p.eyaml(t, "encrypt", "--file", "plain", "--output", "examples"))
		require.Len(t, found, 2, "the string and the block")
		found = append(found, strings.Replace(found[0], "PKCS7,", "", 1))
		for _, written := range found {
			require.Equal(t, []string{written}, Find("before "+written+" after"))
			got, err := p.keys.Decrypt(Unfold(written))
			require.NoError(t, err)
			assert.Equal(t, plain, got)
		}
	}
}

func TestASessionKeyOfTheWrongLengthIsAnotherKeys(t *testing.T) {
	private := createKeys(t).keys.private
	for length, refused := range map[int]bool{32: false, 31: true} {
		sealed, err := rsa.EncryptPKCS1v15(rand.Reader, &private.PublicKey, make([]byte, length)) //nolint:staticcheck // eyaml writes this padding
		require.NoError(t, err)
		key := &strictKey{PrivateKey: private}
		_, err = key.Decrypt(rand.Reader, sealed, &rsa.PKCS1v15DecryptOptions{SessionKeyLen: 32}) //nolint:staticcheck // eyaml writes this padding
		require.NoError(t, err)
		assert.Equal(t, refused, key.refused, length)
	}
}

func TestAnotherKeyNeverGivesNoise(t *testing.T) {
	ours, theirs := createKeys(t), createKeys(t)
	block, _ := pem.Decode(theirs.public)
	certificate, err := x509.ParseCertificate(block.Bytes)
	require.NoError(t, err)
	// By chance, one in 256 would have valid padding.
	for range 1000 {
		der, err := pkcs7.Encrypt([]byte("hunter2"), []*x509.Certificate{certificate})
		require.NoError(t, err)
		_, err = ours.keys.Decrypt(Value("ENC[PKCS7," + base64.StdEncoding.EncodeToString(der) + "]"))
		require.ErrorIs(t, err, ErrWrongKey)
	}

	_, err = LoadKeys(ours.private, theirs.public)
	assert.ErrorContains(t, err, "not a pair")
}

func TestKeyFiles(t *testing.T) {
	p := createKeys(t)
	_, err := LoadKeys(p.public, p.private)
	assert.ErrorContains(t, err, "private key cannot be used: it holds a CERTIFICATE")
	_, err = LoadKeys(p.private, []byte("text"))
	assert.ErrorContains(t, err, "public key cannot be used: it is not a PEM file")
	_, err = LoadKeys(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY"}), p.public)
	assert.ErrorContains(t, err, "passphrase")

	fromWindows := func(data []byte) []byte { return []byte("\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n")) }
	_, err = LoadKeys(fromWindows(p.private), fromWindows(p.public))
	assert.NoError(t, err)
}

func TestBadValues(t *testing.T) {
	p := createKeys(t)
	good := strings.TrimSpace(p.eyaml(t, "encrypt", "--string", "x", "--output", "string"))
	for text, want := range map[string]error{
		"ENC[PKCS7,bm90IHJlYWw=]": ErrDamaged,
		"ENC[PKCS7,not-base64]":   ErrDamaged,
		good[:len(good)-1]:        ErrDamaged,
		good[:200] + "]":          ErrDamaged,
		"ENC[GPG,hQEMA0]":         ErrScheme,
	} {
		require.Equal(t, []string{text}, Find(text))
		_, err := p.keys.Decrypt(Unfold(text))
		assert.ErrorIs(t, err, want, text)
	}
	_, err := (*Keys)(nil).Decrypt(Value(good))
	assert.ErrorIs(t, err, ErrNoKeys)
	assert.Empty(t, Find("ENC[...] ENC[PKCS7,...] ENC[word] ENC[AES256_GCM,data:AA==,type:str]"))

	rapid.Check(t, func(t *rapid.T) {
		cut := rapid.IntRange(len("ENC[PKCS7,"), len(good)-8).Draw(t, "cut")
		_, err := p.keys.Decrypt(Value(good[:cut] + good[cut+4:]))
		require.Error(t, err)
	})
}
