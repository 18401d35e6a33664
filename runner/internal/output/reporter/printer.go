package reporter

import (
	"fmt"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/screen"
	"hoist/runner/internal/project/config"
)

// Settings are what the command line decides for every reporter.
type Settings struct {
	Secrets   *secret.Set
	Verbosity int
	Check     bool
	TreeDir   string
}

// Printer is a screen, with the settings and the methods that all reporters on it share.
type Printer struct {
	screen.Screen
	cfg *config.Config
	Settings
	format   format
	audience Audience
	// dataOnStdout keeps everything but the stdout reporter's own document off stdout.
	dataOnStdout bool
	diagnosed    map[diagnostic]bool
}

// diagnostic identifies a warning or an error, which is shown once however many hosts meet it.
type diagnostic struct {
	text string
	pos  diag.Pos
}

// NewPrinter returns a printer whose lines go to the audience.
func NewPrinter(s screen.Screen, audience Audience, cfg *config.Config, settings Settings) *Printer {
	return &Printer{
		Screen: s, cfg: cfg, Settings: settings, audience: audience, diagnosed: map[diagnostic]bool{},
		format: format{yaml: cfg.ResultFormat == "yaml", indent: cfg.ResultIndentation, pretty: cfg.PrettyResults},
	}
}

// Audience is who reads the printer's lines.
func (p *Printer) Audience() Audience { return p.audience }

func (p *Printer) print(tone screen.Tone, text string) {
	p.Write(screen.Text(tone, text).OnStderr(p.dataOnStdout))
}

func (p *Printer) printf(tone screen.Tone, format string, args ...any) {
	p.print(tone, fmt.Sprintf(format, args...))
}

func (p *Printer) banner(title string) {
	p.Write(screen.Banner(title, p.Columns()).OnStderr(p.dataOnStdout))
}

// once shows a diagnostic with its excerpt, which comes from the file and so has not been masked.
func (p *Printer) once(tone screen.Tone, label string, err error, stderr bool) {
	key := diagnostic{label + err.Error(), diag.PosOf(err)}
	if !p.diagnosed[key] {
		p.diagnosed[key] = true
		p.Write(screen.Text(tone, label+diag.RenderMasked(err, p.mask)).OnStderr(stderr))
	}
}

// mask hides the secrets in a line of a file. If the file did not parse, its passwords are not known yet.
func (p *Printer) mask(line string) string {
	return p.Secrets.MaskAt(p.audience.Level(), secret.MaskWrittenPasswords(line))
}

func (p *Printer) warn(w *event.Warning) {
	err := &diag.Error{Msg: strings.TrimSpace(w.Text), Pos: w.Pos}
	if !w.Deprecation {
		p.once(screen.Warning, "[WARNING]: ", err, true)
	} else if p.cfg.DeprecationWarnings {
		p.once(screen.Deprecation, "[DEPRECATION WARNING]: ", err, true)
	}
}

// moduleWarnings shows the warnings that a result carries.
func (p *Printer) moduleWarnings(r *event.Result) {
	for _, warning := range value.Listify(r.Data.At("warnings")) {
		p.warn(&event.Warning{Text: value.Str(warning)})
	}
	for _, deprecation := range value.Listify(r.Data.At("deprecations")) {
		if details, ok := deprecation.(*value.Map); ok {
			deprecation = details.At("msg")
		}
		p.warn(&event.Warning{Text: value.Str(deprecation), Deprecation: true})
	}
}

// explain shows why a task failed, and where it is written. Releases before 2.19 had only the result's line.
func (p *Printer) explain(r *event.Result) {
	if p.cfg.Classic() {
		return
	}
	if r.Status == event.Failed && !summarises(r) || r.Status == event.Unreachable && !r.Looped {
		p.once(screen.Failed, "[ERROR]: ", failure(r), p.cfg.DisplayFailedStderr)
	}
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
