package launch

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/output/record"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/run/engine"
)

// Recorded is a run that leaves a record, and may pick up from the one before it.
type Recorded struct {
	// Recorder must be among the sinks that the project's events reach, once masked.
	Recorder record.Recorder
	// Title names a run that has no playbooks. AdHoc marks one that no other follows on from.
	Title       string
	AdHoc       bool
	RetryFailed bool
	// ID and Outcome are set by a run that has started. Without a record, there is no ID.
	ID      string
	Outcome *record.Outcome

	setup record.Setup
}

// Prepare readies the record, and for a retry narrows the request to what the last run left. It reports whether that is anything.
func (r *Recorded) Prepare(request *Request) (bool, error) {
	p := request.Project
	r.setup = record.Setup{Store: record.NewStore(p.Config), Header: r.header(request), DiffContext: p.Config.DiffContext}
	if r.AdHoc {
		r.setup.Series = record.Series()
		return true, nil
	}
	// Dry runs are a series of their own: they must not settle what a real run left.
	name := slices.Concat(r.setup.Header.Playbooks, []string{r.Title, request.Dir}, p.Inventory.Sources())
	series := []string{record.Series(name...)}
	if request.Check {
		series = append(series, record.Series(append(name, "check")...))
	}
	r.setup.Series, r.setup.Scope.Open = series[len(series)-1], p.Inventory.Limit() == ""
	last, err := r.lastRun(series)
	switch {
	case r.RetryFailed && err != nil:
		return false, err
	case r.RetryFailed && len(last.ForRetry()) == 0 && !last.Open:
		p.Events.Emit(&event.Notice{Text: "nothing to retry: every host finished the run " + last.ID})
		return false, nil
	case r.RetryFailed:
		return true, r.narrow(request, last)
	case err == nil:
		r.setup.Scope.Owed = last.Owed
	}
	hosts, err := p.Inventory.Select("all")
	r.setup.Scope.Hosts = inventory.Names(hosts)
	return true, err
}

func (r *Recorded) header(request *Request) record.Header {
	p := request.Project
	header := record.Header{Title: r.Title, Inventory: p.Inventory.Sources(), Limit: p.Inventory.Limit(), Check: request.Check}
	if r.Title == "" {
		header.Title = strings.Join(request.Playbooks, " ")
	}
	for _, path := range request.Playbooks {
		// A name that is no file is a collection's playbook. Links stay as they are: `current` may lead to a new release each time.
		if absolute, err := filepath.Abs(path); err == nil && pypath.Exists(path) {
			path = absolute
		}
		header.Playbooks = append(header.Playbooks, path)
	}
	header.Machine, _ = os.Hostname()
	if account, err := user.Current(); err == nil {
		header.User = account.Username
	}
	return header
}

// Run runs a request that was prepared, and returns the exit code. An error is a fault that ended the run.
func (r *Recorded) Run(ctx context.Context, request Request) (int, error) {
	p := request.Project
	p.Secrets.AddPassword(request.Login.Password)
	p.Secrets.AddPassword(request.Login.BecomePassword)
	if request.Preview {
		return runPreview(ctx, request)
	}
	if request.Expected != nil {
		if err := holdToExpected(ctx, &request); err != nil {
			return 0, err
		}
	}
	r.Recorder.Prepare(r.setup)
	defer context.AfterFunc(ctx, func() { p.Events.Emit(&event.Interrupted{}) })()
	request.runName = r.Recorder.Name
	l := New(request)
	defer l.Close()
	code, err := l.run(ctx)
	if r.RetryFailed && err == nil && ctx.Err() == nil {
		err = r.checkReached(request)
	}
	exit, fault := code, ""
	if ctx.Err() != nil && (err != nil || code != 0) {
		exit = engine.ExitInterrupted
	} else if err != nil {
		exit = diag.ExitCode(err)
	}
	if err != nil {
		p.Secrets.OpenSealed()
		fault = p.Secrets.Mask(diag.Line(err))
	}
	var lost error
	r.ID, r.Outcome, lost = r.Recorder.End(exit, fault)
	if lost != nil {
		p.Events.Emit(&event.Warning{Text: fmt.Sprintf("The run is not recorded, so --retry-failed will not know of it: %v. "+
			"Set HOIST_RUNS_DIR to a folder that can be written, or HOIST_KEEP_RUNS to 0.", lost)})
	}
	if r.Outcome != nil {
		warnOfLostHandlers(request, r.Outcome)
	}
	return code, err
}
