package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/async"
	"hoist/runner/internal/protocol/wire"
)

const (
	// A module that has overrun has this long to end its command.
	overrunGrace = 5 * time.Second
	// lockFD is where a job inherits its lock.
	lockFD = 3
)

// job is what a job's process reads from its stdin.
type job struct {
	Path    string
	Request []byte
}

// jobProgress is what is known of a job that has no result.
type jobProgress struct {
	Started     bool   `out:"started"`
	Finished    bool   `out:"finished"`
	JobID       string `out:"ansible_job_id"`
	ResultsFile string `out:"results_file"`
}

// startJob starts the request as a job, and returns the job's id as a result.
func startJob(ctx context.Context, request wire.Request) *value.Map {
	id := fmt.Sprintf("j%d.%d", rand.Int64N(1e12), os.Getpid())
	state := jobProgress{Started: true, JobID: id, ResultsFile: async.JobPath(&host.Call{Ctx: ctx, Host: host.Real(), Request: request}, id)}
	result := value.NewMap("changed", false)
	if err := spawnJob(state, request); err != nil {
		module.Fail(result, fmt.Errorf("could not start the background job: %w", err))
		return result
	}
	result.Update(toMap(state))
	result.Set("changed", true)
	return result
}

func toMap(v any) *value.Map {
	m, _ := value.From(v).(*value.Map)
	return m
}

func spawnJob(state jobProgress, request wire.Request) (err error) {
	encoded, err := wire.EncodeRequest(request)
	if err != nil {
		return err
	}
	input, err := wire.Pack(job{Path: state.ResultsFile, Request: encoded})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(state.ResultsFile), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(state.ResultsFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() {
		_ = file.Close()
		if err != nil {
			_ = os.Remove(state.ResultsFile)
		}
	}()
	if _, err := file.WriteString(value.JSON(toMap(state), value.JSONOptions{})); err != nil {
		return err
	}
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) // on a filesystem with no locks, a dead job goes unnoticed
	return detach(file, input)
}

// detach hands the job its input over a pipe, because the arguments may hold secrets.
func detach(lock *os.File, input []byte) error {
	self := "/proc/self/exe" // good even if a task has deleted the cache
	if _, err := os.Stat(self); err != nil || runtime.GOOS != "linux" {
		self, err = os.Executable()
		if err != nil {
			return err
		}
	}
	cmd := &exec.Cmd{
		Path: self, Args: []string{"hoist-agent", wire.AgentFlag, wire.ModeJob},
		ExtraFiles: []*os.File{lock}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	_, err = stdin.Write(input)
	err = errors.Join(err, stdin.Close())
	go func() { _ = cmd.Wait() }()
	return err
}

// runJob is the whole life of a job's process.
func runJob() error {
	syscall.CloseOnExec(lockFD)
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	var j job
	if err := wire.Unpack(input, &j); err != nil {
		return err
	}
	request, err := wire.DecodeRequest(j.Request)
	if err != nil {
		return err
	}
	return storeResult(j.Path, runWithin(time.Duration(request.Async)*time.Second, request))
}

func runWithin(limit time.Duration, request wire.Request) *value.Map {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan *value.Map, 1)
	go func() { done <- module.Run(ctx, request, wire.Peer{}.Complete()) }()
	select {
	case result := <-done:
		if ctx.Err() == nil {
			return result
		}
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(overrunGrace):
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return value.NewMap("failed", true, "msg", "the job was told to end")
	}
	return value.NewMap("failed", true, "msg", "Timeout exceeded", "child_pid", os.Getpid())
}

func storeResult(path string, result *value.Map) error {
	temporary := path + ".tmp"
	err := os.WriteFile(temporary, []byte(value.JSON(result, value.JSONOptions{})), 0o600)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}
