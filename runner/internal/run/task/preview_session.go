package task

import (
	"context"
	"errors"
	"io"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/host"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// previewSession runs an item's requests on a host's shadow. Only a task with `check_mode: false` gets past it.
type previewSession struct {
	conn.Session
	item *item
	host string
	// as is the become user, if that exists only in the shadow. The Session is then root's.
	as string
}

// previewed returns the session that stands for a real one. become gives the same session with another become user.
func (it *item) previewed(real conn.Session, name string, become func(user string) (conn.Session, error)) (conn.Session, error) {
	s := &previewSession{Session: real, item: it, host: name}
	user := real.Endpoint().BecomeUser
	if it.forecast.forced || !it.runner.Preview.IsNewUser(name, user) {
		return s, nil
	}
	var err error
	s.as = user
	s.Session, err = become("root")
	return s, err
}

func (s *previewSession) Unwrap() conn.Session { return s.Session }

func (s *previewSession) Endpoint() conn.Endpoint {
	endpoint := s.Session.Endpoint()
	if s.as != "" {
		endpoint.BecomeUser = s.as
	}
	return endpoint
}

// read is the doubt about all that the item has rendered, which by now includes its files and its connection's variables.
func (s *previewSession) read() *value.Doubt {
	return value.Worse(s.item.forecast.arguments, s.item.job.doubts.Worst)
}

var errUnknownValue = errors.New("the task needs a value that is not known")

func (s *previewSession) Run(ctx context.Context, request wire.Request, peer wire.Peer) (wire.Reply, error) {
	f, step := s.item.forecast, s.item.job.step
	if s.read().AtLeast(value.Missing) {
		return wire.Reply{}, errUnknownValue
	}
	if f.forced {
		reply, err := s.Session.Run(ctx, request, peer)
		return reply, s.explain(err)
	}
	request.Preview = &wire.Preview{
		Step: step.ID, Guessed: s.read().AtLeast(value.Varying), Memory: s.item.runner.Preview.Memory,
		As: s.as, PlainSudo: s.Endpoint().PlainSudo,
		Alongside: request.Preview != nil && request.Preview.Alongside,
	}
	reply, err := s.Session.Run(ctx, request, peer)
	if err != nil {
		return reply, s.explain(err)
	}
	if reply.Verdict == nil {
		return reply, f.GiveUp("got no verdict from its host")
	}
	if reply.Verdict.AskedServer {
		s.doubtServer()
	}
	s.item.runner.Preview.Answered(step, s.host, reply.Verdict)
	f.take(reply.Verdict, !refusesArguments(request, reply))
	return reply, nil
}

// doubtServer allows for a server whose answer rests on what earlier tasks change. It may be on any machine.
func (s *previewSession) doubtServer() {
	if _, changed := s.item.runner.Preview.Changed(s.host, false); changed {
		s.item.forecast.Assume("asks a server, which does not see what earlier tasks change")
	}
}

// explain makes a failure to log in or to become unknown, where an earlier step may be what allows that.
func (s *previewSession) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	preview := s.item.runner.Preview
	if cause := preview.MayOpen(s.item.job.step, s.host); cause != nil {
		s.item.forecast.note(doubtOf(cause, value.Missing))
	}
	return err
}

// refusesArguments reports whether a module has failed as it would on any host.
func refusesArguments(request wire.Request, reply wire.Reply) bool {
	spec := modspec.Lookup(request.Module)
	return reply.Status == event.Failed && spec != nil && spec.Check(request.Args) != nil
}

func (f *forecast) take(verdict *wire.Verdict, dependsOnHost bool) {
	switch verdict.Certainty {
	case event.Certain:
	case event.Assumed:
		f.note(&value.Doubt{Level: value.Assumed, Step: verdict.Blamed, Reason: verdict.Reason})
	default:
		f.note(&value.Doubt{Level: value.Missing, Step: verdict.Blamed, Reason: verdict.Reason})
	}
	f.Varies(verdict.Varying...)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.changes = append(f.changes, verdict.Changes...)
	f.reached = f.reached || dependsOnHost
}

func (s *previewSession) Raw(ctx context.Context, command string, stdin io.Reader) (conn.RawOutput, error) {
	switch {
	case s.read().AtLeast(value.Missing):
		return conn.RawOutput{}, errUnknownValue
	case !s.item.forecast.forced:
		return conn.RawOutput{}, &host.UnforeseenError{Reason: "runs a command"}
	}
	out, err := s.Session.Raw(ctx, command, stdin)
	return out, s.explain(err)
}

func (s *previewSession) NoteChange(controllerToo bool) {
	if s.item.forecast.forced {
		s.Session.NoteChange(controllerToo)
	}
}

// obscureWritten tells the shadow of the files that an item is sure to write, if what it writes is not known.
func (it *item) obscureWritten(p *prepared) {
	f, spec := it.forecast, it.task.Module.Spec
	lacksDelegate := it.task.Setting(playbook.DelegateTo) != nil && p.delegate == ""
	if f.mayNotRun() || !f.arguments.AtLeast(value.Missing) || it.job.loopDoubt.AtLeast(value.Missing) || lacksDelegate {
		return
	}
	defer it.job.doubts.Take()
	var paths []string
	for _, param := range spec.ParamsFor(modspec.Written) {
		path, err := it.job.newTemplar(it.scope).Resolve(param.In(it.task.Args))
		if text, isText := path.(string); isText && err == nil && !it.job.doubts.Take().AtLeast(value.Varying) {
			paths = append(paths, text)
		}
	}
	if paths == nil {
		return
	}
	// The request is not the item's, and has nothing to add to its result.
	it.forecast = &forecast{}
	defer func() { it.forecast = f }()
	if session, err := it.session(it.workingHost(p)); err == nil {
		_, _ = session.Run(it.job.ctx, wire.Request{Module: wire.Obscure, Args: value.NewMap("paths", value.Strings(paths))}, wire.Peer{})
	}
}

func shownChanges(changes []wire.Change) []event.Change {
	var shown []event.Change
	for _, change := range changes {
		shown = append(shown, change.Change)
	}
	return shown
}
