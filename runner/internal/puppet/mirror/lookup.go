package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const maxLinks = 40

// Has reports whether a commit has something at each of the paths. It follows no link.
func (m *Mirror) Has(ctx context.Context, commit string, paths []string) (found map[string]bool, err error) {
	err = m.read(ctx, func(store objects) error {
		found = map[string]bool{}
		for _, name := range paths {
			_, rest, err := store.descend(commit, name)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			found[name] = err == nil && rest == ""
		}
		return nil
	})
	return found, err
}

// ReadFile returns a small file of a commit, through links that stay inside the repository. Its error may be fs.ErrNotExist.
func (m *Mirror) ReadFile(ctx context.Context, commit, name string) (content string, err error) {
	err = m.read(ctx, func(store objects) error {
		current := name
		for range maxLinks {
			entry, rest, err := store.descend(commit, current)
			switch {
			case errors.Is(err, fs.ErrNotExist) && current != name:
				return fmt.Errorf("%s is a link to %s, which the repository lacks", name, current)
			case err != nil:
				return err
			case !entry.Mode.IsFile():
				return fmt.Errorf("%s is not a file", name)
			}
			content, err = store.text(name, entry.Hash)
			if err != nil || entry.Mode != filemode.Symlink {
				return err
			}
			current = path.Join(path.Dir(entry.Name), content, rest)
			if path.IsAbs(content) || !filepath.IsLocal(current) {
				return fmt.Errorf("%s is a link that leaves the repository", name)
			}
		}
		return fmt.Errorf("%s is a loop of links", name)
	})
	return content, err
}

// descend returns the entry at a path, or the first link on the way with the rest of the path. The entry's Name is its whole path.
func (o objects) descend(commit, name string) (entry object.TreeEntry, rest string, err error) {
	tree, err := o.rootOf(commit)
	for folder := ""; err == nil; folder = entry.Name {
		var first string
		first, name, _ = strings.Cut(name, "/")
		at := slices.IndexFunc(tree.Entries, func(e object.TreeEntry) bool { return e.Name == first })
		if at < 0 {
			return entry, "", fs.ErrNotExist
		}
		entry = tree.Entries[at]
		entry.Name = path.Join(folder, first)
		if name == "" || entry.Mode == filemode.Symlink {
			return entry, name, nil
		}
		if entry.Mode != filemode.Dir {
			return entry, "", fs.ErrNotExist
		}
		tree, err = o.tree(entry.Hash)
	}
	return entry, "", err
}
