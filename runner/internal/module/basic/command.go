package basic

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

// ErrNonZero is the failure of a user's command that ended with a status other than 0.
var ErrNonZero = errors.New("non-zero return code")

type shellParams struct {
	FreeForm string   `arg:"_raw_params" use:"command" doc:"The command line, written straight after the module's name."`
	Cmd      string   `arg:"cmd" use:"command" doc:"The command line."`
	Argv     []string `arg:"argv" use:"argv" doc:"The program and its arguments, one word for each item."`
	guards
	Executable      string `arg:"executable" doc:"The shell that runs the line. Only the shell module uses it."`
	Stdin           string `arg:"stdin" doc:"Text for the command's standard input."`
	StdinAddNewline bool   `arg:"stdin_add_newline" default:"true" doc:"End stdin with a newline."`
	StripEmptyEnds  bool   `arg:"strip_empty_ends" default:"true" doc:"Drop the newlines that end stdout and stderr."`
}

type commandParams struct {
	shellParams
	ExpandArgumentVars bool `arg:"expand_argument_vars" default:"true" doc:"Expand $NAME and a leading ~ in each word."`
}

type commandResult struct {
	Changed bool   `out:"changed"`
	Skipped bool   `out:"skipped,omitempty"`
	Stdout  string `out:"stdout"`
	Stderr  string `out:"stderr"`
	RC      *int   `out:"rc"`
	Cmd     any    `out:"cmd"`
	module.Timing
	Msg string `out:"msg"`
}

func init() {
	sources := [][]string{{modspec.RawParams, "cmd", "argv"}}
	spec := modspec.Spec{Traits: modspec.FreeForm | modspec.RunsCommand, Rules: modspec.Rules{OneOf: sources, Exclusive: sources}}
	spec.Name, spec.Summary = "shell", "Runs a command line in a shell."
	module.Define(spec, runShell)
	spec.Name, spec.Summary = "command", "Runs a program, with no shell."
	spec.Traits |= modspec.NoShell
	module.Define(spec, runProgram)
}

func runProgram(c *host.Call, p *commandParams) (*commandResult, error) {
	if p.Executable != "" {
		c.Warnf("The command module runs no shell: 'executable' is no longer supported, and '%s' is not used.", p.Executable)
	}
	words, err := splitLine(p.FreeForm + p.Cmd)
	if err != nil {
		return nil, err
	}
	words = append(words, p.Argv...)
	if len(words) == 0 {
		return nil, errNoCommand
	}
	argv := words
	if p.ExpandArgumentVars {
		argv = expandWords(c, words)
	}
	return p.run(c, words, argv)
}

func runShell(c *host.Call, p *shellParams) (*commandResult, error) {
	line := p.FreeForm + p.Cmd
	var shown any = line
	if len(p.Argv) > 0 {
		line, shown = shell.Join(p.Argv), p.Argv
	}
	if line == "" {
		return nil, errNoCommand
	}
	interpreter := p.Executable
	if interpreter == "" {
		interpreter = "/bin/sh"
	}
	return p.run(c, shown, []string{interpreter, "-c", line})
}

var errNoCommand = errors.New("no command given")

func splitLine(line string) ([]string, error) {
	words, err := shell.Split(line)
	if err != nil {
		return nil, fmt.Errorf("cannot split the command into words: %w", err)
	}
	return words, nil
}

func expandWords(c *host.Call, words []string) []string {
	expanded := make([]string, len(words))
	for i, word := range words {
		expanded[i] = c.ExpandPath(word)
	}
	return expanded
}

func (p *shellParams) run(c *host.Call, shown any, argv []string) (*commandResult, error) {
	r := &commandResult{Cmd: shown}
	if err := p.checkFolder(c.FS); err != nil {
		return r, err
	}
	r.RC = new(0)
	if reason, stdout := p.obstacle(c.FS); reason != "" {
		r.Msg, r.Stdout = "Did not run command since "+reason, stdout
		if c.Check {
			r.Msg = "Would not run command since " + reason
		}
		return r, nil
	}
	if c.Check {
		r.Msg, r.Changed, r.Skipped = "Command would have run if not in check mode", p.guarded(), !p.guarded()
		return r, nil
	}
	if err := p.unforeseeable(c); err != nil {
		return r, err
	}
	start := time.Now()
	out, err := c.Exec(p.command(argv))
	if err != nil {
		r.RC = new(errnoOf(err))
		return r, fmt.Errorf("Error executing command: %w", err)
	}
	r.Changed, r.RC, r.Stdout, r.Stderr, r.Timing = true, &out.RC, out.Stdout, out.Stderr, module.Since(start, c.Zone())
	if p.StripEmptyEnds {
		r.Stdout, r.Stderr = strings.TrimRight(r.Stdout, "\r\n"), strings.TrimRight(r.Stderr, "\r\n")
	}
	if out.RC != 0 {
		return r, ErrNonZero
	}
	return r, nil
}

func (p *shellParams) command(argv []string) host.Command {
	command := host.Command{Argv: argv, Dir: p.Chdir, Stream: true}
	if input := p.Stdin; input != "" {
		if p.StdinAddNewline {
			input += "\n"
		}
		command.Stdin = strings.NewReader(input)
	}
	return command
}

// errnoOf gives the status of a program that could not start.
func errnoOf(err error) int {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return int(errno)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return int(syscall.ENOENT)
	}
	return 257
}
