package scm

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// What is in this file always needs the git program.

// hasSubmodules reports whether there are any to look after. Removing the last one leaves an empty file.
func (p *GitParams) hasSubmodules(fsys host.FS) bool {
	list, err := fsys.Stat(filepath.Join(p.Dest, ".gitmodules"))
	return p.Recursive && !p.Bare && err == nil && list.Size() > 0
}

func (j *checkout) submodules() error {
	if !j.hasSubmodules(j.call.FS) {
		return nil
	}
	before, err := j.git("submodule", "status", "--recursive")
	if err != nil {
		return err
	}
	// A line starts with - for a submodule that is missing, and with + for one that is not at the recorded commit.
	marked := func(mark string) bool { return strings.Contains("\n"+before, "\n"+mark) }
	stale := marked("-") || marked("+") && !j.TrackSubmodules
	if !j.dry() && (stale || j.TrackSubmodules || j.state.Edited) {
		after, err := j.updateSubmodules()
		if err != nil {
			return fmt.Errorf("Failed to init/update submodules: %w", err)
		}
		stale = !slices.Equal(submoduleCommits(before), submoduleCommits(after)) || marked("-") && after != before
	}
	j.result.Submodules, j.result.Changed = stale, j.result.Changed || stale
	return nil
}

func submoduleCommits(status string) []string {
	var commits []string
	for line := range strings.Lines(status) {
		commit, _, _ := strings.Cut(line[1:], " ")
		commits = append(commits, commit)
	}
	return commits
}

func (j *checkout) updateSubmodules() (status string, err error) {
	update := []string{"submodule", "update", "--init", "--recursive"}
	if j.TrackSubmodules {
		update = append(update, "--remote")
	}
	if j.Force {
		update = append(update, "--force")
	}
	for _, args := range [][]string{{"submodule", "sync", "--recursive"}, update} {
		if _, err := j.git(args...); err != nil {
			return "", err
		}
	}
	return j.git("submodule", "status", "--recursive")
}

func (j *checkout) verify(commit string) error {
	if !j.VerifyCommit {
		return nil
	}
	args := []string{"verify-commit", "--raw", commit}
	if _, annotated := j.remote.Refs[j.target.ref+Peeled]; annotated {
		args = []string{"verify-tag", "--raw", j.remote.Refs[j.target.ref]}
	}
	out, err := j.gitIn(j.Dest, args...)
	if err != nil {
		return fmt.Errorf("Failed to verify GPG signature of commit/tag %q: %w", j.Version, err)
	}
	keys := signingKeys(out.Stderr)
	if len(j.GPGAllowlist) > 0 && !slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(j.GPGAllowlist, key) }) {
		return fmt.Errorf("The gpg_allowlist does not include the public key %q for this commit", strings.Join(keys, " or "))
	}
	return nil
}

// signingKeys returns the fingerprints of the key that made a valid signature, and of its primary key.
func signingKeys(status string) []string {
	const signer, primary = 2, 11
	for line := range strings.Lines(status) {
		if words := strings.Fields(line); strings.HasPrefix(line, "[GNUPG:] VALIDSIG ") && len(words) > signer {
			return slices.Compact(append([]string{words[signer]}, words[min(primary, len(words)):]...))
		}
	}
	return nil
}

func archiveFormat(name string) string {
	return map[string]string{".zip": "zip", ".tar": "tar", ".gz": "tar.gz", ".tgz": "tgz"}[filepath.Ext(name)]
}

func (j *checkout) pack(revision string, into host.File) error {
	args := []string{"archive", "--format=" + archiveFormat(j.Archive), "--prefix=" + j.ArchivePrefix}
	if !j.call.Previewing() {
		_, err := j.git(append(args, "--output="+into.Name(), revision)...)
		return err
	}
	// git cannot open a file of the shadow.
	command, err := j.command(j.Dest, append(args, revision))
	if err != nil {
		return err
	}
	command.Stdout = into
	if _, err := j.call.Must(command); err != nil {
		return err
	}
	_, err = into.Seek(0, io.SeekStart)
	return err
}

// archive builds the archive afresh, and keeps it if it differs.
func (j *checkout) archive() error {
	if j.Archive == "" || j.dry() && j.result.Changed {
		return nil
	}
	scratch, err := j.call.FS.CreateTemp("", "hoist-archive-")
	if err != nil {
		return err
	}
	defer func() { _, _ = scratch.Close(), j.call.FS.Remove(scratch.Name()) }()
	revision := j.result.After
	if j.Bare || !j.Update {
		revision = j.Version
	}
	if err := j.pack(revision, scratch); err != nil {
		return fmt.Errorf("Failed to perform archive operation: %w", err)
	}
	fresh, err := fsutil.Checksum(j.call.FS, scratch.Name(), "sha256")
	if old, _ := fsutil.Checksum(j.call.FS, j.Archive, "sha256"); err != nil || old == fresh {
		return err
	}
	var options fsutil.WriteOptions
	if mask, set := j.Mask(); set {
		options.NewMode = 0o666 &^ uint32(mask)
	}
	j.result.Changed = true
	_, err = fsutil.Write(j.call, j.Archive, scratch, options)
	return err
}
