// Package wire holds the messages between the controller and the agent.
package wire

import (
	"errors"
	"io"

	"hoist/runner/internal/base/value"
)

// JobStatus is the module that answers for background jobs.
const JobStatus = "async_status"

// Request asks the agent to run one module.
type Request struct {
	// Module is the short name that the module registered.
	Module string
	// Args are rendered, and hold plain data only.
	Args        *value.Map
	Check, Diff bool
	// Env holds the task's `environment`, as NAME=value.
	Env       []string
	Verbosity int
	// Payload is what a module's action tells it besides the user's arguments: see Pack.
	Payload []byte
	// Content is that of the one small file which the payload describes. It spares the module a stream, and means nothing else.
	Content []byte
	// Defaults holds the module_defaults of the modules that this one may hand its work to, by their short names.
	// Text in place of a mapping says why they could not be rendered.
	Defaults *value.Map
	// Async, in seconds, runs the module as a background job that outlives the connection and is ended after that long.
	// The reply is then the job's id, for JobStatus. AsyncDir holds the jobs' results.
	Async    int
	AsyncDir string
	// IfCurrent has the agent decline the request if a new session would differ from its own.
	IfCurrent bool
	// Pythons asks which of these programs the host has. Reply.Python names the first.
	Pythons []string
	// AnswersCancel says that the module tells what it had done when it is cancelled. That result then comes with the context's error.
	AnswersCancel bool
	// Watched asks whether the module did anything but read. Reply.OnlyRead answers.
	Watched bool
	// Ticket, if it is not zero, joins a watched request and the Probes that are to follow it.
	Ticket uint64
	// Preview is nil for a request that is to be run for real.
	Preview *Preview
	// Live is set by the Client when its Peer takes lines of output.
	Live bool
}

// AskAfter returns a request for the state of the job that r started.
func (r Request) AskAfter(job string) Request { return r.aboutJob(job, "status") }

// CleanUpAfter returns a request that deletes the stored result of the job that r started.
func (r Request) CleanUpAfter(job string) Request { return r.aboutJob(job, "cleanup") }

func (r Request) aboutJob(job, mode string) Request {
	return Request{Module: JobStatus, Args: value.NewMap("jid", job, "mode", mode), Env: r.Env, AsyncDir: r.AsyncDir}
}

// HandedTo returns the request as another module is to get it: with that module's defaults under the arguments.
func (r Request) HandedTo(module string) (Request, error) {
	if problem, ok := r.Defaults.At(module).(string); ok {
		return r, errors.New(problem)
	}
	defaults, _ := r.Defaults.At(module).(*value.Map)
	args := defaults.Clone()
	args.Update(r.Args)
	if r.Args != nil {
		args.Pos = r.Args.Pos
	}
	r.Module, r.Args, r.Defaults = module, args, nil
	return r, nil
}

// Peer is all that a running module may ask of the controller. A nil function refuses.
// Names mean nothing but what the module's action offers under them.
type Peer struct {
	// Open streams a file from the controller.
	Open func(name string) (io.ReadCloser, error)
	// Create streams a file to the controller. Close reports whether it was stored.
	// A stream that breaks is not closed: its writer's Abort method is called, if it has one.
	Create func(name string) (io.WriteCloser, error)
	// Output takes a command's lines as they come.
	Output func(line string, stderr bool)
}
