package network

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // OpenSSH's format
	"encoding/base64"
	"slices"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
)

// hostKey is a line of known_hosts. A comment, or a line that is not understood, has only its text.
type hostKey struct{ text, marker, hosts, kind, key string }

const hashedPrefix = "|1|"

func parseHostKeys(text string) []hostKey {
	var keys []hostKey
	for line := range strings.Lines(text) {
		keys = append(keys, parseHostKey(line))
	}
	return keys
}

func parseHostKey(line string) hostKey {
	key, words := hostKey{text: line}, strings.Fields(line)
	if len(words) > 0 && words[0][0] == '@' {
		key.marker, words = words[0], words[1:]
	}
	if len(words) >= 3 && words[0][0] != '#' {
		key.hosts, key.kind, key.key = words[0], words[1], words[2]
	}
	return key
}

func hashHost(salt []byte, host string) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(host))
	return hashedPrefix + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// covers reports whether the line applies to a host, as ssh reads it.
func (k hostKey) covers(host string) (covered bool) {
	if hashed, ok := strings.CutPrefix(k.hosts, hashedPrefix); ok {
		encoded, _, _ := strings.Cut(hashed, "|")
		salt, err := base64.StdEncoding.DecodeString(encoded)
		return err == nil && hashHost(salt, host) == k.hosts
	}
	// Brackets are part of a name here, as in [host]:22.
	for pattern := range strings.SplitSeq(strings.ReplaceAll(strings.ToLower(k.hosts), "[", "[[]"), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if pattern != "" && pyre.Fnmatch(pattern, host) {
			covered = true
			if negated {
				return false
			}
		}
	}
	return covered
}

// withHosts returns the line with other names, and all else as it was written.
func (k hostKey) withHosts(hosts string) hostKey {
	start := strings.Index(k.text, k.marker) + len(k.marker)
	return parseHostKey(k.text[:start] + strings.Replace(k.text[start:], k.hosts, hosts, 1))
}

// hashed hides the host's name. A steady salt lets two previews agree.
func (k hostKey) hashed(host string, steady bool) hostKey {
	salt := make([]byte, sha1.Size)
	if !steady {
		_, _ = rand.Read(salt)
	}
	return k.withHosts(hashHost(salt, host))
}

func (k hostKey) names() []string { return strings.Split(strings.ToLower(k.hosts), ",") }

// gives reports whether the line has all that another has, and perhaps more names.
func (k hostKey) gives(other hostKey, host string) bool {
	if k.marker != other.marker || k.kind != other.kind || k.key != other.key {
		return false
	}
	if strings.HasPrefix(k.hosts, hashedPrefix) && strings.HasPrefix(other.hosts, hashedPrefix) {
		return k.hosts == other.hosts || k.covers(host) && other.covers(host)
	}
	return !slices.ContainsFunc(other.names(), func(name string) bool { return !slices.Contains(k.names(), name) })
}

// without returns the line for its other names, if it has any. A pattern is not one host's, and stays.
func (k hostKey) without(gone []string) (rest hostKey, isLeft bool) {
	if strings.HasPrefix(k.hosts, hashedPrefix) {
		return k, false
	}
	names := slices.DeleteFunc(strings.Split(k.hosts, ","), func(name string) bool { return slices.Contains(gone, strings.ToLower(name)) })
	return k.withHosts(strings.Join(names, ",")), len(names) > 0
}
