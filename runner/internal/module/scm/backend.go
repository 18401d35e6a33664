package scm

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/host"
)

// The prefixes of refs, and the suffix under which a remote lists the commit of an annotated tag.
const (
	Heads  = "refs/heads/"
	Tags   = "refs/tags/"
	Peeled = "^{}"
)

// Backend does the steps of a checkout. It decides nothing, and any step may be repeated.
type Backend interface {
	// List returns the refs of the repository at repo.
	List() (Listing, error)
	// Clone makes the repository at dest, and leaves its work tree empty.
	Clone(CloneOptions) error
	// Inspect describes the repository at dest.
	Inspect() (State, error)
	// SetURL points the remote at repo, and adds it if it is missing.
	SetURL() error
	Fetch(refspecs []string, depth int) error
	// Resolve returns the commit that a revision names in dest, or "".
	Resolve(revision string) string
	// SetRef points a ref at a commit, or deletes it if that is "".
	SetRef(ref, commit string) error
	// Checkout makes the tracked files those of commit, on the branch if one is given. Other files stay, unless they are in the way.
	// Without overwrite, one that is in the way is an error, and nothing changes.
	Checkout(commit, branch string, overwrite bool) error
}

// Listing is what a remote offers.
type Listing struct {
	// Refs maps full names, and HEAD, to objects.
	Refs map[string]string
	// Default is the branch that HEAD names, if it names one.
	Default string
}

// State describes a local repository.
type State struct {
	// Commit is empty if there is none yet, and Branch if HEAD is detached.
	Commit, Branch string
	// Default is the remote's default branch at the time of the clone, if that is known.
	Default string
	// URL is empty if the remote is missing.
	URL  string
	Refs map[string]string
	// Edited reports changes to tracked files.
	Edited bool
}

// CloneOptions narrow a clone.
type CloneOptions struct {
	// Only is a branch or tag to which the clone is limited.
	Only  string
	Depth int
	// Listing is the remote's.
	Listing Listing
}

// target is what version means at the remote.
type target struct {
	// ref is empty for a revision that the remote does not list, such as a commit.
	ref, commit string
}

func (t target) branch() string {
	if name, ok := strings.CutPrefix(t.ref, Heads); ok {
		return name
	}
	return ""
}

func (t target) shortName() string {
	return strings.TrimPrefix(strings.TrimPrefix(t.ref, Heads), Tags)
}

// find looks for a branch, and then for a tag.
func (l Listing) find(version string) target {
	for _, ref := range []string{Heads + version, Tags + version, version} {
		if commit, ok := l.Refs[ref+Peeled]; ok {
			return target{ref, commit}
		}
		if commit, ok := l.Refs[ref]; ok {
			return target{ref, commit}
		}
	}
	return target{}
}

func (l Listing) missing(version, repo string) error {
	var names []string
	for _, ref := range slices.Sorted(maps.Keys(l.Refs)) {
		if name := (target{ref: ref}).shortName(); name != ref && !strings.HasSuffix(name, Peeled) {
			names = append(names, name)
		}
	}
	hint := diag.Suggest(version, names)
	if hint == "" && l.Default != "" {
		hint = "Its default branch is '" + l.Default + "'."
	}
	return diag.Errorf(diag.Pos{}, "Failed to checkout %s: %s has no such branch, tag or commit", version, repo).WithHint(hint)
}

// GitDir returns the folder that holds, or would hold, the repository of dest.
func (p *GitParams) GitDir(fsys host.FS) (string, error) {
	if p.Bare {
		return p.Dest, nil
	}
	folder := filepath.Join(p.Dest, ".git")
	pointer, err := fsys.ReadFile(folder)
	if err != nil {
		return folder, nil //nolint:nilerr // it is a folder, or absent
	}
	elsewhere, ok := strings.CutPrefix(strings.TrimSpace(string(pointer)), "gitdir: ")
	if !filepath.IsAbs(elsewhere) {
		elsewhere = filepath.Join(p.Dest, elsewhere)
	}
	if !ok || !fsys.IsDir(elsewhere) {
		return "", fmt.Errorf("%s does not have a valid reference to a separate Git dir", folder)
	}
	return elsewhere, nil
}

// Tracking returns where a branch of the remote is kept in dest.
func (p *GitParams) Tracking(branch string) string {
	if p.Bare {
		return Heads + branch
	}
	return "refs/remotes/" + p.Remote + "/" + branch
}

func sameURL(fsys host.FS, a, b string) bool {
	plain := func(address string) string {
		address = strings.TrimPrefix(address, "file://")
		if filepath.IsAbs(address) {
			return fsys.RealPath(address)
		}
		return strings.TrimRight(address, "/")
	}
	return plain(a) == plain(b)
}

// isExpression knows a version such as main~1.
func isExpression(version string) bool { return strings.ContainsAny(version, "^~") }

func looksLikeCommit(version string) bool {
	return len(version) >= 4 && strings.Trim(version, "0123456789abcdefABCDEF") == ""
}
