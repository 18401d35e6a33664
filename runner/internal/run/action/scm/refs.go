package scm

import (
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

func (l *library) SetRef(ref, commit string) error {
	return l.change(func(repository *gogit.Repository) error {
		if commit != "" {
			return l.writeRef(repository, ref, plumbing.NewHash(commit))
		}
		if err := repository.Storer.RemoveReference(plumbing.ReferenceName(ref)); err != nil {
			return err
		}
		// go-git leaves the log and the folders, which would be in the way as much as the ref.
		_ = os.Remove(filepath.Join(l.gitDir(), "logs", ref))
		for folder := path.Dir(ref); strings.Count(folder, "/") > 1; folder = path.Dir(folder) {
			_ = syscall.Rmdir(filepath.Join(l.gitDir(), folder))
		}
		return nil
	})
}

func (l *library) writeRef(repository *gogit.Repository, ref string, object plumbing.Hash) error {
	// A ref is a file, and its name may be the remote's choice.
	name := plumbing.ReferenceName(ref)
	if err := name.Validate(); err != nil {
		return fmt.Errorf("cannot store %q: %w", ref, err)
	}
	if old, err := repository.Storer.Reference(name); err == nil && old.Hash() == object {
		return nil
	}
	// git may have left an empty folder of that name.
	_ = syscall.Rmdir(filepath.Join(l.gitDir(), ref))
	return repository.Storer.SetReference(plumbing.NewHashReference(name, object))
}

func (l *library) Resolve(revision string) (commit string) {
	// go-git passes over these parts of an expression.
	if strings.Contains(revision, "@{") || strings.Contains(revision, ":") {
		return ""
	}
	_ = l.read(func(repository *gogit.Repository) error {
		hash, err := repository.ResolveRevision(plumbing.Revision(revision))
		if err == nil && !ambiguous(repository, strings.ToLower(revision)) {
			commit = hash.String()
		}
		return err
	})
	return commit
}

// ambiguous reports whether several commits start with these digits. go-git would take any of them.
func ambiguous(repository *gogit.Repository, digits string) bool {
	start, err := hex.DecodeString(digits[:len(digits)&^1])
	storage, onDisk := repository.Storer.(*filesystem.Storage)
	if err != nil || !onDisk || len(start) == 0 || plumbing.IsHash(digits) {
		return false
	}
	hashes, _ := storage.HashesWithPrefix(start)
	commits := map[plumbing.Hash]bool{}
	for _, hash := range hashes {
		if _, err := repository.CommitObject(hash); err == nil && strings.HasPrefix(hash.String(), digits) {
			commits[hash] = true
		}
	}
	return len(commits) > 1
}
