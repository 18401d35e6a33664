package scm

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// dry reports whether the checkout must stay as it is. A preview then adds what check mode leaves out.
func (g *Program) dry() bool { return g.call.Check || g.call.Previewing() }

// askingBackend is a backend in a preview. It sees the real files, and none of its steps changes anything.
type askingBackend struct {
	backend Backend
	*GitParams
	call *host.Call
}

func (a askingBackend) doubt(paths ...string) {
	paths = append(paths, "/etc/gitconfig", a.call.ExpandUser("~/.gitconfig"), a.call.ExpandUser("~/.config/git"))
	if changed := a.call.Forecast.ChangedUnder(paths...); changed != "" {
		a.call.Assume("asks git, which does not see the change to " + changed)
	}
	if a.call.Forecast.Impersonates() {
		a.call.Assume("asks git as root, since its user does not exist yet")
	}
}

func (a askingBackend) List() (Listing, error) {
	path, isLocal := strings.CutPrefix(a.Repo, "file://")
	switch {
	case isLocal:
		a.doubt(path)
	case a.usesSSH():
		a.doubt("/etc/hosts", "/etc/resolv.conf", "/etc/ssh", a.call.ExpandUser("~/.ssh"), cmp.Or(a.KeyFile, "/etc/ssh"))
	default:
		a.doubt("/etc/hosts", "/etc/resolv.conf", "/etc/ssl", "/etc/pki", a.call.ExpandUser("~/.netrc"), a.call.ExpandUser("~/.git-credentials"))
	}
	listing, err := a.backend.List()
	if err != nil && !isLocal && a.call.Shadowed("/") {
		a.call.Assume("asks git, which does not see what earlier tasks change")
	}
	return listing, err
}

func (a askingBackend) Inspect() (State, error) {
	a.doubt(a.Dest)
	return a.backend.Inspect()
}

func (a askingBackend) Resolve(revision string) string {
	if gitDir, err := a.GitDir(a.call.FS); err == nil {
		a.doubt(gitDir)
	}
	return a.backend.Resolve(revision)
}

func (a askingBackend) refuse() error                       { return a.call.Unforeseeable("changes a git repository") }
func (a askingBackend) Clone(CloneOptions) error            { return a.refuse() }
func (a askingBackend) SetURL() error                       { return a.refuse() }
func (a askingBackend) Fetch([]string, int) error           { return a.refuse() }
func (a askingBackend) SetRef(string, string) error         { return a.refuse() }
func (a askingBackend) Checkout(string, string, bool) error { return a.refuse() }

func (p *GitParams) usesSSH() bool {
	scheme, _, isURL := strings.Cut(p.Repo, "://")
	if isURL {
		return strings.Contains(scheme, "ssh")
	}
	return strings.Contains(p.Repo, ":")
}

// isQuestion knows the commands that write nothing, so long as git takes no optional lock.
func isQuestion(args []string) bool {
	switch args[0] {
	case "config":
		return args[1] == "--get"
	case "submodule":
		return args[1] == "status" || slices.Contains(args, "foreach") && strings.HasPrefix(args[len(args)-1], "git status ")
	case "archive":
		return !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--output=") })
	}
	return slices.Contains([]string{"ls-remote", "for-each-ref", "status", "rev-parse", "diff"}, args[0])
}

// The options that keep ssh from noting a host's key. The second set lets it accept one, which it then writes to the first file.
const (
	knownKeysOnly = "-o ControlMaster=no -o UpdateHostKeys=no -o CheckHostIP=no -o StrictHostKeyChecking=yes"
	forgetNewKey  = "-o ControlMaster=no -o UpdateHostKeys=no -o 'UserKnownHostsFile=/dev/null ~/.ssh/known_hosts'"
)

// quietSSH puts those options before the user's own, since ssh takes the first of each.
func (g *Program) quietSSH(command string) string {
	options := knownKeysOnly
	if g.acceptsNewKey {
		options = forgetNewKey
	}
	program, rest, _ := strings.Cut(command, " ")
	if filepath.Base(program) != "ssh" {
		return command + " " + options
	}
	return program + " " + options + " " + rest
}

// listQuietly is ls-remote in a preview.
func (g *Program) listQuietly(folder string, args ...string) (host.Output, error) {
	program, _, _ := strings.Cut(g.sshCommand(), " ")
	if g.usesSSH() && filepath.Base(program) != "ssh" {
		return host.Output{}, g.call.Unforeseeable("runs " + program + " in place of ssh")
	}
	// The folder may exist only in the shadow.
	if gitDir, _ := g.GitDir(g.call.FS); !g.call.FS.Exists(filepath.Join(gitDir, "HEAD")) {
		folder = "/"
	}
	out, err := g.gitIn(folder, args...)
	if err == nil || !g.usesSSH() {
		return out, err
	}
	g.call.Assume("connects to an SSH server whose key may not be known yet")
	g.acceptsNewKey = true
	return g.gitIn(folder, args...)
}

// withoutHelpers keeps a credential helper from storing the password that is in the URL.
func (g *Program) withoutHelpers() []string {
	if address, err := url.Parse(g.Repo); err == nil {
		if _, has := address.User.Password(); has {
			return []string{"-c", "credential.helper="}
		}
	}
	return nil
}

// foreseeClone follows check mode's answer for a repository that is not there.
func (j *checkout) foreseeClone() error {
	if !j.call.Previewing() || j.call.Check || !j.GitParams.Clone {
		return nil
	}
	j.call.Assume("clones a repository")
	if err := j.call.FS.MkdirAll(filepath.Dir(j.Dest), 0o777); err != nil {
		return err
	}
	j.foreseeChange(event.Add, fmt.Sprintf("%.12s", j.result.After))
	j.call.Varies("submodules_changed")
	for _, path := range []string{j.Dest, j.SeparateGitDir, j.Archive} {
		if path != "" {
			j.call.Obscure(path)
		}
	}
	return nil
}

// foreseeUpdate follows check mode's answer for a checkout. It is certain only if a real run would fetch and move nothing.
func (j *checkout) foreseeUpdate(plan fetchPlan) {
	if !j.call.Previewing() || j.call.Check {
		return
	}
	switch {
	case j.result.Changed:
		j.call.Assume("updates a checkout")
		j.call.Varies("submodules_changed")
		j.foreseeChange(event.Modify, fmt.Sprintf("%.12s -> %.12s", j.state.Commit, j.result.After))
		if j.Archive != "" {
			j.call.Obscure(j.Archive)
		}
	case plan.refspecs != nil || j.Refspec != "" || j.TrackSubmodules && j.hasSubmodules(j.call.FS):
		j.call.Assume("fetches from a repository")
	case j.VerifyCommit:
		j.call.Assume("verifies a commit's signature")
	case !j.isInPlace():
		j.call.Assume("switches a checkout's branch")
	}
}

func (j *checkout) isInPlace() bool {
	commit, branch := j.local()
	if j.Bare {
		return commit != "" && j.state.Commit != ""
	}
	return commit == j.state.Commit && branch == j.state.Branch
}

func (j *checkout) foreseeChange(action event.ChangeAction, detail string) {
	// Only a fetch tells what an abbreviation or an expression stands for.
	if j.Bare || j.target.commit == "" && (len(j.Version) < commitLength || !looksLikeCommit(j.Version)) {
		j.call.Varies("after")
	}
	j.call.Varies("diff")
	j.call.Foresee(wire.Change{
		Change: event.Change{Action: action, Kind: "checkout", Name: j.Dest, Detail: detail},
		Before: fmt.Sprint(j.state.Commit, " ", j.state.URL, " ", j.state.Edited),
		After:  j.result.After + " " + j.Repo,
	})
}

// commitLength is that of a full SHA-1 name.
const commitLength = 40
