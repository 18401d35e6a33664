// Package mirror keeps bare mirrors of git repositories, and writes out their commits as plain files.
//
// The git program fetches if there is one, for the sake of the user's ssh settings, credential helpers and insteadOf.
// go-git reads the objects. The caller keeps other processes out of the folders.
package mirror

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/puppet/filestore"
)

// A client talks to remotes.
type client interface {
	list(ctx context.Context, from address) (Refs, error)
	// clone makes dir, which does not exist.
	clone(ctx context.Context, from address, dir string) error
	// fetch adds to a mirror. It may fail with errors.ErrUnsupported.
	fetch(ctx context.Context, from address, dir, refspec string) error
}

// A Set is the mirrors of one deploy: it asks each remote for its refs at most once. Goroutines may share it.
type Set struct {
	dir, scratch string
	files        filestore.Store
	client       client
	seen         *Seen
	// git is nil if it is not installed.
	git *program

	mutex   sync.Mutex
	mirrors map[string]*Mirror
}

// NewSet keeps mirrors in dir, and makes them in scratch on the same file system. env adds to the process's environment.
func NewSet(dir, scratch string, files filestore.Store, env []string, seen *Seen) *Set {
	s := &Set{dir: dir, scratch: scratch, files: files, seen: seen, mirrors: map[string]*Mirror{}}
	task := &host.Call{Host: host.Real(), Request: wire.Request{Env: env}}
	path, err := task.LookPath("git")
	if err != nil {
		s.client = newLibrary(task.Getenv)
		return s
	}
	s.git = newProgram(path, env)
	s.client = s.git
	return s
}

// Open returns the mirror of a URL or path. It asks nothing of the remote yet.
func (s *Set) Open(repo string) (*Mirror, error) {
	remote, err := parseAddress(repo)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(remote.url))
	name := hex.EncodeToString(sum[:16])
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.mirrors[name] == nil {
		s.mirrors[name] = &Mirror{set: s, repo: repo, remote: remote, Dir: filepath.Join(s.dir, name)}
	}
	return s.mirrors[name], nil
}

// Refs is what a remote offers.
type Refs struct {
	// objects maps full names, and HEAD, to commits and annotated tags.
	objects map[string]plumbing.Hash
	// head is the full name of the branch that HEAD names, if it names one.
	head string
}
