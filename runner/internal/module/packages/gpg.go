package packages

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// pgpKey is a key or subkey, as gpg lists it.
type pgpKey struct {
	id, fingerprint  string
	primary, expired bool
}

// is reports whether a short id, long id or fingerprint names the key.
func (k pgpKey) is(id string) bool {
	return strings.HasSuffix(k.id, id) || k.fingerprint == id || k.fingerprint == "" && strings.HasSuffix(id, k.id)
}

func isArmored(key string) bool { return strings.Contains(key, "-----BEGIN PGP PUBLIC KEY BLOCK-----") }

// looksLikeKey tells a key from an error page without gpg, which a host may lack. A binary one starts with the tag of a
// public key, or is a keybox.
func looksLikeKey(data string) bool {
	if isArmored(data) {
		return strings.Contains(data, "-----END PGP PUBLIC KEY BLOCK-----")
	}
	return data != "" && (data[0]&0xFC == 0x98 || data[0] == 0xC6 || strings.Index(data, "KBXf") == 8)
}

// normalKeyID returns an id or fingerprint as gpg prints it, and whether the text is one.
func normalKeyID(text string) (string, bool) {
	id := strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(text), "")), "0X")
	return id, (len(id) == 8 || len(id) >= 16) && strings.Trim(id, "0123456789ABCDEF") == ""
}

// parseKeyList reads the output of gpg --with-colons.
func parseKeyList(text string) (keys []pgpKey) {
	for _, line := range machine.Lines(text) {
		fields := strings.Split(line, ":")
		switch {
		case len(fields) > 4 && (fields[0] == "pub" || fields[0] == "sub"):
			keys = append(keys, pgpKey{id: fields[4], primary: fields[0] == "pub", expired: fields[1] == "e"})
		case len(fields) > 9 && fields[0] == "fpr" && keys != nil:
			keys[len(keys)-1].fingerprint = fields[9]
		}
	}
	return keys
}

// inspectKeys lists the keys in data, of which there must be one at least.
func inspectKeys(h *machine.Host, data string) ([]pgpKey, error) {
	// gpg would otherwise make a home in root's.
	home, err := h.FS.MkdirTemp("", "hoist-gpg-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = h.FS.RemoveAll(home) }()
	program := h.FirstOf("gpg", "gpg2")
	if program == "" {
		return nil, errors.New("reading a key needs gpg, which is not installed")
	}
	// In a preview the home is not real, so gpg must do without the files that it would make there.
	argv := machine.Argv{program, "--homedir", home}.
		If(h.Previewing(), "--no-options", "--no-default-keyring", "--keyring", "/dev/null", "--trust-model", "always", "--lock-never").
		With("--no-tty", "--batch", "--with-colons", "--fixed-list-mode", "--with-fingerprint", "--with-fingerprint", "-")
	out, err := h.Exec(host.Command{Argv: argv, Stdin: strings.NewReader(data)}.Asking())
	keys := parseKeyList(out.Stdout)
	if err == nil && !slices.ContainsFunc(keys, func(k pgpKey) bool { return k.primary }) {
		err = fmt.Errorf("Unable to extract key: the data is not a public key: %s", strings.TrimSpace(out.Stderr))
		h.Varies("msg")
		if looksLikeKey(data) {
			h.Assume("has a key that gpg cannot read without a home")
		}
	}
	return keys, err
}
