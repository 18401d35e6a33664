package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/shell"
)

// Programs runs programs, each in a session of its own. Modules reach it through the methods of Call.
type Programs interface {
	// Exec returns once the program has ended, and its output has ended or fallen silent. When ctx ends, so does the
	// program's whole group. The error is nil whenever the program ran, whatever its status, unless it printed without end.
	Exec(ctx context.Context, program Program) (Output, error)
	// StartOnTerminal heeds only the program's Path, Argv, Dir and Environ.
	StartOnTerminal(program Program, echo bool) (Terminal, error)
	// ExecWarm runs a Python module in a fork of an interpreter that stays for later tasks. It may always give ErrNotWarm.
	ExecWarm(ctx context.Context, task PythonTask) (Output, error)
}

// ErrNotWarm says that no warm interpreter took a task, which is then safe to run with Exec.
var ErrNotWarm = errors.New("no warm interpreter took the task")

// PythonTask is one run of a Python module.
type PythonTask struct {
	// Interpreter is a command line that starts with a path.
	Interpreter []string
	// Base is a zip of what every module imports, and Code one of this module and its own imports. The hashes name them.
	Base, Code         []byte
	BaseHash, CodeHash string
	// Entry is the module's dotted name, and Args the JSON that it reads.
	Entry, Args string
	// Env is what the task adds to the process's environment.
	Env []string
	Dir string
}

// Program is a Command that is ready to run.
type Program struct {
	Command
	// Path is where Argv[0] was found.
	Path string
	// Environ is the whole environment, with Env in it. Of two values for a name, the later counts.
	Environ []string
	// Emit, if set, takes each line of output as it comes.
	Emit func(line string, stderr bool)
}

// Terminal is a program that runs on a terminal of its own. The caller must call End.
type Terminal interface {
	// Output yields what the program prints, and is closed once the program has ended.
	Output() <-chan []byte
	// Type sends input. A program that has ended, or does not read, goes without it.
	Type(text string)
	// End hangs up, kills the program if it stays, and returns its status. A signal gives a negative one.
	End() int
}

// Command is a program to run with the task's environment.
type Command struct {
	Argv  []string
	Dir   string
	Env   []string
	Stdin io.Reader
	// Stdout makes the program a filter: it takes the output, of any length, and a failure to read Stdin or to write here
	// is the error. None of the fields below count then.
	Stdout io.Writer
	// Files become the program's descriptors from 3 on. They are files that the same host opened, or the ends of a pipe.
	Files []File
	// Inputs become the descriptors after those, as files in memory. Only Linux has such files.
	Inputs []io.Reader
	// AsNobody takes root's rights from a program, so that one which writes where it can may serve as a question.
	AsNobody bool
	// Stream sends the lines to the controller as they come, if it asked for them.
	Stream bool
	// Finish lets the program run to its end when the task is cancelled, as a package manager must.
	Finish bool
	// Grace is asked, when the task is cancelled, how long the program has between SIGTERM and SIGKILL. With it, what the
	// program started in other sessions has ended too when Exec returns. It may be nil.
	Grace func() time.Duration
	// Detach ends the output soon after the program, and lets what that left behind go on printing, to nowhere.
	Detach bool
	// Started is told the program's pid. It may be nil.
	Started func(pid int)
	// MimeOf marks `file OPTIONS -- PATH`, where it is the path of a plain file or a link. A process that is kept may answer.
	MimeOf string

	// A preview gives up at a command that has neither of these.
	//
	// Reads marks a question: a program that changes nothing, and that a preview runs. It lists the files and folders that the answer
	// depends on, since the program sees the real ones and not the shadow's. See Asking.
	Reads []string
	// Effect marks a program that is run for what it does, and whose output the module does not need. A preview assumes that it succeeds.
	// The text is the reason for Call.Assume.
	Effect string
}

// Asking returns the command as a question whose answer depends on the given files and folders, and on no others that a task may change.
func (c Command) Asking(paths ...string) Command {
	c.Reads = append([]string{}, paths...)
	return c
}

// InEnglish returns the command with its messages in English and its text in UTF-8, unless its own Env says otherwise.
func (c Command) InEnglish() Command {
	// Where C.UTF-8 is missing, programs fall back to C.
	c.Env = append([]string{"LC_ALL=C.UTF-8", "LANG=C.UTF-8", "LANGUAGE=C"}, c.Env...)
	return c
}

// InCLocale is InEnglish for a program whose output is to be parsed.
func (c Command) InCLocale() Command {
	c.Env = append([]string{"LC_ALL=C", "LANG=C", "LANGUAGE=C"}, c.Env...)
	return c
}

// Output is how a program ended. A signal gives a negative RC.
type Output struct {
	RC             int
	Stdout, Stderr string
}

// CommandError is a program that ended with a status other than 0.
type CommandError struct {
	Line string
	Output
}

func (e *CommandError) Error() string {
	said := strings.TrimSpace(e.Stderr)
	if said == "" {
		said = strings.TrimSpace(e.Stdout)
	}
	return strings.TrimSuffix(fmt.Sprintf("`%s` ended with status %d: %s", e.Line, e.RC, said), ": ")
}

// Run is Must for a program whose output is to be parsed, and so is in the C locale.
func (c *Call) Run(argv ...string) (Output, error) {
	return c.Must(Command{Argv: argv}.InCLocale())
}

// Must is Exec, with a *CommandError for any status but 0.
func (c *Call) Must(command Command) (Output, error) {
	out, err := c.Exec(command)
	if err == nil && out.RC != 0 {
		err = &CommandError{Line: shell.Join(command.Argv), Output: out}
	}
	return out, err
}

// Exec runs a program. The error is nil whenever the program ran, whatever its status, unless it printed without end.
func (c *Call) Exec(command Command) (Output, error) {
	if err := c.Ctx.Err(); err != nil {
		return Output{RC: -1}, err
	}
	program, err := c.prepare(command)
	if err != nil {
		return Output{RC: -1}, err
	}
	return c.Programs.Exec(c.Ctx, program)
}

// StartOnTerminal starts a program with the task's environment.
func (c *Call) StartOnTerminal(command Command, echo bool) (Terminal, error) {
	program, err := c.prepare(command)
	if err != nil {
		return nil, err
	}
	return c.Programs.StartOnTerminal(program, echo)
}

func (c *Call) prepare(command Command) (Program, error) {
	path, err := c.LookPath(command.Argv[0])
	if err != nil {
		return Program{}, err
	}
	program := Program{Command: command, Path: path, Environ: slices.Concat(c.Process.Environ(), c.Env, command.Env)}
	if command.Stream {
		program.Emit = c.Peer.Output
	}
	return program, nil
}
