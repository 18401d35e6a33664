package bridge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/puppet"
	"hoist/runner/internal/protocol/wire"
)

// preview is a dry run that leaves nothing behind: the stage is in a temporary folder, and so is all that Puppet writes.
func (r *hostRun) preview() (done *result, err error) {
	shadow := r.call
	err = puppet.Rehearse(shadow, r.program, func(rehearsal *puppet.Rehearsal) (err error) {
		r.call, r.rehearsal = rehearsal.Real, rehearsal
		r.scratch, r.stage = rehearsal.Scratch, filepath.Join(rehearsal.Scratch, "release")
		done, err = r.rehearse(shadow)
		return err
	})
	return done, err
}

func (r *hostRun) rehearse(shadow *host.Call) (*result, error) {
	if err := r.findHome(); err != nil {
		return nil, err
	}
	if err := r.foreseeHome(shadow); err != nil {
		return nil, err
	}
	// The lock keeps a real run from replacing the release while it is read.
	locked := r.Home
	if !r.call.FS.IsDir(r.Home) {
		locked = r.scratch
	}
	if err := r.lockFolder(locked); err != nil {
		return nil, err
	}
	defer r.call.FS.Flock(r.lock).Close()
	if err := r.confine(); err != nil {
		return nil, err
	}
	if err := r.fillStage(); err != nil {
		return nil, err
	}
	same, err := sameRelease(r.call.FS, r.stage, r.current)
	if err != nil {
		return nil, err
	}
	applies := !r.Dry
	r.Dry = true
	r.noteEnvironment(readStamp(r.call.FS, r.current))
	release := r.current
	if !same {
		release = r.stage
		r.rehearsal.DoubtPrograms()
	}
	done, err := r.apply(release, !same)
	shadow.Varies(append([]string{"start", "end", "delta", "cmd"}, puppet.Varying...)...)
	if !applies {
		return done, err
	}
	r.rehearsal.Foresee(done.Report, "")
	return done, cmp.Or(err, r.foreseeRelease(shadow, same))
}

// foreseeHome fails where a real run could not make its stage.
func (r *hostRun) foreseeHome(shadow *host.Call) error {
	if err := shadow.FS.MkdirAll(r.Home, 0o700); err != nil {
		return err
	}
	if err := shadow.FS.Access(r.Home, unix.W_OK); err != nil {
		return &fs.PathError{Op: "mkdir", Path: r.Home, Err: fsutil.Cause(err)}
	}
	return nil
}

func (r *hostRun) confine() error {
	env, err := r.rehearsal.Environment()
	if err != nil {
		return err
	}
	r.call.Env = slices.Concat(r.call.Env, env)
	r.confining, err = r.rehearsal.Confine(r.command(r.settings(r.stage)))
	return err
}

// foreseeRelease tells the shadow that the stage would become the current release.
func (r *hostRun) foreseeRelease(shadow *host.Call, same bool) (err error) {
	if same {
		shadow.Obscure(filepath.Join(r.current, stampName))
		return nil
	}
	change := wire.Change{Change: event.Change{Action: event.Add, Kind: "release", Name: r.current, Detail: fmt.Sprintf("%s at %.12s", r.Environment, r.Commit)}}
	if r.call.FS.IsDir(r.current) {
		change.Action = event.Modify
		change.Before, err = releaseDigest(r.call.FS, r.current)
		if err != nil {
			return err
		}
	}
	change.After, err = releaseDigest(r.call.FS, r.stage)
	shadow.Foresee(change)
	shadow.Obscure(r.current)
	return err
}

// releaseDigest stands for what sameRelease compares.
func releaseDigest(fsys host.FS, release string) (string, error) {
	entries, err := listRelease(fsys, release)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry, content := entries[name], ""
		if fsutil.IsLink(entry) {
			content, err = fsys.Readlink(entry.path)
		} else if entry.Mode().IsRegular() {
			content, err = fsutil.Checksum(fsys, entry.path, "sha256")
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintf(digest, "%q %d %q\n", name, entry.Mode(), content)
	}
	return fsutil.Hex(digest), nil
}
