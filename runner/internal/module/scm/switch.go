package scm

import (
	"cmp"
	"fmt"
)

// switchVersion checks out the version, which has been fetched. With always it does so even if HEAD is there.
func (j *checkout) switchVersion(always bool) error {
	commit, branch := j.local()
	if commit == "" {
		return j.remote.missing(j.Version, j.Repo)
	}
	// The branch may have moved since the remote listed it.
	if err := j.confirm(commit); err != nil {
		return err
	}
	if err := j.verify(commit); err != nil {
		return err
	}
	if j.Bare {
		j.result.After = cmp.Or(j.backend.Resolve("HEAD"), commit)
		return nil
	}
	if always || commit != j.state.Commit || branch != j.state.Branch {
		if err := j.moveTo(commit, branch, always); err != nil {
			return fmt.Errorf("Failed to checkout %s: %w", j.Version, err)
		}
	}
	j.result.After = commit
	return nil
}

func (j *checkout) moveTo(commit, branch string, restore bool) error {
	// As with Ansible, the first move to a branch stops at an untracked file that is in the way, and other moves replace it.
	vacant := restore && !j.state.Edited
	overwrite := vacant || branch == "" || j.state.Refs[Heads+branch] != "" || j.Depth > 0
	if !overwrite && j.state.Edited && j.state.Commit != "" {
		if err := j.backend.Checkout(j.state.Commit, j.state.Branch, true); err != nil {
			return err
		}
	}
	inTheWay := clashes(j.state.Refs, map[string]string{Heads + branch: commit})
	if branch != "" && len(inTheWay) > 0 {
		// HEAD may be on one of them.
		if err := j.backend.Checkout(commit, "", overwrite); err != nil {
			return err
		}
		for _, ref := range inTheWay {
			if err := j.setAside(ref); err != nil {
				return err
			}
		}
	}
	return j.backend.Checkout(commit, branch, overwrite)
}

// local finds the version in dest.
func (j *checkout) local() (commit, branch string) {
	branch = j.target.branch()
	if branch != "" {
		return j.backend.Resolve(j.Tracking(branch)), branch
	}
	if j.target.ref == "" && j.Refspec != "" && j.Version != "HEAD" && !isExpression(j.Version) {
		// The refspec may have made it one of the remote's branches, as is usual for pull requests.
		commit = j.backend.Resolve(j.Tracking(j.Version))
		if commit != "" {
			return commit, j.Version
		}
	}
	if _, own := j.state.Refs[Heads+j.Version]; own && j.target.ref == "" && j.Refspec == "" {
		// A branch that was made here; or one that the remote has deleted, which must not pass for up to date.
		if j.dropped(j.Version) {
			return "", ""
		}
		branch = j.Version
	}
	revision := cmp.Or(j.target.commit, j.Version)
	commit = j.backend.Resolve(revision)
	if commit == "" && (j.target.ref != "" || looksLikeCommit(revision)) {
		// No branch or tag leads to it, but most servers hand out what is asked for by name.
		if j.backend.Fetch([]string{cmp.Or(j.target.ref, revision)}, 0) == nil {
			commit = j.backend.Resolve(revision)
		}
	}
	return commit, branch
}
