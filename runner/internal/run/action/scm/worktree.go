package scm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hoist/runner/internal/module/scm"
)

func (l *library) Checkout(commit, branch string, overwrite bool) error {
	return l.change(func(repository *gogit.Repository) error {
		hash := plumbing.NewHash(commit)
		differing, err := l.compare(repository, hash)
		if err != nil {
			return err
		}
		if err := l.checkFeasible(repository, differing, overwrite); err != nil {
			return err
		}
		// Removals come first, so that a file can become a folder.
		if err := l.remove(differing.gone); err != nil {
			return err
		}
		for _, name := range differing.wanted {
			if err := l.write(repository, differing.files[name]); err != nil {
				return err
			}
		}
		if err := l.writeIndex(differing.files); err != nil {
			return err
		}
		return l.moveHead(repository, hash, branch)
	})
}

// checkFeasible finds, before any file changes, what would stop a checkout halfway.
func (l *library) checkFeasible(repository *gogit.Repository, differing *comparison, overwrite bool) error {
	list, has := differing.files[".gitmodules"]
	if has && l.Recursive && list.Hash != plumbing.ComputeHash(plumbing.BlobObject, nil) {
		return needsGit("the commit has submodules")
	}
	for _, name := range differing.wanted {
		file := differing.files[name]
		if file.Mode != filemode.Submodule && repository.Storer.HasEncodedObject(file.Hash) != nil {
			return fmt.Errorf("the repository lacks the content of %s", name)
		}
		if overwrite || file.Mode == filemode.Submodule {
			continue
		}
		if obstacle := l.obstacle(name, differing.tracked); obstacle != "" {
			return fmt.Errorf("the untracked file %s would be overwritten: move or remove it", obstacle)
		}
	}
	return l.call.Ctx.Err()
}

// obstacle returns an untracked file that is at a path, in the place of one of its folders, or inside it.
func (l *library) obstacle(name string, tracked map[string]bool) (found string) {
	sofar := ""
	for part := range strings.SplitSeq(name, "/") {
		sofar = path.Join(sofar, part)
		switch info, err := os.Lstat(filepath.Join(l.Dest, sofar)); {
		case err != nil || !info.IsDir() && tracked[sofar]:
			return ""
		case !info.IsDir():
			return sofar
		}
	}
	_ = fs.WalkDir(os.DirFS(l.Dest), name, func(inner string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.IsDir() || tracked[inner]) {
			return nil
		}
		found = inner
		return fs.SkipAll
	})
	return found
}

// remove deletes tracked files, and the folders that this empties.
func (l *library) remove(names []string) error {
	folders := realFolders{root: l.Dest, seen: map[string]bool{}}
	for _, name := range names {
		if !filepath.IsLocal(name) || !folders.leadTo(name) {
			continue
		}
		// A folder in the file's place is the user's, unless it is empty.
		err := os.Remove(filepath.Join(l.Dest, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTEMPTY) {
			return err
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			_ = syscall.Rmdir(filepath.Join(l.Dest, folder))
		}
	}
	return nil
}

// clearFolder makes sure of a real folder, in place of a file or a link.
func (l *library) clearFolder(name string) error {
	if name == "." {
		return nil
	}
	if err := l.clearFolder(path.Dir(name)); err != nil {
		return err
	}
	folder := filepath.Join(l.Dest, name)
	if info, err := os.Lstat(folder); err == nil && info.IsDir() {
		return nil
	}
	if err := os.Remove(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return l.makeFolder(folder)
}

func (l *library) write(repository *gogit.Repository, file object.TreeEntry) error {
	if file.Mode == filemode.Submodule {
		return l.clearFolder(file.Name)
	}
	target := filepath.Join(l.Dest, file.Name)
	if err := l.clearFolder(path.Dir(file.Name)); err != nil {
		return err
	}
	if err := os.RemoveAll(target); err != nil {
		return err
	}
	if file.Mode == filemode.Symlink {
		var link strings.Builder
		if err := copyBlob(&link, repository, file); err != nil {
			return err
		}
		return os.Symlink(link.String(), target)
	}
	full := fs.FileMode(0o666)
	if file.Mode == filemode.Executable {
		full = 0o777
	}
	mask, _ := l.Mask()
	created, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, full&^mask)
	if err != nil {
		return err
	}
	return errors.Join(copyBlob(created, repository, file), created.Close(), l.restrict(target, full))
}

func (l *library) moveHead(repository *gogit.Repository, commit plumbing.Hash, branch string) error {
	if branch == "" {
		return repository.Storer.SetReference(plumbing.NewHashReference(plumbing.HEAD, commit))
	}
	if err := l.writeRef(repository, scm.Heads+branch, commit); err != nil {
		return err
	}
	if _, err := repository.Reference(plumbing.ReferenceName(l.Tracking(branch)), false); err == nil {
		if err := l.follow(repository, branch); err != nil {
			return err
		}
	}
	return repository.Storer.SetReference(plumbing.NewSymbolicReference(plumbing.HEAD, plumbing.NewBranchReferenceName(branch)))
}
