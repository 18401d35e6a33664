package hiera

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smallstep/pkcs7"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/puppet/eyaml"
)

// files are contents by name. "-> TARGET" makes a link.
type files map[string]string

func (f files) write(t testing.TB) string {
	dir := t.TempDir()
	for name, content := range f {
		full := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(full), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			require.NoError(t, os.Symlink(target, full))
		} else {
			require.NoError(t, os.WriteFile(full, []byte(content), 0o644))
		}
	}
	return dir
}

func levels(each ...string) string {
	text := "version: 5\nhierarchy:\n"
	for i, l := range each {
		text += "  - {name: level" + string(rune('a'+i)) + ", " + l + "}\n"
	}
	return text
}

// A vault of these tests is a header and the plain text.
const vaultHeader = "$ANSIBLE_VAULT;1.1;AES256\n"

func openVault(text []byte) ([]byte, error) { return bytes.TrimPrefix(text, []byte(vaultHeader)), nil }

func bridgeOf(dir, config string, groups ...string) Bridge {
	read := func(path string) ([]byte, error) {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return openVault(content)
	}
	return Bridge{Dir: dir, Config: config, Host: "web1", Groups: groups, Read: read, Decrypt: openVault}
}

// A host is what arrives on one.
type host struct {
	plan    *Plan
	files   files
	secrets []string
	err     error
}

// deliver answers only what the plan asks, as a host does.
func deliver(t *testing.T, code files, bridge Bridge, keys *eyaml.Keys, facts map[string]string) *host {
	dir := code.write(t)
	repo, err := OpenRepo(dir, "production")
	require.NoError(t, err)
	h := &host{files: files{}}
	h.plan, err = NewPlan(repo, bridge, keys, func(plain string) { h.secrets = append(h.secrets, plain) })
	require.NoError(t, err)
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if entry.Type().IsRegular() && !h.plan.Private(name) {
			h.files["code/production/"+name] = code[name]
		}
		return err
	}))
	given := map[string]string{}
	for _, question := range h.plan.Questions() {
		if answer, known := facts[question]; known {
			given[question] = answer
		}
	}
	var own []File
	own, h.err = h.plan.Files(given)
	for _, file := range own {
		h.files[file.Name] = string(file.Content)
	}
	return h
}

// under returns the names in a folder of the release.
func (h *host) under(folder string) []string {
	names := []string{}
	for name := range h.files {
		if rest, inside := strings.CutPrefix(name, folder+"/"); inside {
			names = append(names, rest)
		}
	}
	return names
}

func web1() map[string]string {
	return map[string]string{
		"trusted.certname": "web1.example.org", "trusted.hostname": "web1", "clientcert": "web1.example.org",
		"facts.networking.fqdn": "web1.lan", "facts.networking.hostname": "web1",
		"facts.os.family": "Debian", "facts.site": "ams", "facts.roles": `["web","db/primary"]`,
		"facts.disks": `[{"kind":"ssd"}]`,
	}
}

func newKeys(t testing.TB) (keys *eyaml.Keys, encrypt func(plain string) string) {
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	blank := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(rand.Reader, blank, blank, &private.PublicKey, private)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	keys, err = eyaml.LoadKeys(
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	require.NoError(t, err)
	return keys, func(plain string) string {
		sealed, err := pkcs7.Encrypt([]byte(plain), []*x509.Certificate{certificate})
		require.NoError(t, err)
		return "ENC[PKCS7," + base64.StdEncoding.EncodeToString(sealed) + "]"
	}
}
