package shadow

import (
	"context"
	"path/filepath"

	"hoist/runner/internal/host"
)

// programs runs only what is known to change nothing.
type programs struct{ *view }

func (p programs) Exec(ctx context.Context, program host.Program) (host.Output, error) {
	name := filepath.Base(program.Argv[0])
	switch {
	case program.Effect != "":
		p.Assume(program.Effect)
		return host.Output{}, nil
	case program.Reads == nil:
		return host.Output{RC: -1}, p.GiveUp("runs " + name)
	case p.files.ChangedUnder(program.Path) != "":
		return host.Output{RC: -1}, p.GiveUp("runs " + program.Path + ", which an earlier task changes")
	}
	if p.Impersonates() {
		p.Assume("asks " + name + " as root, in place of " + p.preview.As + ", who does not exist yet")
	}
	if changed := p.files.ChangedUnder(program.Reads...); changed != "" {
		p.Assume("asks " + name + ", which does not see the change to " + changed)
	}
	return p.real.Programs.Exec(ctx, program)
}

func (p programs) StartOnTerminal(program host.Program, _ bool) (host.Terminal, error) {
	return nil, p.GiveUp("runs " + filepath.Base(program.Argv[0]))
}

func (p programs) ExecWarm(context.Context, host.PythonTask) (host.Output, error) {
	return host.Output{RC: -1}, p.GiveUp("runs a Python module")
}
