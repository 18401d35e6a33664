package scm

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// paths are the tracked files that differ from a commit: those that it lacks, and those that it has otherwise.
type paths struct{ gone, wanted []string }

// checkout resets only paths that are or will be tracked. go-git's own forced checkout would delete every other file.
func (l *library) checkout(repository *gogit.Repository, commit plumbing.Hash, branch string) error {
	differing, err := differences(repository, l.Dest, commit)
	if err != nil {
		return err
	}
	worktree, err := repository.Worktree()
	if err != nil {
		return err
	}
	// A reset moves the branch that HEAD is on, so HEAD leaves it first.
	if err := repository.Storer.SetReference(plumbing.NewHashReference(plumbing.HEAD, commit)); err != nil {
		return err
	}
	// Removals come first, so that a file can become a folder. An empty list would mean every file.
	for _, files := range [][]string{differing.gone, differing.wanted} {
		if len(files) == 0 {
			continue
		}
		if err := worktree.Reset(&gogit.ResetOptions{Commit: commit, Mode: gogit.HardReset, Files: files}); err != nil {
			return err
		}
	}
	if branch == "" {
		return nil
	}
	name := plumbing.NewBranchReferenceName(branch)
	if err := repository.Storer.SetReference(plumbing.NewHashReference(name, commit)); err != nil {
		return err
	}
	if _, err := repository.Reference(plumbing.ReferenceName(l.Tracking(branch)), false); err == nil {
		if err := l.follow(repository, branch); err != nil {
			return err
		}
	}
	return repository.Storer.SetReference(plumbing.NewSymbolicReference(plumbing.HEAD, name))
}

// differences compares the index and the tracked files with a commit. Unlike go-git's status, it never walks other files.
func differences(repository *gogit.Repository, root string, commit plumbing.Hash) (differing paths, err error) {
	files, err := filesOf(repository, commit)
	if err != nil {
		return differing, err
	}
	staged, err := repository.Storer.Index()
	if err != nil {
		return differing, err
	}
	var indexed time.Time
	if info, err := os.Stat(filepath.Join(root, gogit.GitDirName, "index")); err == nil {
		indexed = info.ModTime()
	}
	for _, entry := range staged.Entries {
		if entry.SkipWorktree || entry.Stage != 0 {
			return differing, fmt.Errorf("%s is sparse or in conflict, so this task needs git installed", entry.Name)
		}
		switch file, kept := files[entry.Name]; {
		case !kept:
			differing.gone = append(differing.gone, entry.Name)
		case file.Hash == entry.Hash && file.Mode == entry.Mode && intact(filepath.Join(root, entry.Name), entry, indexed):
			delete(files, entry.Name)
		}
	}
	for name := range files {
		differing.wanted = append(differing.wanted, name)
	}
	slices.Sort(differing.wanted)
	return differing, nil
}

func filesOf(repository *gogit.Repository, hash plumbing.Hash) (map[string]object.TreeEntry, error) {
	commit, err := repository.CommitObject(hash)
	if err != nil {
		return nil, err
	}
	tree, err := commit.Tree()
	if err != nil {
		return nil, err
	}
	files, walker := map[string]object.TreeEntry{}, object.NewTreeWalker(tree, true, nil)
	defer walker.Close()
	for {
		name, entry, err := walker.Next()
		switch {
		case errors.Is(err, io.EOF):
			return files, nil
		case err != nil:
			return nil, err
		case entry.Mode == filemode.Submodule || path.Base(name) == ".gitattributes":
			return nil, fmt.Errorf("the repository has %s, so this task needs git installed", name)
		case entry.Mode != filemode.Dir:
			files[name] = entry
		}
	}
}

// intact reports whether a file is as the index has it. Its time is believed only if it is older than the index.
func intact(file string, entry *index.Entry, indexed time.Time) bool {
	info, err := os.Lstat(file)
	if err != nil {
		return false
	}
	if mode, _ := filemode.NewFromOSFileMode(info.Mode()); mode != entry.Mode {
		return false
	}
	if info.Size() == int64(entry.Size) && info.ModTime().Equal(entry.ModifiedAt) && info.ModTime().Before(indexed) {
		return true
	}
	if entry.Mode == filemode.Symlink {
		target, err := os.Readlink(file)
		return err == nil && plumbing.ComputeHash(plumbing.BlobObject, []byte(target)) == entry.Hash
	}
	content, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = content.Close() }()
	hasher := plumbing.NewHasher(plumbing.BlobObject, info.Size())
	_, err = io.Copy(hasher, content)
	return err == nil && hasher.Sum() == entry.Hash
}
