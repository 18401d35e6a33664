package network

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // OpenSSH's format
	"encoding/base64"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/pyre"
)

type knownHostsParams struct {
	Name  string  `arg:"name,required" alias:"host" doc:"The host, or [host]:port. The key must be for it."`
	Key   *string `arg:"key" doc:"One or more lines as known_hosts has them. With state absent and no key, all the host's keys go."`
	Path  string  `arg:"path,path" default:"~/.ssh/known_hosts" doc:"The file."`
	Hash  bool    `arg:"hash_host" doc:"Store the host's name hashed."`
	State string  `arg:"state" default:"present" choices:"absent,present" doc:"Whether the key is in the file."`
}

type knownHostsResult struct {
	Changed bool        `out:"changed"`
	Diff    module.Diff `out:"diff"`
	Name    string      `out:"name"`
	Key     *string     `out:"key"`
	Path    string      `out:"path"`
	Hash    bool        `out:"hash_host"`
	State   string      `out:"state"`
	*fsutil.Info
}

// hostKey is a line of known_hosts. A comment, or a line that is not understood, has only its text.
type hostKey struct{ text, marker, hosts, kind, key string }

const hashedPrefix = "|1|"

func init() {
	module.Define(modspec.Spec{Name: "known_hosts", Summary: "Adds or removes a host's SSH key in a known_hosts file.", Notes: "It needs no ssh-keygen."}, knownHosts)
}

func knownHosts(c *module.Call, p *knownHostsParams) (*knownHostsResult, error) {
	host := strings.ToLower(p.Name)
	keys, err := p.keys(host)
	if err != nil {
		return nil, err
	}
	r := &knownHostsResult{Name: p.Name, Key: p.Key, Path: p.Path, Hash: p.Hash, State: p.State}
	err = fsutil.Edit(c, p.Path, func(f *fsutil.File) error {
		after := p.edit(f.Text, host, keys)
		r.Diff = module.Diff{Before: f.Text, After: after, BeforeHeader: p.Path, AfterHeader: p.Path}
		if !f.Exists {
			r.Diff.BeforeHeader = "/dev/null"
		}
		if after == f.Text {
			return nil
		}
		err := p.write(c, f, after)
		r.Changed = err == nil
		return err
	})
	r.Info = fsutil.Describe(c, p.Path)
	return r, err
}

func (p *knownHostsParams) edit(before, host string, keys []hostKey) string {
	lines := parseHostKeys(before)
	if p.State == "present" {
		lines = addKeys(lines, host, keys)
	} else {
		lines = removeKeys(lines, host, keys)
	}
	var after strings.Builder
	for i, line := range lines {
		if after.WriteString(line.text); i < len(lines)-1 && !strings.HasSuffix(line.text, "\n") {
			after.WriteByte('\n')
		}
	}
	return after.String()
}

func (p *knownHostsParams) write(c *module.Call, f *fsutil.File, text string) error {
	if folder := filepath.Dir(p.Path); filepath.Base(folder) == ".ssh" {
		if _, err := fsutil.MakeDirs(c, folder, &fsutil.Attrs{Mode: "0700"}); err != nil {
			return err
		}
	}
	_, err := f.Write(text, fsutil.WriteOptions{})
	return err
}

func (p *knownHostsParams) keys(host string) ([]hostKey, error) {
	if p.Key == nil || strings.TrimSpace(*p.Key) == "" {
		if p.State == "present" {
			return nil, errors.New("No key specified when adding a host")
		}
		return nil, nil
	}
	if strings.Contains(host, ",") {
		return nil, errors.New("Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.")
	}
	var keys []hostKey
	for _, key := range parseHostKeys(strings.TrimSpace(*p.Key) + "\n") {
		if text := strings.TrimSpace(key.text); text == "" || text[0] == '#' {
			continue
		}
		if _, err := base64.StdEncoding.DecodeString(key.key); err != nil || key.key == "" {
			return nil, fmt.Errorf("the key is not a valid line of known_hosts (HOST TYPE KEY): %s", strings.TrimSpace(key.text))
		}
		if p.Hash {
			salt := make([]byte, sha1.Size)
			_, _ = rand.Read(salt)
			key = parseHostKey(strings.Replace(key.text, key.hosts, hashHost(salt, host), 1))
		}
		keys = append(keys, key)
	}
	if !slices.ContainsFunc(keys, func(key hostKey) bool { return key.covers(host) }) {
		return nil, errors.New("Host parameter does not match hashed host field in supplied key")
	}
	return keys, nil
}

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
			if covered = true; negated {
				return false
			}
		}
	}
	return covered
}

// same ignores comments, and the salt of a name that both lines hash.
func (k hostKey) same(other hostKey, host string) bool {
	bothHashed := strings.HasPrefix(k.hosts, hashedPrefix) && strings.HasPrefix(other.hosts, hashedPrefix) && k.covers(host) && other.covers(host)
	return k.marker == other.marker && k.kind == other.kind && k.key == other.key && (bothHashed || k.hosts == other.hosts)
}

// addKeys appends each key that is missing, in place of the host's earlier key of that type.
func addKeys(lines []hostKey, host string, keys []hostKey) []hostKey {
	for _, key := range keys {
		if slices.ContainsFunc(lines, func(line hostKey) bool { return line.same(key, host) }) {
			continue
		}
		replaced := slices.IndexFunc(lines, func(line hostKey) bool {
			wanted := slices.ContainsFunc(keys, func(other hostKey) bool { return line.same(other, host) })
			return line.marker+key.marker == "" && line.kind == key.kind && line.covers(host) && key.covers(host) && !wanted
		})
		if replaced >= 0 {
			lines = slices.Delete(lines, replaced, replaced+1)
		}
		lines = append(lines, key)
	}
	return lines
}

// removeKeys drops the host's keys of the given types, or of all. An authority or a revocation goes only if it is given exactly.
func removeKeys(lines []hostKey, host string, keys []hostKey) []hostKey {
	return slices.DeleteFunc(lines, func(line hostKey) bool {
		plain := line.marker == "" && line.covers(host)
		return plain && keys == nil || slices.ContainsFunc(keys, func(key hostKey) bool {
			return line.same(key, host) || plain && key.marker == "" && line.kind == key.kind
		})
	})
}
