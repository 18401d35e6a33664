package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/term"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/run/invocation"
)

// app is the state of one command. A command that calls package runner leaves the Invocation unopened, as that has its own.
type app struct {
	invocation.Invocation
	// started says that the command line was accepted.
	started bool
}

// print writes a command's result, which is not masked, after whatever has been reported.
func (a *app) print(format string, args ...any) error {
	a.Flush()
	_, err := fmt.Fprintf(os.Stdout, format, args...)
	return err
}

func (a *app) printJSON(v any) error {
	a.Flush()
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// page shows text in the pager, if a person is reading.
func (a *app) page(ctx context.Context, text string) error {
	words, _ := shell.Split(a.Config.Pager)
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

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
