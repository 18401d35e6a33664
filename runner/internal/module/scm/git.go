// Package scm holds the modules that check out repositories.
package scm

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

// GitParams are the git module's parameters.
type GitParams struct {
	Repo            string   `arg:"repo,required" alias:"name" use:"url" doc:"The repository's URL or path."`
	Dest            string   `arg:"dest,path" use:"written" doc:"The folder of the checkout. It is needed unless clone is false."`
	Version         string   `arg:"version" default:"HEAD" doc:"A branch, tag or commit. HEAD follows the branch that is checked out, or the default one."`
	Remote          string   `arg:"remote" default:"origin" doc:"The remote's name."`
	Refspec         string   `arg:"refspec" doc:"One more refspec to fetch, for a version that no branch or tag reaches."`
	Reference       string   `arg:"reference" doc:"A local repository to borrow objects from."`
	Force           bool     `arg:"force" doc:"Discard edits to tracked files, and follow tags that moved. Untracked files stay, unless the version has a file in their place."`
	Depth           int      `arg:"depth" doc:"Fetch only this many commits of a branch or tag."`
	Clone           bool     `arg:"clone" default:"true" doc:"Clone if dest holds no repository."`
	Update          bool     `arg:"update" default:"true" doc:"Update a checkout that exists."`
	Bare            bool     `arg:"bare" doc:"Keep a bare repository, with no work tree."`
	SingleBranch    bool     `arg:"single_branch" doc:"Fetch only the history of version."`
	Recursive       bool     `arg:"recursive" default:"true" doc:"Check out submodules too."`
	TrackSubmodules bool     `arg:"track_submodules" doc:"Move submodules to the tips of their branches, not to the recorded commits."`
	VerifyCommit    bool     `arg:"verify_commit" doc:"Check the GPG signature of the commit or tag before it is checked out."`
	GPGAllowlist    []string `arg:"gpg_allowlist" alias:"gpg_whitelist" null:"checked" doc:"The only key fingerprints that verify_commit accepts."`
	AcceptHostKey   bool     `arg:"accept_hostkey" doc:"Accept any SSH host key."`
	AcceptNewKey    bool     `arg:"accept_newhostkey" doc:"Accept the SSH key of a host that is not known yet."`
	KeyFile         string   `arg:"key_file,path" doc:"The private SSH key to use, on the host."`
	SSHOptions      string   `arg:"ssh_opts" doc:"More options for ssh."`
	Executable      string   `arg:"executable,path" doc:"The git program."`
	Umask           any      `arg:"umask" doc:"The umask for new files, as quoted octal."`
	Archive         string   `arg:"archive,path" doc:"Also write the tree to this .zip, .tar, .tar.gz or .tgz file."`
	ArchivePrefix   string   `arg:"archive_prefix" doc:"Text to put before each path in the archive."`
	SeparateGitDir  string   `arg:"separate_git_dir,path" doc:"Keep the repository here, not in dest/.git."`
}

type gitResult struct {
	module.Result
	Before     *string `out:"before"`
	After      string  `out:"after,omitempty"`
	URLChanged *bool   `out:"remote_url_changed,omitempty"`
	Submodules bool    `out:"submodules_changed,omitempty"`
	DirBefore  string  `out:"git_dir_before,omitempty"`
	DirNow     string  `out:"git_dir_now,omitempty"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "git", Summary: "Clones a git repository, or brings a checkout to a version.", Traits: modspec.Installs | modspec.FilesOnly,
		Notes: "It locks dest while it works. It runs the git program; a controller without one [can still clone and update](git.md#without-the-git-program).",
		Rules: modspec.Rules{
			Exclusive: [][]string{{"separate_git_dir", "bare"}, {"accept_hostkey", "accept_newhostkey"}},
			If:        []modspec.RequiredIf{{Param: "archive_prefix", Needs: []string{"archive"}}},
		},
	}, func(c *host.Call, p *GitParams) (any, error) {
		return RunGit(c, p, func(program *Program) (Backend, error) {
			_, missing := program.Locate()
			return program, missing
		})
	})
}

// RunGit is the git module. choose is called once dest is locked, and may give a backend in place of the git program.
func RunGit(c *host.Call, p *GitParams, choose func(*Program) (Backend, error)) (any, error) {
	if err := p.normalise(c); err != nil {
		return nil, err
	}
	program := &Program{call: c, GitParams: p}
	if p.Dest != "" && !c.Previewing() {
		held, err := c.FS.LockDestination(c.Ctx, p.Dest)
		if err != nil {
			return nil, err
		}
		defer held.Release()
		program.held = held
	}
	backend, err := choose(program)
	if err != nil {
		return nil, err
	}
	if c.Previewing() {
		backend = askingBackend{backend, p, c}
	}
	job := &checkout{Program: program, backend: backend}
	err = job.run()
	return &job.result, p.hidePassword(err)
}

func (p *GitParams) normalise(c *host.Call) (err error) {
	if err := p.validate(); err != nil {
		return err
	}
	if p.Dest != "" {
		p.Dest, err = filepath.Abs(p.Dest)
		if err != nil {
			return err
		}
	}
	if p.SeparateGitDir != "" {
		p.SeparateGitDir = c.FS.RealPath(p.SeparateGitDir)
	}
	// As a URL a path honours depth, and means the same from every folder.
	path := c.ExpandUser(p.Repo)
	if beside := filepath.Join(filepath.Dir(p.Dest), path); !filepath.IsAbs(path) && !strings.Contains(path, ":") {
		if c.FS.Exists(beside) {
			path = beside
		}
		if c.FS.Exists(path) {
			path = c.FS.RealPath(path)
		}
	}
	if filepath.IsAbs(path) {
		p.Repo = "file://" + path
	}
	return nil
}

func (p *GitParams) validate() error {
	for name, text := range map[string]string{"repo": p.Repo, "version": p.Version, "remote": p.Remote} {
		if text == "" || text[0] == '-' {
			return fmt.Errorf("%s must not be empty or start with a dash, and is '%s'", name, text)
		}
	}
	umask, quoted := p.Umask.(string)
	_, notOctal := strconv.ParseUint(umask, 8, 9)
	switch {
	case p.Dest == "" && p.Clone:
		return errors.New("the destination directory must be specified unless clone=no")
	case p.Depth < 0:
		return fmt.Errorf("depth must be a positive number, not %d", p.Depth)
	case p.Umask != nil && !quoted:
		return errors.New("umask must be defined as a quoted octal integer")
	case quoted && notOctal != nil:
		return fmt.Errorf("umask must be an octal integer, not '%s'", umask)
	case p.Archive != "" && archiveFormat(p.Archive) == "":
		return fmt.Errorf("the archive's name must end in .zip, .tar, .tar.gz or .tgz: %s", p.Archive)
	}
	return nil
}

// Mask returns the parameter umask, if it is set.
func (p *GitParams) Mask() (mask fs.FileMode, set bool) {
	text, set := p.Umask.(string)
	bits, _ := strconv.ParseUint(text, 8, 9)
	return fs.FileMode(bits), set
}

// hidePassword keeps a password in the URL out of the failure.
func (p *GitParams) hidePassword(err error) error {
	address, invalid := url.Parse(p.Repo)
	if err == nil || invalid != nil {
		return err
	}
	if _, has := address.User.Password(); has {
		return errors.New(strings.ReplaceAll(err.Error(), p.Repo, address.Redacted()))
	}
	return err
}
