package network

import (
	"encoding/base64"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/textfile"
	"hoist/runner/internal/protocol/modspec"
)

type knownHostsParams struct {
	Name  string  `arg:"name,required" alias:"host" doc:"The host, or [host]:port. The key must be for it."`
	Key   *string `arg:"key" doc:"One or more lines as known_hosts has them. With state absent and no key, all the host's keys go."`
	Path  string  `arg:"path,path" default:"~/.ssh/known_hosts" use:"written" doc:"The file."`
	Hash  bool    `arg:"hash_host" doc:"Store the host's name hashed."`
	State string  `arg:"state" default:"present" choices:"absent,present" doc:"Whether the key is in the file."`
}

type knownHostsResult struct {
	Changed bool      `out:"changed"`
	Diff    host.Diff `out:"diff"`
	Name    string    `out:"name"`
	Key     *string   `out:"key"`
	Path    string    `out:"path"`
	Hash    bool      `out:"hash_host"`
	State   string    `out:"state"`
	*fsutil.Info
}

func init() {
	module.Define(modspec.Spec{
		Name: "known_hosts", Summary: "Adds or removes a host's SSH key in a known_hosts file.", Notes: "It needs no ssh-keygen.",
		Traits: modspec.FilesOnly | modspec.Probed,
	}, knownHosts)
}

func knownHosts(c *host.Call, p *knownHostsParams) (*knownHostsResult, error) {
	name := strings.ToLower(p.Name)
	keys, err := p.keys(c, name)
	if err != nil {
		return nil, err
	}
	r := &knownHostsResult{Name: p.Name, Key: p.Key, Path: p.Path, Hash: p.Hash, State: p.State}
	err = fsutil.Edit(c, p.Path, func(f *fsutil.File) error {
		after := p.edit(f.Text, name, keys)
		r.Diff = host.Diff{Before: f.Text, After: after, BeforeHeader: p.Path, AfterHeader: p.Path}
		if !f.Exists {
			r.Diff.BeforeHeader = "/dev/null"
		}
		if after == f.Text {
			return nil
		}
		if p.Hash && p.State == "present" {
			c.Assume("hashes a name with a random salt")
			c.Varies("diff")
		}
		err := p.write(c, f, after)
		r.Changed = err == nil
		return err
	})
	r.Info = fsutil.Describe(c, p.Path)
	return r, err
}

func (p *knownHostsParams) edit(before, name string, keys []hostKey) string {
	lines, ending := parseHostKeys(before), textfile.Ending(before)
	if p.State == "present" {
		lines = addKeys(lines, name, keys, ending)
	} else {
		lines = removeKeys(lines, name, keys)
	}
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.text
	}
	return textfile.Join(texts, ending)
}

func (p *knownHostsParams) write(c *host.Call, f *fsutil.File, text string) error {
	if folder := pypath.Dir(p.Path); filepath.Base(folder) == ".ssh" {
		if _, err := fsutil.MakeDirs(c, folder, &fsutil.Attrs{Mode: "0700"}); err != nil {
			return err
		}
	}
	_, err := f.Write(text, fsutil.WriteOptions{})
	return err
}

func (p *knownHostsParams) keys(c *host.Call, name string) ([]hostKey, error) {
	if p.Key == nil || strings.TrimSpace(*p.Key) == "" {
		if p.State == "present" {
			return nil, errors.New("No key specified when adding a host")
		}
		return nil, nil
	}
	if strings.Contains(name, ",") {
		return nil, errors.New("Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.")
	}
	var keys []hostKey
	for _, key := range parseHostKeys(strings.TrimSpace(strings.TrimPrefix(*p.Key, textfile.BOM))) {
		if text := strings.TrimSpace(key.text); text == "" || text[0] == '#' {
			continue
		}
		if _, err := base64.StdEncoding.DecodeString(key.key); err != nil || key.key == "" {
			return nil, fmt.Errorf("the key is not a valid line of known_hosts (HOST TYPE KEY): %s", strings.TrimSpace(key.text))
		}
		keys = append(keys, key)
	}
	isForHost := func(key hostKey) bool { return key.covers(name) }
	if p.Hash {
		namesHost := slices.ContainsFunc(keys, isForHost)
		for i, key := range keys {
			if namesHost && !isForHost(key) {
				return nil, fmt.Errorf("hash_host would give %s the key of %s: give each host a task of its own", name, key.hosts)
			}
			keys[i] = key.hashed(name, c.Previewing())
		}
	}
	if !slices.ContainsFunc(keys, isForHost) {
		return nil, errors.New("Host parameter does not match hashed host field in supplied key")
	}
	return keys, nil
}

// addKeys appends each key that is missing. ssh accepts any key that is listed, so the host loses its others of that type.
// Those below the right key stay, as in Ansible: several servers may share a name.
func addKeys(lines []hostKey, name string, keys []hostKey, ending string) (edited []hostKey) {
	isSettled := map[string]bool{}
	for _, line := range lines {
		replacing := slices.IndexFunc(keys, func(key hostKey) bool {
			return line.marker+key.marker == "" && line.kind == key.kind && line.covers(name) && key.covers(name)
		})
		isLeft := true
		switch {
		case replacing < 0 || isSettled[line.kind]:
		case slices.ContainsFunc(keys, func(key hostKey) bool { return line.gives(key, name) }):
			isSettled[line.kind] = true
		default:
			line, isLeft = line.without(append(keys[replacing].names(), name))
		}
		if isLeft {
			edited = append(edited, line)
		}
	}
	for _, key := range keys {
		if !slices.ContainsFunc(edited, func(line hostKey) bool { return line.gives(key, name) }) {
			key.text = textfile.Bare(key.text) + ending
			edited = append(edited, key)
		}
	}
	return edited
}

// removeKeys drops whole lines, as ssh-keygen -R does: those with the given keys, or else all of the host's.
// An authority or a revocation goes only if it is given.
func removeKeys(lines []hostKey, name string, keys []hostKey) []hostKey {
	return slices.DeleteFunc(lines, func(line hostKey) bool {
		plain := line.marker == "" && line.covers(name)
		return plain && keys == nil || slices.ContainsFunc(keys, func(key hostKey) bool {
			return line.gives(key, name) || plain && key.marker == "" && line.kind == key.kind && line.key == key.key
		})
	})
}
