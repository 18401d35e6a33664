package mirror

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hoist/runner/internal/base/gitattributes"
	"hoist/runner/internal/puppet/filestore"
)

// applyAttributes has git write dir again if a .gitattributes may make a checkout differ from what is stored.
func (m *Mirror) applyAttributes(ctx context.Context, store objects, entries []object.TreeEntry, commit, dir string) ([]string, error) {
	rule, err := firstConversion(store, entries)
	if rule == "" || err != nil {
		return nil, err
	}
	if m.set.git == nil {
		return nil, fmt.Errorf("%s, which needs git installed", rule)
	}
	scratch, err := os.MkdirTemp(m.set.scratch, "index-")
	if err != nil {
		return nil, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	if err := filestore.Mkdir(dir); err != nil {
		return nil, err
	}
	// The bridge's own taste in line ends must not reach the hosts.
	settings := []string{"--git-dir=" + m.Dir, "--work-tree=" + dir, "-c", "core.autocrlf=false", "-c", "core.eol=lf",
		"-c", "core.attributesFile=" + os.DevNull, "-c", "core.sparseCheckout=false", "-c", "submodule.recurse=false"}
	git := func(stdin string, args ...string) ([]byte, error) {
		return m.set.git.run(ctx, withPassword(m.remote, command{
			args: slices.Concat(settings, args), dir: dir, stdin: strings.NewReader(stdin),
			env: []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")},
		}))
	}
	if _, err := git("", "read-tree", "--reset", "-u", commit); err != nil {
		return nil, err
	}
	warnings, err := checkFilters(git, entries)
	if err != nil {
		return nil, err
	}
	return warnings, m.set.files.Adopt(dir)
}

// firstConversion describes the first attribute that changes files on their way out of git.
func firstConversion(store objects, entries []object.TreeEntry) (string, error) {
	for _, entry := range entries {
		if !isFileNamed(entry, gitattributes.Name) {
			continue
		}
		content, err := store.text(entry.Name, entry.Hash)
		if err != nil {
			return "", err
		}
		if rule := gitattributes.FirstConversion(entry.Name, content); rule != "" {
			return rule, nil
		}
	}
	return "", nil
}

// checkFilters finds the filters that git has passed over in silence, because they are not set up.
func checkFilters(git func(stdin string, args ...string) ([]byte, error), entries []object.TreeEntry) (warnings []string, err error) {
	var names strings.Builder
	for _, entry := range entries {
		if entry.Mode.IsFile() && entry.Mode != filemode.Symlink {
			names.WriteString(entry.Name + "\x00")
		}
	}
	output, err := git(names.String(), "check-attr", "--cached", "--stdin", "-z", "filter")
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{"unspecified": true, "unset": true, "set": true}
	fields := strings.Split(string(output), "\x00")
	for answer := range slices.Chunk(fields[:len(fields)-1], 3) {
		name, filter := answer[0], answer[len(answer)-1]
		if seen[filter] {
			continue
		}
		seen[filter] = true
		configured := slices.ContainsFunc([]string{"smudge", "process"}, func(key string) bool {
			_, err := git("", "config", "--get", "filter."+filter+"."+key)
			return err == nil
		})
		switch {
		case configured:
		case filter == "lfs":
			return nil, fmt.Errorf("%s is kept in Git LFS, which is not set up here: install git-lfs, and run git lfs install", name)
		default:
			warnings = append(warnings, fmt.Sprintf("git has no filter %q here, so files such as %s stay as they are stored", filter, name))
		}
	}
	return warnings, nil
}
