package invocation

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project/config"
)

// StartRunOutput opens the configured callbacks and the log. It comes before any event.
func (inv *Invocation) StartRunOutput(options stream.Options) error {
	inv.Python().Check = options.Check
	if !options.Preview {
		options.Plugins = inv.Python().Callbacks()
	}
	if err := inv.openStream(inv.Config, options); err != nil {
		return err
	}
	text := "No config file found; using defaults"
	if inv.Config.File != "" {
		text = "Using " + inv.Config.File + " as config file"
	}
	inv.Emit(&event.Message{Text: text, Verbosity: 1})
	return nil
}

func (inv *Invocation) openStream(cfg *config.Config, options stream.Options) (err error) {
	options.Stdout, options.Stderr, options.Sinks = inv.Output, inv.Output, inv.Sinks
	options.Secrets, options.Verbosity = &inv.Secrets, inv.Verbosity
	inv.stream, err = stream.New(cfg, options)
	return err
}

// events returns where warnings and errors go. Outside a run, that is a console with no callbacks.
func (inv *Invocation) events() *stream.Stream {
	if inv.stream != nil {
		return inv.stream
	}
	plain := config.Default()
	if inv.Config != nil {
		plain.Output = inv.Config.Output
		plain.LoadCallbackPlugins, plain.LogPath = false, ""
	}
	// With no callback and no log, only an unknown colour can fail.
	if err := inv.openStream(plain, stream.Options{AdHoc: true}); err != nil {
		plain.ForceColor, plain.NoColor = false, true
		_ = inv.openStream(plain, stream.Options{AdHoc: true})
	}
	return inv.stream
}

// Emit reports an event.
func (inv *Invocation) Emit(e event.Event) { inv.events().Emit(e) }

// Flush writes what has been reported, so that other output can follow it.
func (inv *Invocation) Flush() {
	if inv.stream != nil {
		inv.stream.Flush()
	}
}

// Warn shows a warning at once.
func (inv *Invocation) Warn(text string) {
	inv.Emit(&event.Warning{Text: text})
	inv.Flush()
}

func (inv *Invocation) fail(err error) {
	if inv.ReturnsErrors {
		return
	}
	inv.Emit(&event.Error{Err: err})
	inv.Flush()
}
