package scm

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
)

// checkout is one run of the git module. It makes every decision, for both backends.
type checkout struct {
	*Program
	backend Backend
	result  gitResult
	state   State
	remote  Listing
	target  target
}

func (j *checkout) run() error {
	gitDir, err := j.GitDir()
	switch {
	case err != nil:
		return err
	case j.Dest != "" && (fsutil.Exists(filepath.Join(gitDir, "config")) || fsutil.Exists(filepath.Join(gitDir, "commondir"))):
		err = j.existing(gitDir)
	case j.call.Check || !j.GitParams.Clone:
		return j.preview()
	default:
		err = j.create()
	}
	if err != nil {
		return err
	}
	j.showDiff()
	return j.archive()
}

// aim asks the remote what version means now.
func (j *checkout) aim() (err error) {
	if j.remote, err = j.backend.List(); err != nil {
		return fmt.Errorf("cannot read the repository %s: %w", j.Repo, err)
	}
	name := j.Version
	if name == "HEAD" {
		name = cmp.Or(j.state.Branch, j.remote.Default, name)
	}
	j.target = j.remote.find(name)
	switch {
	case j.target.ref != "" || j.Version != "HEAD":
		return nil
	case len(j.remote.Refs) == 0:
		return fmt.Errorf("the repository %s has no commits", j.Repo)
	}
	return j.remote.missing(name, j.Repo)
}

// expected is the commit that a real run would reach, as far as that can be told without fetching.
func (j *checkout) expected() (string, error) {
	commit := j.target.commit
	if commit == "" {
		commit = j.remote.find(strings.TrimPrefix(j.Version, j.Remote+"/")).commit
	}
	if commit == "" && j.result.Before != nil {
		commit = j.backend.Resolve(j.Version)
	}
	if commit == "" && !looksLikeCommit(j.Version) && j.Refspec == "" && !strings.ContainsAny(j.Version, "^~") {
		return "", j.remote.missing(j.Version, j.Repo)
	}
	return cmp.Or(commit, j.Version), nil
}

func (j *checkout) preview() (err error) {
	if err := j.aim(); err != nil {
		return err
	}
	if j.GitParams.Clone {
		if err := j.checkVacant(); err != nil {
			return err
		}
	}
	if j.result.After, err = j.expected(); err != nil {
		return err
	}
	j.result.Changed = true
	j.showDiff()
	return nil
}

func (j *checkout) checkVacant() error {
	if entries, err := os.ReadDir(j.Dest); len(entries) > 0 || err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("destination path '%s' already exists and is not an empty directory", j.Dest)
	}
	if j.SeparateGitDir != "" && fsutil.Exists(j.SeparateGitDir) {
		return fmt.Errorf("the separate_git_dir %s already exists", j.SeparateGitDir)
	}
	return nil
}

// create leaves nothing behind if it fails, so that the next run starts afresh.
func (j *checkout) create() error {
	if err := j.aim(); err != nil {
		return err
	}
	if err := j.checkVacant(); err != nil {
		return err
	}
	existed := fsutil.Exists(j.Dest)
	if err := j.fill(); err != nil {
		if stuck := j.Vacate(existed); stuck != nil {
			j.call.Warnf("The failed clone could not be removed: %v", stuck)
		}
		return err
	}
	j.result.Changed = true
	return j.submodules()
}

func (j *checkout) fill() error {
	options := CloneOptions{Listing: j.remote, Depth: j.depth()}
	if j.narrow() && j.target.shortName() != j.target.ref {
		options.Only = j.target.shortName()
	}
	if err := j.backend.Clone(options); err != nil {
		return err
	}
	if err := j.fetchExtra(); err != nil {
		return err
	}
	return j.switchVersion(true)
}

// Vacate removes a clone that failed. The folder itself stays if it was there before.
func (p *GitParams) Vacate(keepFolder bool) error {
	doomed := []string{p.SeparateGitDir, p.Dest}
	if keepFolder {
		entries, _ := os.ReadDir(p.Dest)
		doomed = doomed[:1]
		for _, entry := range entries {
			doomed = append(doomed, filepath.Join(p.Dest, entry.Name()))
		}
	}
	var err error
	for _, path := range doomed {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

func (j *checkout) existing(gitDir string) (err error) {
	if gitDir, err = j.relocate(gitDir); err != nil {
		return err
	}
	if j.state, err = j.backend.Inspect(); err != nil {
		return err
	}
	// A clone that was killed before its checkout has no index, and its missing files are nobody's edits.
	unfinished := !j.Bare && !fsutil.Exists(filepath.Join(gitDir, "index"))
	if unfinished {
		entries, _ := os.ReadDir(j.Dest)
		unfinished = len(entries) == 1
		j.state.Edited = j.state.Edited && !unfinished
	}
	j.result.Before, j.result.After = &j.state.Commit, j.state.Commit
	if !j.Update && !unfinished {
		return nil
	}
	if j.state.Edited && !j.Force {
		return fmt.Errorf("Local modifications exist in the destination: %s (force=no).", j.Dest)
	}
	if err := j.aim(); err != nil {
		return err
	}
	return j.update(unfinished || j.state.Edited)
}

func (j *checkout) update(restore bool) (err error) {
	moved := !sameURL(j.state.URL, j.Repo)
	refspecs, err := j.outdated()
	if err != nil {
		return err
	}
	j.result.URLChanged = &moved
	if j.call.Check && !j.Bare {
		j.result.After, err = j.expected()
	} else if !j.call.Check {
		err = j.advance(moved, refspecs, restore)
	}
	if err != nil {
		return err
	}
	if j.state.Edited {
		j.result.Msg = "Local modifications exist in the destination: " + j.Dest
	}
	// A bare repository is its refs.
	if restore || moved || j.result.After != j.state.Commit || j.Bare && refspecs != nil {
		j.result.Changed = true
	}
	return j.submodules()
}

func (j *checkout) advance(moved bool, refspecs []string, restore bool) error {
	if moved {
		if err := j.backend.SetURL(); err != nil {
			return err
		}
		j.result.Changed = true
	}
	if err := j.fetch(refspecs, j.depth()); err != nil {
		return err
	}
	if err := j.fetchExtra(); err != nil {
		return err
	}
	return j.switchVersion(restore)
}

// switchVersion checks out the version, which has been fetched. With always it does so even if HEAD is there.
func (j *checkout) switchVersion(always bool) error {
	commit, branch := j.local()
	if commit == "" {
		return j.remote.missing(j.Version, j.Repo)
	}
	if err := j.verify(commit); err != nil {
		return err
	}
	if j.Bare {
		j.result.After = cmp.Or(j.backend.Resolve("HEAD"), commit)
		return nil
	}
	if always || commit != j.state.Commit || branch != j.state.Branch {
		if err := j.backend.Checkout(commit, branch); err != nil {
			return fmt.Errorf("Failed to checkout %s: %w", j.Version, err)
		}
	}
	j.result.After = commit
	return nil
}

// local finds the version in dest.
func (j *checkout) local() (commit, branch string) {
	if branch = j.target.branch(); branch != "" {
		return j.backend.Resolve(j.Tracking(branch)), branch
	}
	if _, own := j.state.Refs[Heads+j.Version]; own && j.target.ref == "" && j.Refspec == "" {
		// A branch that was made here; or one that the remote has deleted, which must not pass for up to date.
		if _, followed := j.state.Refs[j.Tracking(j.Version)]; followed {
			return "", ""
		}
		branch = j.Version
	}
	revision := cmp.Or(j.target.commit, j.Version)
	if commit = j.backend.Resolve(revision); commit == "" && (j.target.ref != "" || looksLikeCommit(revision)) {
		// No branch or tag leads to it, but most servers hand out what is asked for by name.
		if j.backend.Fetch([]string{cmp.Or(j.target.ref, revision)}, 0) == nil {
			commit = j.backend.Resolve(revision)
		}
	}
	return commit, branch
}

func (j *checkout) relocate(gitDir string) (string, error) {
	if j.SeparateGitDir == "" || fsutil.RealPath(gitDir) == j.SeparateGitDir {
		return gitDir, nil
	}
	if fsutil.Exists(j.SeparateGitDir) {
		return "", fmt.Errorf("Separate-git-dir path %s already exists.", j.SeparateGitDir)
	}
	j.result.DirBefore, j.result.DirNow, j.result.Changed = gitDir, j.SeparateGitDir, true
	if j.call.Check {
		return gitDir, nil
	}
	_, err := j.git("init", "--quiet", "--separate-git-dir="+j.SeparateGitDir)
	return j.SeparateGitDir, err
}

func (j *checkout) showDiff() {
	switch r := &j.result; {
	case !j.call.Diff:
	case r.Before == nil:
		r.Diff = []module.Diff{{Prepared: ">> Newly checked out " + r.After}}
	case *r.Before != r.After:
		text, err := j.diff(*r.Before, r.After, j.target.ref)
		if err != nil {
			text = fmt.Sprintf(">> Failed to get proper diff between %s and %s:\n>> %v", *r.Before, r.After, j.hidePassword(err))
		}
		r.Diff = []module.Diff{{Prepared: cmp.Or(text, ">> No visual differences between "+*r.Before+" and "+r.After)}}
	}
}
