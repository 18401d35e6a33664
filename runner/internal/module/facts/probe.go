package facts

import (
	"context"
	"fmt"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

// probe is what one gatherer looks at the host through. Each has its own, so they run at once without locks.
type probe struct {
	tree
	call     *host.Call
	options  Options
	timeout  time.Duration
	factPath string
	warnings []string
}

// Options is what the controller tells setup besides its parameters.
type Options struct {
	// Python is the host's ansible_python_interpreter, if that names one.
	Python string
	// Candidates are the names that a Python is otherwise looked for by.
	Candidates []string
}

func (p *probe) warnf(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

func (p *probe) has(program string) bool {
	_, err := p.call.LookPath(program)
	return err == nil
}

// output is what a program prints, or "" if it is absent or fails. The program changes nothing, and reports on the kernel or on itself.
func (p *probe) output(argv ...string) string { return p.outputFrom(nil, argv...) }

// outputFrom is output for a program whose answer comes from the given files.
func (p *probe) outputFrom(paths []string, argv ...string) string {
	out, err := p.call.Must(question(p.call, argv...).Asking(paths...))
	if err != nil {
		return ""
	}
	return out.Stdout
}

// question is a command in the C locale that changes nothing.
func question(c *host.Call, argv ...string) host.Command {
	command := host.Command{Argv: argv}.InCLocale()
	if c.Previewing() {
		command.Env = append(command.Env, "PYTHONDONTWRITEBYTECODE=1")
	}
	return command.Asking()
}

// one makes a single fact.
func one(name string, v any) *value.Map { return value.NewMap(name, value.From(v)) }

// start begins work that may never end, such as a system call on a dead mount. The function that it returns waits for the
// result until its context ends, and leaves the work behind if it must.
func start[T any](work func() T) func(context.Context) (T, bool) {
	done := make(chan T, 1)
	go func() { done <- work() }()
	return func(ctx context.Context) (result T, finished bool) {
		select {
		case result = <-done:
			return result, true
		case <-ctx.Done():
		}
		select {
		case result = <-done:
			return result, true
		default:
			return result, false
		}
	}
}
