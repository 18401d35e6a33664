package scm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"hoist/runner/internal/host"
)

// checkout is one run of the git module. It makes every decision, for both backends.
type checkout struct {
	*Program
	backend Backend
	result  gitResult
	state   State
	remote  Listing
	target  target
	// confirmed is the commit that the controller was last asked about.
	confirmed string
}

func (j *checkout) run() error {
	gitDir, err := j.GitDir(j.call.FS)
	switch {
	case err != nil:
		return err
	case j.Dest != "" && (j.call.FS.Exists(filepath.Join(gitDir, "config")) || j.call.FS.Exists(filepath.Join(gitDir, "commondir"))):
		err = j.existing(gitDir)
	case j.dry() || !j.GitParams.Clone:
		return j.describeClone()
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
	j.remote, err = j.backend.List()
	if err != nil {
		return fmt.Errorf("cannot read the repository %s: %w", j.Repo, err)
	}
	name := j.Version
	if name == "HEAD" {
		name = j.followed()
	}
	j.target = j.remote.find(name)
	switch {
	case j.target.ref != "" || j.Version != "HEAD":
		return j.confirm(j.target.commit)
	case len(j.remote.Refs) == 0:
		return fmt.Errorf("the repository %s has no commits", j.Repo)
	}
	return j.remote.missing(name, j.Repo)
}

// followed returns the branch that the version HEAD stands for.
func (j *checkout) followed() string {
	branch := cmp.Or(j.state.Branch, j.state.Default)
	if branch != "" && !j.dropped(branch) {
		return branch
	}
	if j.state.Branch != "" && j.remote.Default != "" && !j.Bare {
		j.call.Warnf("The remote no longer has the branch %s, so %s follows its default branch, %s.", branch, j.Dest, j.remote.Default)
	}
	return cmp.Or(j.remote.Default, branch, "HEAD")
}

// expected is the commit that a real run would reach, as far as that can be told without fetching.
func (j *checkout) expected() (string, error) {
	commit := cmp.Or(j.target.commit, j.throughRefspec())
	if commit == "" {
		commit = j.remote.find(strings.TrimPrefix(j.Version, j.Remote+"/")).commit
	}
	if commit == "" && j.result.Before != nil {
		commit = j.backend.Resolve(j.Version)
	}
	if commit == "" && !looksLikeCommit(j.Version) && j.Refspec == "" && !isExpression(j.Version) {
		return "", j.remote.missing(j.Version, j.Repo)
	}
	return cmp.Or(commit, j.Version), nil
}

func (j *checkout) describeClone() (err error) {
	if err := j.aim(); err != nil {
		return err
	}
	if j.GitParams.Clone {
		if err := j.checkVacant(); err != nil {
			return err
		}
	}
	j.result.After, err = j.expected()
	if err != nil {
		return err
	}
	j.result.Changed = true
	j.showDiff()
	return j.foreseeClone()
}

func (j *checkout) checkVacant() error {
	if entries, err := j.call.FS.ReadDir(j.Dest); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("destination path '%s' already exists and is not an empty directory", j.Dest)
	}
	if j.SeparateGitDir != "" && j.call.FS.Exists(j.SeparateGitDir) {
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
	_, absent := j.call.FS.Lstat(j.Dest)
	if err := j.fill(); err != nil {
		if removeErr := j.removeClone(j.call.FS, absent == nil); removeErr != nil {
			j.call.Warnf("The failed clone could not be removed: %v", removeErr)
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

// removeClone removes a clone that failed. The folder itself stays if it was there before.
func (p *GitParams) removeClone(fsys host.FS, keepFolder bool) error {
	doomed := []string{p.SeparateGitDir, p.Dest}
	if keepFolder {
		entries, _ := fsys.ReadDir(p.Dest)
		doomed = doomed[:1]
		for _, entry := range entries {
			doomed = append(doomed, filepath.Join(p.Dest, entry.Name()))
		}
	}
	var err error
	for _, path := range doomed {
		err = errors.Join(err, fsys.RemoveAll(path))
	}
	return err
}

func (j *checkout) existing(gitDir string) (err error) {
	gitDir, err = j.relocate(gitDir)
	if err != nil {
		return err
	}
	unfinished := j.unfinished(gitDir)
	if !j.Update && !unfinished {
		// The checkout need only be there. It may since have been given to another user, and then git will not read it.
		commit := j.backend.Resolve("HEAD")
		if commit == "" {
			j.call.Warnf("The commit of %s is not known: it has none, belongs to another user, or is damaged.", j.Dest)
		}
		j.result.Before, j.result.After = &commit, commit
		return nil
	}
	j.state, err = j.backend.Inspect()
	if err != nil {
		return err
	}
	j.state.Edited = j.state.Edited && !unfinished
	j.result.Before, j.result.After = &j.state.Commit, j.state.Commit
	if j.state.Edited && !j.Force {
		return fmt.Errorf("Local modifications exist in the destination: %s (force=no).", j.Dest)
	}
	if err := j.aim(); err != nil {
		return err
	}
	return j.update(unfinished || j.state.Edited)
}

// unfinished knows a clone that was killed before its checkout. Its missing files are nobody's edits.
func (j *checkout) unfinished(gitDir string) bool {
	if j.Bare || j.call.FS.Exists(filepath.Join(gitDir, "index")) {
		return false
	}
	entries, _ := j.call.FS.ReadDir(j.Dest)
	return len(entries) == 1
}

func (j *checkout) update(restore bool) (err error) {
	moved := !sameURL(j.call.FS, j.state.URL, j.Repo)
	plan, err := j.planFetch()
	if err != nil {
		return err
	}
	j.result.URLChanged = &moved
	if j.dry() && !j.Bare {
		j.result.After, err = j.expected()
	} else if !j.dry() {
		err = j.advance(moved, plan, restore)
	}
	if err != nil {
		return err
	}
	if j.state.Edited {
		j.result.Msg = "Local modifications exist in the destination: " + j.Dest
	}
	advanced := j.result.After != j.state.Commit
	if j.Bare {
		// A bare repository is its refs, and its HEAD may name none of them.
		advanced = plan.refspecs != nil || advanced && j.state.Commit != ""
	}
	if restore || moved || advanced {
		j.result.Changed = true
	}
	if err := j.submodules(); err != nil {
		return err
	}
	j.foreseeUpdate(plan)
	return nil
}

func (j *checkout) advance(moved bool, plan fetchPlan, restore bool) error {
	if moved {
		if err := j.backend.SetURL(); err != nil {
			return err
		}
		j.result.Changed = true
	}
	if err := j.prune(plan.inTheWay); err != nil {
		return err
	}
	if err := j.fetch(plan.refspecs, j.depth()); err != nil {
		return err
	}
	if err := j.fetchExtra(); err != nil {
		return err
	}
	return j.switchVersion(restore)
}

func (j *checkout) relocate(gitDir string) (string, error) {
	if j.SeparateGitDir == "" || j.call.FS.RealPath(gitDir) == j.SeparateGitDir {
		return gitDir, nil
	}
	if j.call.FS.Exists(j.SeparateGitDir) {
		return "", fmt.Errorf("Separate-git-dir path %s already exists.", j.SeparateGitDir)
	}
	j.result.DirBefore, j.result.DirNow, j.result.Changed = gitDir, j.SeparateGitDir, true
	if !j.call.Check {
		j.call.Assume("moves a git repository")
		j.call.Obscure(j.SeparateGitDir)
	}
	if j.dry() {
		return gitDir, nil
	}
	_, err := j.git("init", "--quiet", "--separate-git-dir="+j.SeparateGitDir)
	return j.SeparateGitDir, err
}

func (j *checkout) showDiff() {
	switch r := &j.result; {
	case !j.call.Diff:
	case r.Before == nil:
		r.Diff = []host.Diff{{Prepared: ">> Newly checked out " + r.After}}
	case *r.Before != r.After:
		text, err := j.diff(*r.Before, r.After, j.target.ref)
		if err != nil {
			text = fmt.Sprintf(">> Failed to get proper diff between %s and %s:\n>> %v", *r.Before, r.After, j.hidePassword(err))
		}
		r.Diff = []host.Diff{{Prepared: cmp.Or(text, ">> No visual differences between "+*r.Before+" and "+r.After)}}
	}
}
