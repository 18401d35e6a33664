package stream

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/live"
	"hoist/runner/internal/output/mask"
	"hoist/runner/internal/output/reporter"
	"hoist/runner/internal/output/screen"
	"hoist/runner/internal/project/config"
)

// chosen returns the names of the stdout callback and of the others.
func chosen(cfg *config.Config, options Options) (stdout string, others []string) {
	if options.Preview {
		return "", nil
	}
	stdout, others = cfg.StdoutCallback, slices.Clone(cfg.CallbacksEnabled)
	if options.AdHoc && !cfg.LoadCallbackPlugins {
		stdout, others = "minimal", nil
	}
	if options.Callback != "" {
		stdout = options.Callback
	}
	if options.TreeDir != "" {
		others = append(others, "tree")
	}
	return stdout, others
}

// assembly is a stream while it gets its sinks.
type assembly struct {
	*Stream
	cfg      *config.Config
	options  Options
	settings reporter.Settings
	// printers has the console's first, then the log's if there is one.
	printers  []*reporter.Printer
	warnings  []string
	hasPlugin bool
	// pluginPrints says that the stdout callback is a plugin.
	pluginPrints bool
}

func (s *Stream) assemble(cfg *config.Config, options Options) error {
	a := &assembly{Stream: s, cfg: cfg, options: options}
	a.settings = reporter.Settings{Secrets: options.Secrets, Verbosity: options.Verbosity, Check: options.Check, TreeDir: options.TreeDir}
	a.printers = []*reporter.Printer{reporter.NewPrinter(s.console, reporter.Console, cfg, a.settings)}
	a.openLog()
	if options.Plugins != nil {
		options.Plugins.Attach(a.pluginOutput())
	}
	stdout, others := chosen(cfg, options)
	if err := a.addMain(stdout); err != nil {
		return err
	}
	seen := map[string]bool{reporter.ShortName(stdout): true}
	for _, name := range others {
		if !seen[reporter.ShortName(name)] {
			seen[reporter.ShortName(name)] = true
			if err := a.addOther(name); err != nil {
				return err
			}
		}
	}
	if options.Plugins != nil && (!options.AdHoc || cfg.LoadCallbackPlugins) {
		audience := reporter.Stored
		if a.pluginPrints {
			audience = reporter.Console
		}
		s.add(options.Plugins, audience)
	}
	if options.JUnitFile != "" {
		sink, err := reporter.JUnitFile(a.printers[0], options.JUnitFile)
		if err != nil {
			return err
		}
		s.add(sink, reporter.Stored)
	}
	if options.Live && stdout != reporter.JobEventsName {
		// A plugin prints for itself, and would do so across a status.
		s.add(live.New(s.console, cfg.LiveView && !a.hasPlugin), reporter.Console)
	}
	for _, sink := range options.Sinks {
		s.add(sink, reporter.Stored)
	}
	if options.Record != nil {
		s.add(options.Record, reporter.Stored)
	}
	hasOtherSinks := len(others) > 0 || len(options.Sinks) > 0 || len(a.printers) > 1 || options.JUnitFile != ""
	s.terse = reporter.ShortName(stdout) == "default" && options.Verbosity == 0 && !hasOtherSinks
	s.showsItemsAlone = (reporter.ShortName(stdout) == "default" || options.Preview) && !hasOtherSinks
	for _, text := range a.warnings {
		s.Emit(&event.Warning{Text: strings.TrimSpace(text)})
	}
	return nil
}

func (a *assembly) openLog() {
	if a.cfg.LogPath == "" {
		return
	}
	log, err := screen.OpenLog(a.cfg.LogPath)
	if err != nil {
		a.warnings = append(a.warnings, fmt.Sprintf("The run is not logged, because log_path cannot be written: %v", err))
		return
	}
	settings := a.settings
	settings.Verbosity = max(settings.Verbosity, a.cfg.LogVerbosity)
	a.printers = append(a.printers, reporter.NewPrinter(log, reporter.Stored, a.cfg, settings))
	a.closers = append(a.closers, log)
}

// addMain adds the notices and the stdout callback.
func (a *assembly) addMain(name string) error {
	if name == reporter.JobEventsName {
		return a.addJobEvents()
	}
	for _, p := range a.printers {
		a.add(reporter.Notices(p), p.Audience())
	}
	if a.options.Preview {
		a.addPreview()
		return nil
	}
	err := a.addStdout(name)
	for _, p := range a.printers {
		a.add(reporter.Resources(p), p.Audience())
	}
	return err
}

func (a *assembly) addPreview() {
	for _, p := range a.printers {
		audience := p.Audience()
		a.add(reporter.ResultWarnings(p), audience)
		if audience == reporter.Console {
			audience = reporter.ConsoleWithDebug
		}
		if a.options.Report != nil {
			a.add(a.options.Report(p), audience)
		}
	}
}

// addJobEvents adds the reporter that ansible-runner put aside, and has it print inside the runner's events.
func (a *assembly) addJobEvents() error {
	job, err := reporter.NewJobEvents(a.console, a.cfg, a.settings)
	if err != nil {
		return err
	}
	console := a.printers[0]
	a.printers[0] = job.Printer
	err = a.addMain(job.Original())
	a.printers[0] = console
	for _, added := range a.outlets {
		job.Inner = append(job.Inner, added.Sink)
	}
	a.outlets = []outlet{{job, reporter.Stored}}
	a.pluginPrints = false
	return err
}

func (a *assembly) addStdout(name string) error {
	if kind, ok := reporter.Find(name); ok && kind.Role == reporter.Stdout {
		return a.addBuiltin(kind)
	}
	added, err := a.addPlugin(name, true)
	if added || err != nil {
		return err
	}
	return diag.Errorf(diag.Pos{}, "Could not load '%s' callback plugin.", name).
		WithHint("stdout_callback may be " + reporter.StdoutNames() + ".").WithHint(reporter.Suggest(name))
}

func (a *assembly) addOther(name string) error {
	if kind, ok := reporter.Find(name); ok {
		if kind.Role == reporter.Stdout {
			return nil // as in Ansible, listing a format does not select it
		}
		return a.addBuiltin(kind)
	}
	added, err := a.addPlugin(name, false)
	if !added && err == nil {
		a.warnings = append(a.warnings, fmt.Sprintf("Skipping callback plugin '%s', unable to load. %s", name, reporter.Suggest(name)))
	}
	return err
}

// addBuiltin adds a reporter for the console, and another for the log if it prints.
func (a *assembly) addBuiltin(kind reporter.Kind) error {
	sink, err := kind.New(a.printers[0])
	if err != nil {
		return err
	}
	a.add(sink, kind.Audience)
	if len(a.printers) == 1 || kind.Role == reporter.Files {
		return nil
	}
	sink, err = kind.New(a.printers[1])
	if err != nil {
		return err
	}
	a.add(sink, reporter.Stored)
	return nil
}

func (a *assembly) addPlugin(name string, stdout bool) (bool, error) {
	if a.options.Plugins == nil {
		return false, nil
	}
	added, err := a.options.Plugins.Add(name, stdout)
	if added {
		a.hasPlugin = true
		a.pluginPrints = a.pluginPrints || stdout
	}
	return added, err
}

// pluginOutput shows what plugins say. They speak while an event is being reported, so it goes past the other sinks.
func (a *assembly) pluginOutput() event.Sink {
	printers := slices.Clone(a.printers)
	return event.SinkFunc(func(e event.Event) {
		for _, p := range printers {
			reporter.Notices(p).Emit(mask.Event(e, a.secrets, p.Audience().Level()))
		}
	})
}
