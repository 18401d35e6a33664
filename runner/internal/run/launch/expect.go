package launch

import (
	"cmp"
	"context"
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/run/play"
	"hoist/runner/internal/run/reviewed"
)

// holdToExpected previews a request again, and gives it the gate that refuses what differs from the saved preview.
func holdToExpected(ctx context.Context, request *Request) error {
	events := request.Project.Events
	events.Emit(&event.Notice{Text: "previewing again, to compare with what was reviewed"})
	// Only a notice, such as that of a wait for a lock, is about the preview itself. The real run repeats the rest.
	quiet := event.SinkFunc(func(e event.Event) {
		if _, isNotice := e.(*event.Notice); isNotice {
			events.Emit(e)
		}
	})
	request.typed = play.Typed{}
	err := request.Expected.Compare(func(recorder *reviewed.Recorder, gate *reviewed.Gate) error {
		again := *request
		again.Project = request.Project.Fork(ctx, quiet)
		again.Preview, again.Recorder, again.gate = true, recorder, gate
		again.Step, again.Stream = false, false
		again.Owed = map[string][]event.Debt{}
		for host, debts := range request.Owed {
			again.Owed[host] = slices.Clone(debts)
		}
		_, err := runPreview(ctx, again)
		return cmp.Or(ctx.Err(), err)
	})
	if err == nil {
		request.gate = request.Expected.Gate(events)
	}
	return err
}
