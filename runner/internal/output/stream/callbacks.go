package stream

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/live"
	"hoist/runner/internal/output/screen"
	"hoist/runner/internal/project/config"
)

// role says where a callback's output goes.
type role int

const (
	// mainOutput is the one stdout callback.
	mainOutput role = iota
	// extraOutput adds lines to it. Both run once for the console, and once more for the log.
	extraOutput
	// fileOutput writes files of its own.
	fileOutput
)

type callback struct {
	role role
	make func(*printer) (event.Sink, error)
	// audience holds unless the callback writes to the log.
	audience audience
}

func builtins() map[string]callback {
	return map[string]callback{
		"default":       {mainOutput, newDefault, reader},
		"yaml":          {mainOutput, newYAML, reader},
		"debug":         {mainOutput, newDebug, reader},
		"minimal":       {mainOutput, newMinimal, reader},
		"oneline":       {mainOutput, newOneline, reader},
		"json":          {mainOutput, newJSON, stores},
		"profile_tasks": {extraOutput, newProfile, people},
		"timer":         {extraOutput, newTimer, people},
		"tree":          {fileOutput, newTree, asker},
		"junit":         {fileOutput, newJUnit, stores},
	}
}

func shortName(name string) string {
	for _, collection := range []string{"ansible.builtin.", "ansible.legacy.", "ansible.posix.", "community.general."} {
		name = strings.TrimPrefix(name, collection)
	}
	return name
}

func suggestCallback(name string) string {
	return diag.Suggest(shortName(name), slices.Collect(maps.Keys(builtins())))
}

// chosen returns the names of the stdout callback and of the others.
func chosen(cfg *config.Config, options Options) (stdout string, others []string) {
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
	*stream
	options Options
	// printers has the console's first, then the log's if there is one.
	printers  []*printer
	warnings  []string
	hasPlugin bool
	// pluginPrints says that the stdout callback is a plugin.
	pluginPrints bool
}

func (r *stream) assemble(cfg *config.Config, options Options) error {
	a := &assembly{stream: r, options: options, printers: []*printer{newPrinter(r.console, cfg, options)}}
	a.printers[0].audience = people
	a.openLog(cfg)
	if options.Plugins != nil {
		options.Plugins.Attach(a.pluginOutput())
	}
	stdout, others := chosen(cfg, options)
	if err := a.addMain(stdout); err != nil {
		return err
	}
	seen := map[string]bool{shortName(stdout): true}
	for _, name := range others {
		if !seen[shortName(name)] {
			seen[shortName(name)] = true
			if err := a.addOther(name); err != nil {
				return err
			}
		}
	}
	if options.Plugins != nil && (!options.AdHoc || cfg.LoadCallbackPlugins) {
		r.add(options.Plugins, choose(a.pluginPrints, people, stores))
	}
	if options.JUnitFile != "" {
		sink, err := newJUnitFile(a.printers[0], options.JUnitFile)
		if err != nil {
			return err
		}
		r.add(sink, stores)
	}
	if options.Live && stdout != jobEventsCallback {
		// A plugin prints for itself, and would do so across a status.
		r.add(live.New(r.console, cfg.LiveView && !a.hasPlugin), people)
	}
	for _, sink := range options.Sinks {
		r.add(sink, stores)
	}
	if options.Record != nil {
		r.add(options.Record, stores)
	}
	hasOtherSinks := len(others) > 0 || len(options.Sinks) > 0 || len(a.printers) > 1 || options.JUnitFile != ""
	r.terse = shortName(stdout) == "default" && options.Verbosity == 0 && !hasOtherSinks
	for _, text := range a.warnings {
		r.Emit(&event.Warning{Text: strings.TrimSpace(text)})
	}
	return nil
}

func (a *assembly) openLog(cfg *config.Config) {
	if cfg.LogPath == "" {
		return
	}
	log, err := screen.OpenLog(cfg.LogPath)
	if err != nil {
		a.warnings = append(a.warnings, fmt.Sprintf("The run is not logged, because log_path cannot be written: %v", err))
		return
	}
	p := newPrinter(log, cfg, a.options)
	p.verbosity = max(p.verbosity, cfg.LogVerbosity)
	a.printers, a.closers = append(a.printers, p), append(a.closers, log)
}

// addMain adds the notices and the stdout callback.
func (a *assembly) addMain(name string) error {
	if name == jobEventsCallback {
		return a.addJobEvents()
	}
	for _, p := range a.printers {
		a.add(&notices{printer: p}, p.audience)
	}
	err := a.addStdout(name)
	// These lines follow their host's result.
	for _, p := range a.printers {
		a.add(&resourceLog{printer: p}, p.audience)
	}
	return err
}

// addJobEvents adds the callback that ansible-runner put aside, and has it print inside the runner's events.
// Those are stored, so even debug is masked there.
func (a *assembly) addJobEvents() error {
	console := a.printers[0]
	out, err := newJobStream(a.console, console)
	if err != nil {
		return err
	}
	original := console.text(option{variable: "ORIGINAL_STDOUT_CALLBACK"})
	if original == "" || original == jobEventsCallback {
		original = choose(out.adHoc, "minimal", "default")
	}
	captured := &capture{Screen: a.console}
	a.printers[0] = newPrinter(captured, console.cfg, a.options)
	err = a.addMain(original)
	var inner []event.Sink
	for _, added := range a.outlets {
		inner = append(inner, added.Sink)
	}
	j := &jobEvents{
		out: out, inner: inner, printer: a.printers[0], captured: captured, taskIDs: map[int]string{}, busySince: map[string]time.Time{},
	}
	a.printers[0], a.outlets, a.pluginPrints = console, []outlet{{j, stores}}, false
	return err
}

func (a *assembly) addStdout(name string) error {
	if found, ok := builtins()[shortName(name)]; ok && found.role == mainOutput {
		return a.addBuiltin(found)
	}
	if added, err := a.addPlugin(name, true); added || err != nil {
		return err
	}
	return diag.Errorf(diag.Pos{}, "Could not load '%s' callback plugin.", name).
		WithHint("stdout_callback may be default, yaml, debug, minimal, oneline or json.").WithHint(suggestCallback(name))
}

func (a *assembly) addOther(name string) error {
	if found, ok := builtins()[shortName(name)]; ok {
		if found.role == mainOutput {
			return nil // as in Ansible, listing a format does not select it
		}
		return a.addBuiltin(found)
	}
	added, err := a.addPlugin(name, false)
	if !added && err == nil {
		a.warnings = append(a.warnings, fmt.Sprintf("Skipping callback plugin '%s', unable to load. %s", name, suggestCallback(name)))
	}
	return err
}

func (a *assembly) addBuiltin(c callback) error {
	for i, p := range a.printers {
		if i > 0 && c.role == fileOutput {
			break
		}
		sink, err := c.make(p)
		if err != nil {
			return err
		}
		a.add(sink, choose(i == 0, c.audience, stores))
	}
	return nil
}

func (a *assembly) addPlugin(name string, stdout bool) (bool, error) {
	if a.options.Plugins == nil {
		return false, nil
	}
	added, err := a.options.Plugins.Add(name, stdout)
	a.hasPlugin, a.pluginPrints = a.hasPlugin || added, a.pluginPrints || added && stdout
	return added, err
}

// pluginOutput shows what callbacks say. They speak while an event is being reported, so it goes past the other sinks.
func (a *assembly) pluginOutput() event.Sink {
	printers := slices.Clone(a.printers)
	return event.SinkFunc(func(e event.Event) {
		for _, p := range printers {
			(&notices{printer: p}).Emit(masker{a.secrets, p.audience.level()}.event(e))
		}
	})
}
