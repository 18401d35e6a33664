package scm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/host"
)

// Program is the backend that runs the git program.
type Program struct {
	*GitParams
	call *host.Call
	// held is the lock on dest, or nil.
	held *lock.Lock
	// acceptsNewKey is set once a preview has failed to reach an SSH server by the keys that are known.
	acceptsNewKey bool
}

// List implements Backend.
func (g *Program) List() (Listing, error) {
	// The checkout's own settings may hold the credentials.
	folder := "/"
	if g.call.FS.IsDir(g.Dest) {
		folder = g.Dest
	}
	patterns := []string{"HEAD", Heads + "*", Tags + "*"}
	if strings.HasPrefix(g.Version, "refs/") {
		patterns = append(patterns, g.Version)
	}
	if g.dry() {
		for _, spec := range g.refspecs() {
			patterns = append(patterns, spec.source)
		}
	}
	list := g.gitIn
	if g.call.Previewing() {
		list = g.listQuietly
	}
	out, err := list(folder, append([]string{"ls-remote", "--symref", g.Repo}, patterns...)...)
	listing := Listing{Refs: map[string]string{}}
	for line := range strings.Lines(out.Stdout) {
		object, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if branch, symbolic := strings.CutPrefix(object, "ref: "); !symbolic {
			listing.Refs[name] = object
		} else if name == "HEAD" {
			listing.Default = strings.TrimPrefix(branch, Heads)
		}
	}
	return listing, err
}

// Clone implements Backend.
func (g *Program) Clone(options CloneOptions) error {
	args := []string{"clone", "--quiet", "--no-checkout", "--origin", g.Remote}
	if g.Bare {
		args = []string{"clone", "--quiet", "--bare"}
	}
	if options.Depth > 0 {
		args = append(args, "--depth", strconv.Itoa(options.Depth))
	}
	if g.SingleBranch {
		args = append(args, "--single-branch")
	}
	for _, option := range [][2]string{{"--branch=", options.Only}, {"--reference=", g.Reference}, {"--separate-git-dir=", g.SeparateGitDir}} {
		if option[1] != "" {
			args = append(args, option[0]+option[1])
		}
	}
	if _, err := g.gitIn("", append(args, g.Repo, g.Dest)...); err != nil || !g.Bare || g.Remote == "origin" {
		return err
	}
	return g.SetURL()
}

// Inspect implements Backend.
func (g *Program) Inspect() (State, error) {
	state := State{Refs: map[string]string{}}
	refs, err := g.git("for-each-ref", "--format=%(objectname)%09%(refname)%09%(symref)%09%(HEAD)")
	if err != nil {
		return state, err
	}
	for line := range strings.Lines(refs) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) != 4 {
			return state, fmt.Errorf("git for-each-ref printed %q, which is not a ref", line)
		}
		object, ref, target, mark := fields[0], fields[1], fields[2], fields[3]
		state.Refs[ref] = object
		if mark == "*" {
			state.Commit, state.Branch = object, strings.TrimPrefix(ref, Heads)
		}
		if ref == g.Tracking("HEAD") {
			state.Default = strings.TrimPrefix(target, g.Tracking(""))
		}
	}
	if state.Commit == "" {
		state.Commit = g.Resolve("HEAD")
	}
	// This fails if there is no such remote.
	state.URL, _ = g.git("config", "--get", "remote."+g.Remote+".url")
	if g.Bare {
		return state, nil
	}
	edits, err := g.edits()
	state.Edited = edits != ""
	return state, err
}

// edits lists the tracked files that differ, if any do.
func (g *Program) edits() (string, error) {
	status := []string{"status", "--porcelain", "--untracked-files=no"}
	if g.Recursive && !g.TrackSubmodules {
		return g.git(append(status, "--ignore-submodules=untracked")...)
	}
	status = append(status, "--ignore-submodules=all")
	own, err := g.git(status...)
	if err != nil || !g.hasSubmodules(g.call.FS) {
		return own, err
	}
	// A submodule that follows its branch is meant to differ from the recorded commit, so only its files count.
	inner, err := g.git("submodule", "--quiet", "foreach", "--recursive", "git "+strings.Join(status, " "))
	return own + inner, err
}

// SetURL implements Backend.
func (g *Program) SetURL() error {
	verb := "set-url"
	if _, err := g.git("config", "--get", "remote."+g.Remote+".url"); err != nil {
		verb = "add"
	}
	_, err := g.git("remote", verb, g.Remote, g.Repo)
	return err
}

// Fetch implements Backend.
func (g *Program) Fetch(refspecs []string, depth int) error {
	// The setting fetch.prune would delete the tags that were made here.
	args := []string{"fetch", "--quiet", "--no-prune", "--recurse-submodules=no"}
	if depth > 0 {
		args = append(args, "--depth", strconv.Itoa(depth))
	}
	if g.Force {
		args = append(args, "--force")
	}
	_, err := g.git(append(append(args, "--", g.Remote), refspecs...)...)
	return err
}

// Resolve implements Backend.
func (g *Program) Resolve(revision string) string {
	commit, _ := g.git("rev-parse", "--quiet", "--verify", revision+"^{commit}")
	return commit
}

// SetRef implements Backend.
func (g *Program) SetRef(ref, commit string) error {
	how := []string{ref, commit}
	if commit == "" {
		how = []string{"-d", ref}
	}
	_, err := g.git(append([]string{"update-ref", "--no-deref"}, how...)...)
	return err
}

// Checkout implements Backend.
func (g *Program) Checkout(commit, branch string, overwrite bool) error {
	how := []string{"--detach"}
	if branch != "" {
		how = []string{"-B", branch}
	}
	if overwrite {
		how = append(how, "--force")
	}
	if _, err := g.git(slices.Concat([]string{"checkout", "--quiet"}, how, []string{commit, "--"})...); err != nil {
		return err
	}
	if branch == "" || g.Resolve(g.Tracking(branch)) == "" {
		return nil
	}
	upstream, _ := g.git("config", "--get", "branch."+branch+".remote")
	if upstream != "" {
		return nil
	}
	if _, err := g.git("config", "branch."+branch+".remote", g.Remote); err != nil {
		return err
	}
	_, err := g.git("config", "branch."+branch+".merge", Heads+branch)
	return err
}

// diff shows the change between two commits. In check mode the newer is fetched into a scratch repository.
func (g *Program) diff(before, after, ref string) (string, error) {
	folder := g.Dest
	if g.call.Previewing() && (!g.call.Has(cmp.Or(g.Executable, "git")) || g.Resolve(after) == "") {
		return ">> Would move from " + before + " to " + after, nil
	}
	if g.Resolve(after) == "" {
		scratch, err := g.call.FS.MkdirTemp("", "hoist-git-")
		if err != nil {
			return "", err
		}
		defer func() { _ = g.call.FS.RemoveAll(scratch) }()
		folder = filepath.Join(scratch, "repository")
		if _, err := g.gitIn(scratch, "clone", "--quiet", "--bare", "--shared", g.Dest, folder); err != nil {
			return "", err
		}
		if _, err := g.gitIn(folder, "fetch", "--quiet", g.Repo, cmp.Or(ref, after)); err != nil {
			return "", err
		}
	}
	out, err := g.gitIn(folder, "diff", "--no-color", "--no-ext-diff", before, after)
	return out.Stdout, err
}
