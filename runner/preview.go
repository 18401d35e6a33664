package runner

import (
	"context"
	"os"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/stream"
)

// Preview foresees what [Run] would do with the same options, and changes nothing but by tasks with `check_mode: false`.
//
// Its error is that of Run. The report holds what was foreseen until then.
func Preview(ctx context.Context, options Options) (PreviewReport, error) {
	c := newPreviewCall(options)
	code, err := c.run(ctx)
	return c.endPreview(ctx, code, err)
}

// previewing is what a call that previews has beyond one that runs.
type previewing struct {
	tasks []PreviewTask
}

func newPreviewCall(options Options) *call {
	c := newCall(options)
	c.preview = &previewing{tasks: []PreviewTask{}}
	if c.terminal.KeepStdout {
		c.inv.Output = os.Stderr
	}
	return c
}

func (p *previewing) watch(output *stream.Options) {
	output.Preview = true
	output.Record = event.SinkFunc(p.collect)
}

// endPreview is end for a preview.
func (c *call) endPreview(ctx context.Context, code int, err error) (PreviewReport, error) {
	code, err = c.end(ctx, code, err)
	return PreviewReport{Version: 1, Tasks: c.preview.tasks, ExitCode: code}, errorOf(ctx, code, err)
}
