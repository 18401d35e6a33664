package launch

import (
	"context"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/preview"
)

// beginPreview makes the run's variables and templates those of a preview.
func (l *Launch) beginPreview() *preview.Preview {
	p := l.Project
	state := preview.New(p.Config.PreviewMemory)
	p.Templates.BeginPreview(state)
	if p.FactCache != nil {
		l.Vars.Cache = p.FactCache.ReadOnly()
	}
	if !l.Check {
		l.Vars.Run.Set("ansible_check_mode", value.Doubted(true, &value.Doubt{Level: value.Varying, Reason: "reads ansible_check_mode"}))
	}
	return state
}

// runPreview leaves no record.
func runPreview(ctx context.Context, request Request) (int, error) {
	defer context.AfterFunc(ctx, func() { request.Project.Events.Emit(&event.Interrupted{}) })()
	request.runName = func() string { return "preview" }
	l := New(request)
	defer l.Close()
	return l.run(ctx)
}
