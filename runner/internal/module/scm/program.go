package scm

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/lock"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/shell"
)

// Program is the backend that runs the git program.
type Program struct {
	*GitParams
	call *module.Call
	// held is the lock on dest, or nil.
	held *lock.Lock
}

// Installed reports whether there is a git program to run.
func (g *Program) Installed() bool {
	_, err := g.call.LookPath(cmp.Or(g.Executable, "git"))
	return err == nil
}

func (g *Program) git(args ...string) (string, error) {
	out, err := g.gitIn(g.Dest, args...)
	return strings.TrimRight(out.Stdout, "\n"), err
}

func (g *Program) gitIn(folder string, args ...string) (module.Output, error) {
	program, err := g.call.LookPath(cmp.Or(g.Executable, "git"))
	if err != nil {
		return module.Output{}, fmt.Errorf("this task needs git installed: %w", err)
	}
	argv := append([]string{program}, args...)
	if umask, ok := g.Umask.(string); ok {
		argv = append([]string{"/bin/sh", "-c", "umask " + umask + `; exec "$@"`, "sh"}, argv...)
	}
	// With no optional locks, a look at the status does not rewrite the index.
	env := []string{"LC_ALL=C", "LANGUAGE=C", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_SSH_COMMAND=" + g.sshCommand()}
	return g.call.Must(module.Command{Argv: argv, Dir: folder, Env: env, Started: g.held.Lend})
}

func (g *Program) sshCommand() string {
	words := []string{cmp.Or(g.call.Getenv("GIT_SSH"), g.call.Getenv("GIT_SSH_COMMAND"), "ssh"), g.call.Getenv("GIT_SSH_OPTS"), g.SSHOptions}
	switch {
	case g.AcceptHostKey:
		words = append(words, "-o StrictHostKeyChecking=no")
	case g.AcceptNewKey:
		words = append(words, "-o StrictHostKeyChecking=accept-new")
	}
	if g.KeyFile != "" {
		words = append(words, "-i", shell.Quote(fsutil.RealPath(g.KeyFile)), "-o IdentitiesOnly=yes")
	}
	return strings.Join(append(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "-o BatchMode=yes"), " ")
}

// List implements Backend.
func (g *Program) List() (Listing, error) {
	// The checkout's own settings may hold the credentials.
	folder := "/"
	if fsutil.IsDir(g.Dest) {
		folder = g.Dest
	}
	patterns := []string{"HEAD", Heads + "*", Tags + "*"}
	if strings.HasPrefix(g.Version, "refs/") {
		patterns = append(patterns, g.Version)
	}
	out, err := g.gitIn(folder, append([]string{"ls-remote", "--symref", g.Repo}, patterns...)...)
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
	refs, err := g.git("for-each-ref", "--format=%(objectname) %(refname) %(HEAD)")
	if err != nil {
		return state, err
	}
	for line := range strings.Lines(refs) {
		words := strings.Fields(line)
		if state.Refs[words[1]] = words[0]; len(words) > 2 {
			state.Commit, state.Branch = words[0], strings.TrimPrefix(words[1], Heads)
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
	// A submodule that follows its branch is meant to differ from the recorded commit.
	ignored := "untracked"
	if g.TrackSubmodules || !g.Recursive {
		ignored = "all"
	}
	edits, err := g.git("status", "--porcelain", "--untracked-files=no", "--ignore-submodules="+ignored)
	state.Edited = edits != ""
	return state, err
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
	args := []string{"fetch", "--quiet", "--recurse-submodules=no"}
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

// Checkout implements Backend.
func (g *Program) Checkout(commit, branch string) error {
	how := []string{"--detach"}
	if branch != "" {
		how = []string{"-B", branch}
	}
	if _, err := g.git(slices.Concat([]string{"checkout", "--quiet", "--force"}, how, []string{commit, "--"})...); err != nil {
		return err
	}
	if branch == "" || g.Resolve(g.Tracking(branch)) == "" {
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
	if g.Resolve(after) == "" {
		scratch, err := os.MkdirTemp("", "hoist-git-")
		if err != nil {
			return "", err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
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
