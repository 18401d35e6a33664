package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	pypath "hoist/runner/internal/base/py/path"
)

// A Mirror is the local copy of one repository. Its methods take turns.
type Mirror struct {
	Dir    string
	set    *Set
	repo   string
	remote address

	mutex sync.Mutex
	// Each of these is tried once in a deploy.
	listed, fetched, cloned attempt
	refs                    Refs
}

// An attempt remembers how a step ended.
type attempt struct {
	made bool
	err  error
}

func (a *attempt) once(step func() error) error {
	if !a.made {
		a.made, a.err = true, step()
	}
	return a.err
}

// list returns the remote's refs. A first clone tells them too, all but HEAD, at which it may only guess.
func (m *Mirror) list(ctx context.Context, withHead bool) (Refs, error) {
	if !withHead && !m.listed.made && (m.cloned.made || !pypath.Exists(m.Dir)) {
		if err := m.clone(ctx); err != nil {
			return Refs{}, err
		}
		if m.refs.objects != nil {
			return m.refs, nil
		}
		refs, err := localRefs(open(m.Dir))
		m.refs = m.set.seen.hold(m.Dir, refs)
		return m.refs, err
	}
	err := m.listed.once(func() error {
		refs, err := m.set.client.list(ctx, m.remote)
		m.refs = m.set.seen.hold(m.Dir, refs)
		return err
	})
	return m.refs, err
}

// clone makes the mirror anew. The old one goes only once the new one is whole.
func (m *Mirror) clone(ctx context.Context) error {
	return m.cloned.once(func() error {
		draft := filepath.Join(m.set.scratch, filepath.Base(m.Dir))
		if err := m.set.client.clone(ctx, m.remote, draft); err != nil {
			return err
		}
		if err := os.Rename(m.Dir, draft+".old"); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return os.Rename(draft, m.Dir)
	})
}

// update brings the mirror level with the remote. A fetch fails on the locks that a killed one left, so a clone follows.
func (m *Mirror) update(ctx context.Context) error {
	return m.fetched.once(func() error {
		if pypath.Exists(m.Dir) && m.set.client.fetch(ctx, m.remote, m.Dir, "+refs/*:refs/*") == nil {
			return nil
		}
		return m.clone(ctx)
	})
}

// obtain returns the commit that an id, or the start of one, stands for. It fetches as little as it takes.
func (m *Mirror) obtain(ctx context.Context, id string, listed bool) (plumbing.Hash, error) {
	steps := []func() error{
		func() error { return nil },
		func() error {
			if m.cloned.made && m.cloned.err == nil && !listed {
				return nil
			}
			return m.update(ctx)
		},
		func() error {
			if len(id) == fullID {
				// No ref leads to it. Many servers refuse this.
				_ = m.set.client.fetch(ctx, m.remote, m.Dir, "+"+id+":refs/pinned/"+id)
			}
			return ctx.Err()
		},
		// A damaged pack can hide an object that the mirror has.
		func() error { return m.clone(ctx) },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return plumbing.ZeroHash, err
		}
		commit, err := findCommit(m.Dir, id)
		if !errors.As(err, new(unreadable)) {
			return commit, err
		}
	}
	if listed {
		return plumbing.ZeroHash, fmt.Errorf("the remote listed %s and did not send it, perhaps because the ref moved meanwhile", id)
	}
	return plumbing.ZeroHash, ErrNoSuchRef
}

// read runs a function on the mirror's objects, and once more on a new clone if they are damaged.
func (m *Mirror) read(ctx context.Context, use func(objects) error) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	err := withObjects(m.Dir, use)
	if !errors.As(err, new(unreadable)) {
		return err
	}
	if cloneErr := m.clone(ctx); cloneErr != nil {
		return fmt.Errorf("%w, and a new clone failed: %w", err, cloneErr)
	}
	return withObjects(m.Dir, use)
}
