package stream

import (
	"cmp"
	"fmt"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/screen"
	"hoist/runner/internal/project/config"
)

// printer is a screen, with the settings and habits that all callbacks on it share.
type printer struct {
	screen.Screen
	cfg       *config.Config
	options   Options
	verbosity int
	format    format
	// dataOnStdout keeps everything but the stdout callback's own document off stdout.
	dataOnStdout bool
	said         map[saying]bool
	audience     audience
}

// saying identifies a warning or an error, which is shown once however many hosts meet it.
type saying struct {
	text string
	pos  diag.Pos
}

func newPrinter(s screen.Screen, cfg *config.Config, options Options) *printer {
	return &printer{
		Screen: s, cfg: cfg, options: options, verbosity: options.Verbosity, said: map[saying]bool{},
		format: format{yaml: cfg.ResultFormat == "yaml", indent: cfg.ResultIndentation, pretty: cfg.PrettyResults},
	}
}

func (p *printer) print(tone screen.Tone, text string) {
	p.Write(screen.Text(tone, text).OnStderr(p.dataOnStdout))
}

func (p *printer) printf(tone screen.Tone, format string, args ...any) {
	p.print(tone, fmt.Sprintf(format, args...))
}

func (p *printer) banner(title string) {
	p.Write(screen.Banner(title, p.Columns()).OnStderr(p.dataOnStdout))
}

// once shows a diagnostic with its excerpt, which comes from the file and so has not been masked.
func (p *printer) once(tone screen.Tone, label string, err error, stderr bool) {
	key := saying{label + err.Error(), diag.PosOf(err)}
	if !p.said[key] {
		p.said[key] = true
		p.Write(screen.Text(tone, label+diag.RenderMasked(err, p.mask)).OnStderr(stderr))
	}
}

// mask hides the secrets in a line of a file. If the file did not parse, its passwords are not known yet.
func (p *printer) mask(line string) string {
	return p.options.Secrets.MaskAt(p.audience.level(), secret.MaskWrittenPasswords(line))
}

func (p *printer) warn(w *event.Warning) {
	err := &diag.Error{Msg: strings.TrimSpace(w.Text), Pos: w.Pos}
	if !w.Deprecation {
		p.once(screen.Warning, "[WARNING]: ", err, true)
	} else if p.cfg.DeprecationWarnings {
		p.once(screen.Deprecation, "[DEPRECATION WARNING]: ", err, true)
	}
}

// moduleWarnings shows the warnings that a result carries.
func (p *printer) moduleWarnings(r *event.Result) {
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
func (p *printer) explain(r *event.Result) {
	if p.cfg.Classic() {
		return
	}
	if r.Status == event.Failed && !summarises(r) || r.Status == event.Unreachable && !r.Looped {
		p.once(screen.Failed, "[ERROR]: ", failure(r), p.cfg.DisplayFailedStderr)
	}
}

func failure(r *event.Result) error {
	const prefix = "Task failed: "
	if r.NoLog {
		// An excerpt would show the task's arguments.
		return diag.Errorf(diag.Pos{}, prefix+"no_log hides the reason.\nOrigin: %s", r.Task.Pos)
	}
	message := cmp.Or(textAt(r.Data, "msg"), "Unknown error.")
	switch action := shortName(r.Task.Resolved); {
	case r.Err != nil:
		message = r.Err.Error()
	case r.Status == event.Unreachable || strings.HasPrefix(message, prefix):
	case action == "fail" || action == "assert" || action == "debug" || !r.Data.Has("msg"):
		message = "Action failed: " + message
	default:
		message = "Module failed: " + message
	}
	return &diag.Error{Pos: r.Task.Pos, Msg: prefix + strings.TrimPrefix(message, prefix), Cause: r.Err}
}

// summarises reports whether a result only sums up loop items that were reported one by one.
func summarises(r *event.Result) bool { return r.Looped && (r.NoLog || r.Data.Has("results")) }

// textAt returns the value under key as text, or "" if there is none.
func textAt(data *value.Map, key string) string {
	if v := data.At(key); v != nil {
		return value.Str(v)
	}
	return ""
}

// taskPath is a place as file:line, which is how Ansible's reports give it.
func taskPath(pos diag.Pos) string { return diag.Pos{File: pos.File, Line: pos.Line}.String() }

// taskArgs lists a task's unrendered arguments after a space, unless no_log hides them.
func taskArgs(t *event.Task) string {
	if t.NoLog {
		return ""
	}
	pairs := make([]string, 0, t.Args.Len())
	for name, v := range t.Args.Fields() {
		pairs = append(pairs, name+"="+value.Str(v))
	}
	return " " + strings.Join(pairs, ", ")
}
