package scm

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hoist/runner/internal/base/gitattributes"
	"hoist/runner/internal/host"
)

// The limits of a commit, since a few trees that name each other can stand for billions of files.
const maxEntries, maxPath = 2_000_000, 4096

// comparison holds the index and the tracked files against a commit.
type comparison struct {
	// files are the commit's, and tracked the index's.
	files   map[string]object.TreeEntry
	tracked map[string]bool
	// gone are the tracked files that the commit lacks, and wanted those that it has otherwise.
	gone, wanted []string
}

// compare, unlike go-git's status, never walks untracked files.
func (l *library) compare(repository *gogit.Repository, commit plumbing.Hash) (*comparison, error) {
	files, err := filesOf(repository, commit)
	if err != nil {
		return nil, err
	}
	staged, err := repository.Storer.Index()
	if err != nil {
		return nil, err
	}
	var indexed time.Time
	if info, err := os.Stat(filepath.Join(l.gitDir(), "index")); err == nil {
		indexed = info.ModTime()
	}
	result := &comparison{files: files, tracked: map[string]bool{}}
	wanted, folders := maps.Clone(files), realFolders{root: l.Dest, seen: map[string]bool{}}
	for _, entry := range staged.Entries {
		if entry.SkipWorktree || entry.Stage != 0 {
			return nil, needsGit(entry.Name + " is sparse or in conflict")
		}
		result.tracked[entry.Name] = true
		switch file, kept := files[entry.Name]; {
		case !kept:
			result.gone = append(result.gone, entry.Name)
		case file.Hash != entry.Hash || file.Mode != entry.Mode:
		case folders.leadTo(entry.Name) && intact(filepath.Join(l.Dest, entry.Name), entry, indexed):
			delete(wanted, entry.Name)
		}
	}
	result.wanted = slices.Sorted(maps.Keys(wanted))
	return result, nil
}

// realFolders tells the paths that are in the work tree from those that lead out of it through a link.
type realFolders struct {
	root string
	seen map[string]bool
}

func (r realFolders) leadTo(name string) bool {
	folder := path.Dir(name)
	if folder == "." {
		return true
	}
	if _, known := r.seen[folder]; !known {
		info, err := os.Lstat(filepath.Join(r.root, folder))
		r.seen[folder] = err == nil && info.IsDir() && r.leadTo(folder)
	}
	return r.seen[folder]
}

// filesOf does not use go-git's walker, which takes a missing folder for the end of the list.
func filesOf(repository *gogit.Repository, hash plumbing.Hash) (map[string]object.TreeEntry, error) {
	commit, err := repository.CommitObject(hash)
	if err != nil {
		return nil, fmt.Errorf("cannot read the commit %s: %w", hash, err)
	}
	files, seen := map[string]object.TreeEntry{}, map[string]bool{}
	for pending := []object.TreeEntry{{Hash: commit.TreeHash}}; len(pending) > 0; pending = pending[1:] {
		folder := pending[0]
		tree, err := repository.TreeObject(folder.Hash)
		if err != nil {
			return nil, fmt.Errorf("cannot read the folder %q of the commit %s: %w", folder.Name, hash, err)
		}
		for _, entry := range tree.Entries {
			name := path.Join(folder.Name, entry.Name)
			if !isPlainName(entry.Name) || seen[name] {
				return nil, fmt.Errorf("the commit %s has the invalid path %q in %q", hash, entry.Name, folder.Name)
			}
			if len(seen) == maxEntries || len(name) > maxPath {
				return nil, fmt.Errorf("the commit %s has more than %d files, or a path of more than %d bytes", hash, maxEntries, maxPath)
			}
			seen[name], entry.Name = true, name
			if entry.Mode == filemode.Deprecated {
				entry.Mode = filemode.Regular
			}
			if entry.Mode == filemode.Dir {
				pending = append(pending, entry)
			} else {
				files[name] = entry
			}
		}
	}
	return files, checkAttributes(repository, files)
}

func isPlainName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/") && !strings.EqualFold(name, gogit.GitDirName)
}

func checkAttributes(repository *gogit.Repository, files map[string]object.TreeEntry) error {
	for name, file := range files {
		if path.Base(name) != gitattributes.Name || file.Mode == filemode.Symlink || file.Mode == filemode.Submodule {
			continue
		}
		var content strings.Builder
		if err := copyBlob(&content, repository, file); err != nil {
			return err
		}
		if rule := gitattributes.FirstConversion(name, content.String()); rule != "" {
			return needsGit(rule)
		}
	}
	return nil
}

func copyBlob(to io.Writer, repository *gogit.Repository, file object.TreeEntry) error {
	blob, err := repository.BlobObject(file.Hash)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", file.Name, err)
	}
	content, err := blob.Reader()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	_, err = io.Copy(to, content)
	return err
}

// intact reports whether a file is as the index has it. Its times are believed only if it is older than the index.
func intact(file string, entry *index.Entry, indexed time.Time) bool {
	info, err := os.Lstat(file)
	if err != nil {
		return false
	}
	if entry.Mode == filemode.Submodule {
		return info.IsDir()
	}
	if mode, _ := filemode.NewFromOSFileMode(info.Mode()); mode != entry.Mode {
		return false
	}
	_, changed := host.TimesOf(info)
	if info.Size() == int64(entry.Size) && info.ModTime().Equal(entry.ModifiedAt) && changed.Equal(entry.CreatedAt) && changed.Before(indexed) {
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
