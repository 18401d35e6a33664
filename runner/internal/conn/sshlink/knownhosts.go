package sshlink

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // the format of hashed names
	"encoding/base64"
	"strings"

	"golang.org/x/crypto/ssh"

	"hoist/runner/internal/base/filestamp"
	"hoist/runner/internal/conn/sshconf"
)

// The markers that a line of known_hosts may start with.
const (
	markAuthority = "@cert-authority"
	markRevoked   = "@revoked"
)

// knownKey is one line of known_hosts.
type knownKey struct {
	marker, keyType string
	// blob is the key as it travels.
	blob       string
	patterns   []string
	salt, hash []byte
	file       string
	line       int
}

// knownHosts is one file. Unlike the library's reader it skips a bad line, as OpenSSH does,
// and finds a plain name without a search.
type knownHosts struct {
	byName map[string][]*knownKey
	others []*knownKey
}

func (d *Dialer) knownKeys(files []string, name string) (found []*knownKey) {
	for _, file := range files {
		known, err := d.knownHosts.Get(file, func(text string, _ filestamp.Stamp) *knownHosts { return parseKnownHosts(file, text) })
		if err == nil { // a file that cannot be read vouches for nothing
			found = append(found, known.lookup(name)...)
		}
	}
	return found
}

func parseKnownHosts(file, text string) *knownHosts {
	known := &knownHosts{byName: map[string][]*knownKey{}}
	for i, line := range strings.Split(text, "\n") {
		key, names := parseKnownKey(strings.Fields(line))
		if key == nil {
			continue
		}
		key.file, key.line = file, i+1
		if key.hash != nil || strings.ContainsAny(names, "*?!") {
			known.others = append(known.others, key)
			continue
		}
		for _, name := range key.patterns {
			known.byName[name] = append(known.byName[name], key)
		}
	}
	return known
}

func parseKnownKey(fields []string) (key *knownKey, names string) {
	key = &knownKey{}
	if len(fields) > 0 && (fields[0] == markAuthority || fields[0] == markRevoked) {
		key.marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '#' || fields[0][0] == '@' {
		return nil, ""
	}
	if strings.HasPrefix(fields[1], "rsa-sha2-") { // OpenSSH takes the name of a signature for that of its key
		fields[1] = ssh.KeyAlgoRSA
	}
	blob, err := base64.StdEncoding.DecodeString(fields[2])
	if err != nil || !strings.HasPrefix(string(blob[min(4, len(blob)):]), fields[1]) {
		return nil, ""
	}
	if key.marker == markRevoked {
		if parsed, err := ssh.ParsePublicKey(blob); err == nil {
			blob = plainKey(parsed).Marshal() // a certificate takes its key with it
		}
	}
	names, key.keyType, key.blob = fields[0], fields[1], string(blob)
	if hashed, ok := strings.CutPrefix(names, "|1|"); ok {
		salt, hash, _ := strings.Cut(hashed, "|")
		key.salt, _ = base64.StdEncoding.DecodeString(salt) // a damaged hash matches no name
		key.hash, _ = base64.StdEncoding.DecodeString(hash)
	} else {
		key.patterns = strings.Split(strings.ToLower(names), ",")
	}
	return key, names
}

func (k *knownHosts) lookup(name string) []*knownKey {
	found := append([]*knownKey(nil), k.byName[name]...)
	for _, key := range k.others {
		if key.matches(name) {
			found = append(found, key)
		}
	}
	return found
}

func (k *knownKey) matches(name string) bool {
	if k.hash == nil {
		return sshconf.Match(k.patterns, name)
	}
	mac := hmac.New(sha1.New, k.salt)
	mac.Write([]byte(name))
	return hmac.Equal(mac.Sum(nil), k.hash)
}
