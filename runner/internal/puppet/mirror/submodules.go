package mirror

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// A Submodule is another repository's commit, at a path.
type Submodule struct {
	Path, Commit string
	// Repo is empty if .gitmodules does not have the path.
	Repo string
}

// submodules leaves out those that say they are not to be updated.
func (m *Mirror) submodules(store objects, entries []object.TreeEntry) (found []Submodule, err error) {
	var declared map[string]config.Options
	for _, entry := range entries {
		if entry.Mode != filemode.Submodule {
			continue
		}
		if declared == nil {
			declared, err = readGitmodules(store, entries)
			if err != nil {
				return nil, err
			}
		}
		options := declared[entry.Name]
		if options.Get("update") == "none" {
			continue
		}
		found = append(found, Submodule{Path: entry.Name, Commit: entry.Hash.String(), Repo: relativeTo(m.repo, options.Get("url"))})
	}
	return found, nil
}

// OpenSubmodule returns a submodule's mirror. As in git, a repository from elsewhere may not name one on this machine.
func (m *Mirror) OpenSubmodule(submodule Submodule) (*Mirror, error) {
	if isLocal(submodule.Repo) && !isLocal(m.repo) {
		return nil, fmt.Errorf("a remote repository may not have the local path %s as a submodule", submodule.Repo)
	}
	return m.set.Open(submodule.Repo)
}

// readGitmodules returns the settings of each path.
func readGitmodules(store objects, entries []object.TreeEntry) (map[string]config.Options, error) {
	declared := map[string]config.Options{}
	at := slices.IndexFunc(entries, func(entry object.TreeEntry) bool { return entry.Name == ".gitmodules" && entry.Mode.IsFile() })
	if at < 0 {
		return declared, nil
	}
	content, err := store.text(".gitmodules", entries[at].Hash)
	if err != nil {
		return nil, err
	}
	settings := config.New()
	if err := config.NewDecoder(strings.NewReader(strings.TrimPrefix(content, "\ufeff"))).Decode(settings); err != nil {
		return nil, fmt.Errorf(".gitmodules cannot be read: %w", err)
	}
	for _, section := range settings.Section("submodule").Subsections {
		declared[path.Clean(section.Option("path"))] = section.Options
	}
	return declared, nil
}
