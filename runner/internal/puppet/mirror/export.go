package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hoist/runner/internal/puppet/filestore"
)

// maxEntries bounds a commit's files and folders, since a few trees that name each other can stand for billions.
const maxEntries = 500_000

const maxPath = 4096

// Exported is what a caller has left to do or to say.
type Exported struct {
	// Submodules are empty folders so far.
	Submodules []Submodule
	Warnings   []string
}

// Export writes a commit's files to dir, which does not exist, as a checkout would.
func (m *Mirror) Export(ctx context.Context, commit, dir string) (result Exported, err error) {
	err = m.read(ctx, func(store objects) error {
		root, err := store.rootOf(commit)
		if err != nil {
			return err
		}
		var entries []object.TreeEntry
		if err := store.walk(root, "", &entries); err != nil {
			return err
		}
		if err := m.write(ctx, store, entries, dir); err != nil {
			return err
		}
		result.Submodules, err = m.submodules(store, entries)
		if err != nil {
			return err
		}
		result.Warnings, err = m.applyAttributes(ctx, store, entries, commit, dir)
		return err
	})
	return result, err
}

// walk lists a tree, each folder before what it holds. An entry's Name is its whole path.
func (o objects) walk(tree *object.Tree, folder string, entries *[]object.TreeEntry) error {
	for _, entry := range tree.Entries {
		name := entry.Name
		if name == "" || name == "." || name == ".." || strings.Contains(name, "/") || strings.EqualFold(name, ".git") {
			return fmt.Errorf("the commit has the path %q, which would land outside the module's own files", folder+name)
		}
		if len(*entries) == maxEntries || len(folder)+len(name) > maxPath {
			return fmt.Errorf("the commit has more than %d files, or a path of more than %d bytes", maxEntries, maxPath)
		}
		entry.Name = folder + name
		*entries = append(*entries, entry)
		if entry.Mode != filemode.Dir {
			continue
		}
		subtree, err := o.tree(entry.Hash)
		if err != nil {
			return err
		}
		if err := o.walk(subtree, entry.Name+"/", entries); err != nil {
			return err
		}
	}
	return nil
}

// write only ever creates, so a name that a tree has twice cannot lead a file through a link.
func (m *Mirror) write(ctx context.Context, store objects, entries []object.TreeEntry, dir string) error {
	// A damaged mirror may have left a part.
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := filestore.Mkdir(dir); err != nil {
		return err
	}
	for _, entry := range entries {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := m.writeEntry(store, entry, filepath.Join(dir, entry.Name))
		if errors.Is(err, os.ErrExist) {
			return fmt.Errorf("the commit has the path %q twice", entry.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Mirror) writeEntry(store objects, entry object.TreeEntry, target string) error {
	mode := filestore.Plain
	switch entry.Mode {
	case filemode.Dir, filemode.Submodule:
		return filestore.Mkdir(target)
	case filemode.Symlink:
		link, err := store.text(entry.Name, entry.Hash)
		if err != nil {
			return err
		}
		return os.Symlink(link, target)
	case filemode.Executable:
		mode = filestore.Executable
	}
	if m.set.files.Link(entry.Hash.String(), mode, target) {
		return nil
	}
	content, err := store.blob(entry.Hash)
	if err != nil {
		return err
	}
	defer content.Close()
	id, err := m.set.files.Write(target, mode, content.size, content)
	if err == nil && id != entry.Hash.String() {
		return unreadable{fmt.Errorf("%s has the wrong content", entry.Name)}
	}
	return err
}

func isFileNamed(entry object.TreeEntry, name string) bool {
	return path.Base(entry.Name) == name && entry.Mode.IsFile() && entry.Mode != filemode.Symlink
}
