package bridge

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/puppet"
	"hoist/runner/internal/protocol/wire"
)

const (
	currentName = "current"
	lockPause   = 50 * time.Millisecond
)

// hostRun is a job on its host, while it holds the lock.
type hostRun struct {
	*Job
	call *host.Call
	lock host.File
	// program is the path of Command.
	program string
	// current is the release in use. stage is the new one, inside scratch, which goes when the run ends.
	current, stage, scratch string
	// rehearsal is nil unless the run is a preview's. Puppet then also gets the options in confining.
	rehearsal *puppet.Rehearsal
	confining []string
}

func init() {
	module.DefineInternal(Module, func(c *host.Call) (any, error) {
		job := &Job{}
		if err := wire.Unpack(c.Payload, job); err != nil {
			return nil, err
		}
		return run(c, job)
	})
}

func run(c *host.Call, job *Job) (*result, error) {
	r := &hostRun{Job: job, call: c}
	if err := r.findPuppet(); err != nil {
		return nil, err
	}
	if c.Previewing() {
		return r.preview()
	}
	if err := r.takeLock(); err != nil {
		return nil, err
	}
	defer r.call.FS.Flock(r.lock).Close()
	if err := r.makeScratch(); err != nil {
		return nil, err
	}
	defer func() { _ = c.FS.RemoveAll(r.scratch) }()
	if err := r.fillStage(); err != nil {
		return nil, err
	}
	return r.applyStage()
}

func (r *hostRun) findHome() (err error) {
	r.Home, err = filepath.Abs(r.call.ExpandUser(r.Home))
	if err != nil {
		return err
	}
	if strings.ContainsAny(r.Home, ":$*?[{") {
		return fmt.Errorf("Puppet would misread the path %s (puppet_host_dir), which has one of : $ * ? [ {", r.Home)
	}
	r.current = filepath.Join(r.Home, currentName)
	return nil
}

// takeLock waits for the flock on the home folder, because puppet apply takes no lock of its own.
func (r *hostRun) takeLock() error {
	if err := r.findHome(); err != nil {
		return err
	}
	if err := r.call.FS.MkdirAll(r.Home, 0o700); err != nil {
		return err
	}
	return r.lockFolder(r.Home)
}

func (r *hostRun) lockFolder(folder string) (err error) {
	r.lock, err = r.call.FS.Open(folder)
	if err != nil {
		return err
	}
	if err = r.awaitLock(); err != nil {
		_ = r.lock.Close()
	}
	return err
}

func (r *hostRun) awaitLock() error {
	began := time.Now()
	for {
		taken, err := r.call.FS.Flock(r.lock).Try()
		if taken || err != nil {
			return err
		}
		if r.Limit > 0 && time.Since(began) > r.Limit {
			return fmt.Errorf("Another run still holds the lock on %s after %s (puppet_timeout).", r.Home, r.Limit)
		}
		if err := host.Sleep(r.call.Ctx, lockPause); err != nil {
			return err
		}
	}
}

// makeScratch also removes what runs that were killed have left, which may hold data that the host no longer gets.
func (r *hostRun) makeScratch() error {
	leftovers, err := r.call.FS.Glob(filepath.Join(r.Home, "stage.*"))
	if err != nil {
		return err
	}
	for _, leftover := range leftovers {
		if err := r.call.FS.RemoveAll(leftover); err != nil {
			return err
		}
	}
	r.scratch, err = r.call.FS.MkdirTemp(r.Home, "stage.")
	r.stage = filepath.Join(r.scratch, "release")
	return err
}

func (r *hostRun) applyStage() (*result, error) {
	own, err := r.newStamp()
	if err != nil {
		return nil, err
	}
	same, err := sameRelease(r.call.FS, r.stage, r.current)
	if err != nil {
		return nil, err
	}
	last := readStamp(r.call.FS, r.current)
	outdated := last.follows(own)
	if outdated && !same {
		why := fmt.Sprintf("%s keeps its code, which the run %s fetched later than this one", r.Host, last.Run)
		r.call.Warnf("%s. Nothing was applied there.", why)
		return &result{Result: module.Result{Skipped: true}, Msg: why}, nil
	}
	r.noteEnvironment(last)
	if r.Dry {
		return r.apply(r.stage, !same)
	}
	if !outdated {
		if err := r.promote(own); err != nil {
			return nil, err
		}
	}
	return r.apply(r.current, !same)
}

func (r *hostRun) noteEnvironment(last stamp) {
	if last.Environment == "" || last.Environment == r.Environment {
		return
	}
	moves := "moves"
	if r.Dry {
		moves = "would move"
	}
	r.call.Warnf("%s %s from the Puppet environment %s to %s.", r.Host, moves, last.Environment, r.Environment)
}

// promote makes the stage the current release.
func (r *hostRun) promote(own stamp) error {
	if err := own.write(r.call.FS, r.stage); err != nil {
		return err
	}
	previous := filepath.Join(r.scratch, "previous")
	if err := r.call.FS.Rename(r.current, previous); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := r.call.FS.Rename(r.stage, r.current); err != nil {
		_ = r.call.FS.Rename(previous, r.current)
		return err
	}
	return nil
}

// fetch unpacks one of the controller's streams.
func (r *hostRun) fetch(stream string, into any) error {
	in, err := r.call.Peer.Open(stream)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	packed, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	return wire.Unpack(packed, into)
}
