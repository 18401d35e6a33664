package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"hoist/runner/internal/base/once"
)

// Head names the remote's default branch.
const Head = "HEAD"

const (
	heads = "refs/heads/"
	tags  = "refs/tags/"
	// A name of shortestID hexadecimal digits may be a commit. From likelyID on, it is taken for one without a look at the remote.
	shortestID = 4
	likelyID   = 7
)

// described matches what git describe prints, which ends in a commit.
var described = once.Regexp(`-\d+-g[0-9a-f]{4,40}$`)

// ErrNoSuchRef says that the remote has no branch, tag or commit of a name.
var ErrNoSuchRef = errors.New("the repository has no such branch, tag or commit")

// Preference says which is meant when a branch and a tag have one name.
type Preference int

// TagFirst is git's own order.
const (
	TagFirst Preference = iota
	BranchFirst
)

// A Revision is what a name stands for now.
type Revision struct {
	Commit string
	// Branch is set if the name is a branch's, and Default if it is HEAD and HEAD names a branch.
	Branch, Default string
	// Ambiguous says that a branch and a tag have the name.
	Ambiguous bool
}

// Resolve looks a name up on the remote, and sees that the mirror has its commit. A commit that is there already costs no network.
func (m *Mirror) Resolve(ctx context.Context, name string, prefer Preference) (Revision, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if strings.ContainsAny(name, "~^:") || strings.Contains(name, "@{") {
		return Revision{}, errors.New("hoist takes the name of a branch, a tag or a commit, and no expression")
	}
	id := strings.ToLower(name)
	isID := len(id) >= shortestID && len(id) <= fullID && strings.Trim(id, "0123456789abcdef") == ""
	if isID && len(id) >= likelyID && (len(id) == fullID || !m.hasRef(name)) {
		commit, err := findCommit(m.Dir, id)
		if err == nil {
			return Revision{Commit: commit.String()}, nil
		}
	}
	refs, err := m.list(ctx, name == Head)
	if err != nil {
		return Revision{}, err
	}
	var revision Revision
	full := refs.find(name, prefer)
	switch {
	case full != "":
		id, revision = refs.objects[full].String(), refs.describe(name, full)
	case name == Head:
		return revision, fmt.Errorf("%w: its HEAD names no branch that exists", ErrNoSuchRef)
	case described().MatchString(name):
		id = name[strings.LastIndex(name, "-g")+2:]
	case !isID:
		return revision, ErrNoSuchRef
	}
	commit, err := m.obtain(ctx, id, full != "")
	revision.Commit = commit.String()
	return revision, err
}

func (m *Mirror) hasRef(name string) bool {
	return slices.ContainsFunc([]string{heads, tags}, func(prefix string) bool {
		_, err := open(m.Dir).Reference(plumbing.ReferenceName(prefix + name))
		return err == nil
	})
}

// find returns the full name of a ref, or "".
func (r Refs) find(name string, prefer Preference) string {
	candidates := []string{name, "refs/" + name, tags + name, heads + name, heads + strings.TrimPrefix(name, "origin/"), "refs/remotes/" + name}
	if prefer == BranchFirst && name != Head {
		candidates = slices.Insert(candidates, 0, heads+name)
	}
	for _, full := range candidates {
		if _, found := r.objects[full]; found {
			return full
		}
	}
	return ""
}

func (r Refs) describe(name, full string) (revision Revision) {
	if branch, found := strings.CutPrefix(full, heads); found {
		revision.Branch = branch
	}
	if full == Head {
		revision.Default = strings.TrimPrefix(r.head, heads)
	}
	_, isBranch := r.objects[heads+name]
	_, isTag := r.objects[tags+name]
	revision.Ambiguous = isBranch && isTag
	return revision
}

// Branches returns the remote's branches in order, as Resolve saw them.
func (m *Mirror) Branches() (names []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for full := range m.refs.objects {
		if name, found := strings.CutPrefix(full, heads); found {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
