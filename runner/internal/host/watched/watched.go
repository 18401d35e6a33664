// Package watched is a host that knows whether a module did anything on it but read, and that can refuse all else.
//
// A module on a refusing host takes the path of its real run. So if nothing was refused, its result is the real run's.
package watched

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/keptfile"
)

// errRefused is a bare errno, as some methods of host.Files must give. No result that has met it is used.
const errRefused = syscall.EROFS

// Watch serves one run of a module.
type Watch struct {
	Host host.Host

	// probes is nil for a task in its turn, which is refused nothing.
	probes       *Probes
	reportsTimes bool
	strayed      atomic.Bool
}

// Allowing watches a host, and lets everything through.
func Allowing(on host.Host) *Watch {
	w := &Watch{}
	// Packages, accounts and units do all their work through the call's files and programs.
	w.Host = on
	w.Host.FS = host.FS{Files: files{real: on.FS.Files, watch: w}}
	w.Host.Programs = programs{on.Programs, w}
	w.Host.Network = network{on.Network, w}
	w.Host.Units = units{on.Units, w}
	return w
}

// OnlyRead reports whether the module has done nothing but read, and was refused nothing.
func (w *Watch) OnlyRead() bool { return !w.strayed.Load() }

// acts comes before a step that may change something.
func (w *Watch) acts() error {
	w.strayed.Store(true)
	if w.probes != nil {
		return errRefused
	}
	return nil
}

// needsItsTurn comes before reading that a task may do, but that is not to be done for one which may never run.
func (w *Watch) needsItsTurn() error {
	if w.probes != nil {
		return w.acts()
	}
	return nil
}

type programs struct {
	real  host.Programs
	watch *Watch
}

func (p programs) Exec(ctx context.Context, program host.Program) (host.Output, error) {
	if isQuestion := program.Reads != nil && program.Effect == ""; !isQuestion {
		if err := p.watch.acts(); err != nil {
			return host.Output{RC: -1}, err
		}
	}
	if p.watch.probes != nil && !keptfile.IsCompiled(program.Path) {
		return host.Output{RC: -1}, p.watch.needsItsTurn()
	}
	for _, path := range slices.Concat(program.Reads, []string{program.MimeOf}) {
		if err := p.watch.reads(path); err != nil {
			return host.Output{RC: -1}, err
		}
	}
	return p.real.Exec(ctx, program)
}

func (p programs) StartOnTerminal(program host.Program, echo bool) (host.Terminal, error) {
	if err := p.watch.acts(); err != nil {
		return nil, err
	}
	return p.real.StartOnTerminal(program, echo)
}

func (p programs) ExecWarm(ctx context.Context, task host.PythonTask) (host.Output, error) {
	if err := p.watch.acts(); err != nil {
		return host.Output{RC: -1}, err
	}
	return p.real.ExecWarm(ctx, task)
}

type network struct {
	real  host.Network
	watch *Watch
}

func (n network) Dial(ctx context.Context, kind, address string, timeout time.Duration) (net.Conn, error) {
	if err := n.watch.acts(); err != nil {
		return nil, err
	}
	return n.real.Dial(ctx, kind, address, timeout)
}

func (n network) LookupHost(ctx context.Context, name string) ([]netip.Addr, error) {
	if err := n.watch.needsItsTurn(); err != nil {
		return nil, &net.DNSError{Name: name, Err: err.Error()}
	}
	return n.real.LookupHost(ctx, name)
}

func (n network) LookupAddr(ctx context.Context, address netip.Addr) []string {
	if n.watch.needsItsTurn() != nil {
		return nil
	}
	return n.real.LookupAddr(ctx, address)
}

// units keeps init scripts from being run ahead: nothing says what their `status` does.
type units struct {
	host.Units
	watch *Watch
}

func (u units) ScriptStatus(c *host.Call, script host.Unit) (host.ScriptStatus, error) {
	if err := u.watch.needsItsTurn(); err != nil {
		return host.ScriptStatus{}, err
	}
	return u.Units.ScriptStatus(c, script)
}

func (u units) List(c *host.Call) map[string]*host.Service {
	if u.watch.needsItsTurn() != nil {
		return nil
	}
	return u.Units.List(c)
}
