package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/run/python"
)

// app is the state of one invocation.
type app struct {
	// started says that the command line was accepted.
	started   bool
	verbosity int
	config    *config.Config
	secrets   secret.Set
	reporter  stream.Stream
	// plugins is made by python.
	plugins *python.Runtime
}

func (a *app) loadConfig() (err error) {
	if a.config, err = config.Load(); err == nil {
		a.verbosity += a.config.Verbosity
	}
	return err
}

// openReporter starts the output of a run, with the configured callbacks.
func (a *app) openReporter(options stream.Options) error {
	options.Secrets, options.Verbosity = &a.secrets, a.verbosity
	a.python().Check, options.Plugins = options.Check, a.python().Callbacks()
	reporter, err := stream.New(a.config, options)
	if err == nil {
		a.reporter = reporter
	}
	return err
}

// events returns where warnings and errors go. Outside a run, that is a console with no callbacks.
func (a *app) events() stream.Stream {
	if a.reporter == nil {
		plain := config.Default()
		if a.config != nil {
			plain.Output = a.config.Output
			plain.LoadCallbackPlugins, plain.LogPath = false, ""
		}
		// Only a callback or a log can fail to open, and this has neither.
		a.reporter, _ = stream.New(plain, stream.Options{AdHoc: true, Secrets: &a.secrets, Verbosity: a.verbosity})
	}
	return a.reporter
}

// closeReporter ends the output, and then the Python that its callbacks run in.
func (a *app) closeReporter() error {
	if a.plugins != nil {
		defer a.plugins.Close()
	}
	reporter := a.reporter
	if a.reporter = nil; reporter == nil {
		return nil
	}
	return reporter.Close()
}

func (a *app) warn(text string) {
	a.events().Emit(&event.Warning{Text: text})
	a.events().Flush()
}

func (a *app) fail(err error) {
	a.events().Emit(&event.Error{Err: err})
	a.events().Flush()
}

// print writes a command's result, which is not masked, after whatever has been reported.
func (a *app) print(format string, args ...any) error {
	if a.reporter != nil {
		a.reporter.Flush()
	}
	_, err := fmt.Fprintf(os.Stdout, format, args...)
	return err
}

func (a *app) openProject(ctx context.Context, options project.Options) (*project.Project, error) {
	options.Config, options.Secrets, options.Events = a.config, &a.secrets, a.events()
	options.Python = a.python()
	return project.Open(ctx, options)
}

// usagef is the error for options that parse, but make no sense.
func usagef(format string, args ...any) *diag.Error {
	err := diag.Errorf(diag.Pos{}, format, args...)
	err.Kind = diag.Usage
	return err
}

// page shows text in the pager, if a person is reading.
func (a *app) page(ctx context.Context, text string) error {
	words, _ := shell.Split(a.config.Pager)
	if len(words) == 0 || !isTerminal(os.Stdout) {
		return a.print("%s", text)
	}
	pager := exec.CommandContext(context.WithoutCancel(ctx), words[0], words[1:]...)
	pager.Stdin, pager.Stdout, pager.Stderr = strings.NewReader(text), os.Stdout, os.Stderr
	pager.Env = append(os.Environ(), "LESS=FRSX")
	if err := pager.Run(); !errors.Is(err, exec.ErrNotFound) {
		return err
	}
	return a.print("%s", text)
}
