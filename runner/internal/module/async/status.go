// Package async holds async_status, which asks after a background job. The agent starts and runs the jobs.
//
// A job is a process of its own, and one file of JSON that says that it has started until its result replaces
// that. The job holds a lock on the first file, so that a job which has died is not taken for a running one.
package async

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

type statusParams struct {
	JobID string `arg:"jid,required" doc:"The job's id, from the ansible_job_id of the task that started it."`
	Mode  string `arg:"mode" default:"status" choices:"status,cleanup" doc:"Whether to report on the job, or to delete its result."`
}

func init() {
	module.Define(modspec.Spec{
		Name: wire.JobStatus, Summary: "Reports on a job that async started.",
	}, status)
}

// JobPath returns the file of a job.
func JobPath(c *host.Call, id string) string {
	return filepath.Join(c.ExpandPath(cmp.Or(c.AsyncDir, "~/.ansible_async")), id)
}

func status(c *host.Call, p *statusParams) (*value.Map, error) {
	path := JobPath(c, p.JobID)
	result := value.NewMap("changed", false, "started", true, "finished", true, "stdout", "", "stderr", "",
		"stdout_lines", value.NewList(), "stderr_lines", value.NewList(), "ansible_job_id", p.JobID)
	cleanup := p.Mode == "cleanup"
	if cleanup {
		result.Set("erased", path)
	} else {
		result.Set("results_file", path)
	}
	if info, err := c.FS.Stat(path); errors.Is(err, fs.ErrNotExist) || !filepath.IsLocal(p.JobID) || err == nil && info.IsDir() {
		return result, errors.New("could not find job")
	}
	if cleanup {
		result.Update(value.NewMap("started", false, "finished", false))
		return result, c.FS.Remove(path)
	}
	state, err := readJob(c.FS, path)
	if err != nil {
		return result, err
	}
	// The engine makes the lines of a module's own output.
	for _, stream := range []string{"stdout", "stderr"} {
		if state.Has(stream) {
			result.Delete(stream + "_lines")
		}
	}
	result.Update(state)
	return result, nil
}

// readJob returns the job's result, or its progress if it is running.
func readJob(fsys host.FS, path string) (*value.Map, error) {
	state, abandoned, err := readState(fsys, path)
	if abandoned {
		// The job may have stored its result and exited between the opening and the lock.
		state, abandoned, err = readState(fsys, path)
	}
	if abandoned {
		return nil, errors.New("the job ended without a result: it was killed, or the host restarted")
	}
	return state, err
}

func readState(fsys host.FS, path string) (state *value.Map, abandoned bool, err error) {
	file, err := fsys.Open(path)
	if err != nil {
		return nil, false, err
	}
	flock := fsys.Flock(file)
	defer flock.Close()
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, false, err
	}
	parsed, _ := value.ParseJSON(string(text))
	state, ok := parsed.(*value.Map)
	if !ok {
		return nil, false, fmt.Errorf("could not parse job output: %s", text)
	}
	running := state.Has("results_file") && state.At("finished") == false
	return state, running && flock.TryShared(), nil
}
