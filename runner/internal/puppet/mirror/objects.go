package mirror

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// fullID is the length of an object's name.
const fullID = 40

// unreadable is an object that the mirror lacks, or holds damaged.
type unreadable struct{ cause error }

func (u unreadable) Error() string { return "the mirror cannot be read: " + u.cause.Error() }

// objects reads one mirror, for one goroutine.
type objects struct{ *filesystem.Storage }

func open(dir string) objects {
	options := filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: 8 << 20}
	return objects{filesystem.NewStorageWithOptions(osfs.New(dir), cache.NewObjectLRU(16*cache.MiByte), options)}
}

func withObjects(dir string, use func(objects) error) (err error) {
	store := open(dir)
	defer store.Close()
	defer func() {
		// go-git trusts the offsets in a pack's index.
		if fault := recover(); fault != nil {
			err = unreadable{fmt.Errorf("%v", fault)}
		}
	}()
	return use(store)
}

func localRefs(store objects) (Refs, error) {
	refs := Refs{objects: map[string]plumbing.Hash{}}
	all, err := store.IterReferences()
	if err != nil {
		return refs, err
	}
	return refs, all.ForEach(func(ref *plumbing.Reference) error {
		if ref.Type() == plumbing.HashReference && ref.Name() != plumbing.HEAD {
			refs.objects[ref.Name().String()] = ref.Hash()
		}
		return nil
	})
}

var errNoCommit = errors.New("it names a file or a folder, and not a commit")

// peel follows annotated tags to their commit.
func (o objects) peel(id plumbing.Hash) (*object.Commit, error) {
	for {
		found, err := object.GetObject(o, id)
		if err != nil {
			return nil, unreadable{err}
		}
		switch found := found.(type) {
		case *object.Commit:
			return found, nil
		case *object.Tag:
			id = found.Target
		default:
			return nil, errNoCommit
		}
	}
}

// findCommit takes an id in lower case, or the start of one.
func findCommit(dir, id string) (result plumbing.Hash, err error) {
	err = withObjects(dir, func(store objects) error {
		if len(id) == fullID {
			commit, err := store.peel(plumbing.NewHash(id))
			if err == nil {
				result = commit.Hash
			}
			return err
		}
		prefix, _ := hex.DecodeString(id[:len(id)&^1])
		candidates, err := store.HashesWithPrefix(prefix)
		if err != nil {
			return unreadable{err}
		}
		var commits []plumbing.Hash
		for _, candidate := range candidates {
			commit, err := store.peel(candidate)
			if err == nil && strings.HasPrefix(candidate.String(), id) && !slices.Contains(commits, commit.Hash) {
				commits = append(commits, commit.Hash)
			}
		}
		switch len(commits) {
		case 0:
			return unreadable{plumbing.ErrObjectNotFound}
		case 1:
			result = commits[0]
			return nil
		}
		return fmt.Errorf("%d commits start with %s: give more of it", len(commits), id)
	})
	return result, err
}

func (o objects) tree(id plumbing.Hash) (*object.Tree, error) {
	tree, err := object.GetTree(o, id)
	if err != nil {
		return nil, unreadable{err}
	}
	return tree, nil
}

func (o objects) rootOf(commit string) (*object.Tree, error) {
	found, err := o.peel(plumbing.NewHash(commit))
	if err != nil {
		return nil, err
	}
	return o.tree(found.TreeHash)
}

// A blob is a file's content. Its errors are unreadable, which tells them from those of a copy's other end.
type blob struct {
	io.ReadCloser
	size int64
}

func (b blob) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreadable{err}
	}
	return n, err
}

func (o objects) blob(id plumbing.Hash) (blob, error) {
	found, err := o.EncodedObject(plumbing.BlobObject, id)
	if err != nil {
		return blob{}, unreadable{err}
	}
	content, err := found.Reader()
	if err != nil {
		return blob{}, unreadable{err}
	}
	return blob{content, found.Size()}, nil
}

// maxText is the size of the largest file that is read whole, such as a Puppetfile.
const maxText = 4 << 20

func (o objects) text(name string, id plumbing.Hash) (string, error) {
	content, err := o.blob(id)
	if err != nil {
		return "", err
	}
	defer content.Close()
	if content.size > maxText {
		return "", fmt.Errorf("%s is larger than 4 MiB", name)
	}
	data, err := io.ReadAll(content)
	return string(data), err
}
