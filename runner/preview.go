package runner

import (
	"context"
	"errors"
	"os"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/htmlreport"
	"hoist/runner/internal/output/previewreport"
	"hoist/runner/internal/output/reporter"
	"hoist/runner/internal/output/stream"
)

// ErrChangeForeseen is the error of a preview with [Options.FailOnChange] that foresaw a change, and no failure.
var ErrChangeForeseen = errors.New("a change is foreseen")

const exitChangeForeseen = 6

// Preview foresees what [Run] would do with the same options, and changes nothing but by tasks with `check_mode: false`.
// It prints one report at its end, runs no callback and leaves no record.
//
// Its error is that of Run, or [ErrChangeForeseen]. The report holds what was foreseen until then, with its secrets masked.
func Preview(ctx context.Context, options Options) (PreviewReport, error) {
	c := newPreviewCall(options)
	if err := c.preview.preparePage(options.HTMLFile); err != nil {
		return c.endPreview(ctx, 0, err)
	}
	code, err := c.run(ctx)
	if err == nil {
		err = c.save(ctx)
	}
	return c.endPreview(ctx, code, err)
}

// previewing is what a call that previews has beyond one that runs.
type previewing struct {
	// page is the path of the HTML file, if there is to be one.
	page string
	// fault is what ended the preview early.
	fault string
	// report is set when the output is closed.
	report *previewreport.Report
}

func newPreviewCall(options Options) *call {
	c := newCall(options)
	c.preview = &previewing{report: &previewreport.Report{}}
	if c.terminal.KeepStdout {
		c.inv.Output = os.Stderr
	}
	return c
}

func (p *previewing) preparePage(path string) (err error) {
	if path != "" {
		p.page, err = htmlreport.Destination(path)
	}
	return err
}

// watchPreview has each audience collect a report of its own, from the events as they are masked for it.
func (c *call) watchPreview(output *stream.Options) {
	collect := func(use func(*previewreport.Report) error) event.Sink {
		return previewreport.Sink{Collector: previewreport.NewCollector(c.inv.Config.DiffContext), Fault: &c.preview.fault, Use: use}
	}
	output.Preview = true
	output.Record = collect(c.preview.keep)
	output.Report = func(p *reporter.Printer) event.Sink {
		isUnread := c.terminal.KeepStdout || c.options.Terminal == nil && c.options.Output == nil
		if isUnread && p.Audience() == reporter.Console {
			return event.Discard
		}
		return collect(func(report *previewreport.Report) error {
			if len(report.Playbooks)+len(report.Entries) > 0 {
				report.Write(p, p.Verbosity > 0)
			}
			return nil
		})
	}
}

func (p *previewing) keep(report *previewreport.Report) error {
	p.report = report
	if p.page == "" {
		return nil
	}
	return htmlreport.SavePreview(p.page, report)
}

// endPreview is end for a preview.
func (c *call) endPreview(ctx context.Context, code int, err error) (PreviewReport, error) {
	switch {
	case ctx.Err() != nil && (err != nil || code != 0):
		c.preview.fault = "it was interrupted"
	case err != nil:
		c.inv.Secrets.OpenSealed()
		c.preview.fault = c.inv.Secrets.Mask(diag.Line(err))
	}
	code, err = c.end(ctx, code, err)
	report := publishReport(c.preview.report)
	report.ExitCode, report.Error = code, c.preview.fault
	if code == 0 && c.options.FailOnChange && report.Summary.ChangeForeseen {
		report.ExitCode = exitChangeForeseen
		return report, ErrChangeForeseen
	}
	if report.Error == "" && err != nil {
		report.Error = err.Error()
	}
	return report, errorOf(ctx, code, err)
}
