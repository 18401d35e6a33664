// Package stream takes a run's events, masks them once, and hands them to the reporters, the record and the user's callbacks.
package stream

import (
	"errors"
	"io"
	"os"
	"slices"
	"sync"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/prompt"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/output/mask"
	"hoist/runner/internal/output/reporter"
	"hoist/runner/internal/output/screen"
	"hoist/runner/internal/project/config"
)

// Options are what the command line decides about reporting.
type Options struct {
	// Stdout and Stderr default to the process's.
	Stdout, Stderr io.Writer
	Secrets        *secret.Set
	// Verbosity counts -v. The configuration's applies if it is higher.
	Verbosity int
	Check     bool
	// AdHoc reports in the minimal format, and uses the configured callbacks only with bin_ansible_callbacks.
	AdHoc bool
	// Preview leaves out every callback, which would tell others of a run that never happened.
	Preview bool
	// Report makes the sink that takes the stdout callback's place in a preview, on the console and in the log. It may be nil.
	Report func(*reporter.Printer) event.Sink
	// Live shows what a run is waiting for, and shares the terminal with its questions.
	Live bool
	// Callback names the stdout callback, whatever the configuration says.
	Callback string
	// TreeDir gets a file with each host's last result. JUnitFile gets a report of the whole run.
	TreeDir, JUnitFile string
	// Sinks get every event, masked, one at a time. Those that are an io.Closer are closed with the stream.
	Sinks []event.Sink
	// Record is one more sink, which keeps a result's text only if it failed or has a diff. It may be nil.
	Record event.Sink
	// Plugins runs the callbacks that are not built in. It may be nil.
	Plugins Plugins
}

// Plugins is the user's callbacks, as one of Options.Sinks.
type Plugins interface {
	event.Sink
	// Attach comes first, and says where their messages and warnings go.
	Attach(out event.Sink)
	// Add loads a callback by its name, and reports whether there is one.
	Add(name string, stdout bool) (bool, error)
	// Running reports whether any is loaded. Some need no name, and load when a playbook starts.
	Running() bool
}

// Stream is a sink that any goroutine may use.
type Stream struct {
	secrets *secret.Set
	console *screen.Console
	// terse says that no sink but plugins, which may be nil, looks into a result that went well.
	terse   bool
	plugins Plugins
	// showsItemsAlone says the same of the items within a loop's result, each of which has had an event of its own.
	showsItemsAlone bool

	mu            sync.Mutex
	outlets       []outlet
	closers       []io.Closer
	closed        bool
	leaveTerminal func()
}

// New returns a stream with the reporters that the configuration and options ask for.
func New(cfg *config.Config, options Options) (*Stream, error) {
	if options.Stdout == nil {
		options.Stdout = os.Stdout
	}
	if options.Stderr == nil {
		options.Stderr = os.Stderr
	}
	options.Verbosity = max(options.Verbosity, cfg.Verbosity)
	colors, err := palette(cfg, options.Stdout)
	if err != nil {
		return nil, err
	}
	s := &Stream{secrets: options.Secrets, plugins: options.Plugins, console: screen.NewConsole(options.Stdout, options.Stderr, colors)}
	if options.Live {
		s.leaveTerminal = prompt.ShareTerminal(s.console)
	}
	if err := s.assemble(cfg, options); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func palette(cfg *config.Config, stdout io.Writer) (screen.Palette, error) {
	if !cfg.ForceColor && (cfg.NoColor || !screen.ShowsColor(stdout)) {
		return nil, nil
	}
	return screen.NewPalette(map[screen.Tone]string{
		screen.OK: cfg.ColorOK, screen.Changed: cfg.ColorChanged, screen.Skipped: cfg.ColorSkip,
		screen.Failed: cfg.ColorError, screen.Unreachable: cfg.ColorUnreachable, screen.Included: cfg.ColorIncluded,
		screen.Debug: cfg.ColorDebug, screen.Verbose: cfg.ColorVerbose,
		screen.Warning: cfg.ColorWarn, screen.Deprecation: cfg.ColorDeprecate,
		screen.Added: cfg.ColorDiffAdd, screen.Removed: cfg.ColorDiffRemove, screen.Hunk: cfg.ColorDiffLines,
	})
}

func (s *Stream) add(sink event.Sink, a reporter.Audience) {
	s.outlets = append(s.outlets, outlet{sink, a})
	if closer, ok := sink.(io.Closer); ok {
		s.closers = append(s.closers, closer)
	}
}

// Emit implements event.Sink.
func (s *Stream) Emit(e event.Event) {
	e = mask.NoLog(e)
	if e == nil {
		return
	}
	if s.secrets.HasSealed() && s.showsHostText(e) {
		s.secrets.OpenSealed()
	}
	if !s.secrets.Empty() {
		e = s.withoutUnread(e)
	}
	views := viewsOf(e, s.secrets)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	for _, out := range s.outlets {
		out.Emit(views[out.audience])
	}
}

// Flush writes buffered output now, as is needed before a prompt.
func (s *Stream) Flush() { s.console.Flush() }

// Close flushes, and returns what went wrong in writing logs and report files. Later events are dropped.
func (s *Stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, closer := range slices.Backward(s.closers) {
		errs = append(errs, closer.Close())
	}
	s.closers = nil
	s.closed = true
	if s.leaveTerminal != nil {
		s.leaveTerminal()
	}
	s.console.Flush()
	return errors.Join(errs...)
}
