package launch

import (
	"context"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/preview"
)

// beginPreview makes the run's variables and templates those of a preview.
func (l *Launch) beginPreview() *preview.Preview {
	p := l.Project
	state := preview.New(p.Config.PreviewMemory)
	p.Templates.BeginPreview(state)
	if l.Vars.Cache != nil {
		l.Vars.Cache = readOnlyCache{l.Vars.Cache}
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

// readOnlyCache keeps a shadow's facts from later runs.
type readOnlyCache struct{ vars.FactCache }

func (readOnlyCache) Save(string, *value.Map) error { return nil }
func (readOnlyCache) Clear(string) error            { return nil }
