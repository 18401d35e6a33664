// Package agent is the program that runs modules on a host.
package agent

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/askpass"
	"hoist/runner/internal/base/systemid"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/loginwatch"
	"hoist/runner/internal/module"
	_ "hoist/runner/internal/module/all" // registers the modules
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// Main acts as the agent and exits, if that is what this process was started for. Otherwise it returns at once.
//
// A program that runs playbooks calls it first. Its own executable then serves as the agent under local become,
// and on any host of its platform for which it embeds none. It also passes on the questions of the system's ssh.
func Main() {
	askpass.Main()
	if len(os.Args) < 3 || os.Args[1] != wire.AgentFlag {
		wire.SelfIsAgent.Store(true)
		return
	}
	// A lost connection must not end a running command. Ignoring the signals would pass that on to children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
	status, err := run(os.Args[2], os.Args[3:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "hoist agent:", err)
		status = 1
	}
	os.Exit(status)
}

func run(mode string, args []string) (status int, err error) {
	switch {
	case mode == wire.ModeJob:
		return 0, runJob()
	case mode == wire.ModeServe && len(args) == 3:
		return 0, serve(args[0], args[1], wire.ParseSession(args[2]))
	case (mode == wire.ModeTerminal || mode == wire.ModeTyped) && len(args) == 3:
		enter(args[1])
		announce(args[0], wire.Outset{})
		return runWithTerminal(args[2], mode == wire.ModeTyped)
	}
	return 0, fmt.Errorf("%q with %d arguments is not a mode", mode, len(args))
}

// enter leaves the cache for the folder that the login began in, or else one that this user may enter.
func enter(folder string) {
	for _, folder := range []string{folder, os.Getenv("HOME"), os.TempDir(), "/"} {
		if unix.Access(folder, unix.R_OK) == nil && os.Chdir(folder) == nil {
			_ = os.Setenv("PWD", folder)
			break
		}
	}
	_ = os.Unsetenv("OLDPWD")
}

func announce(token string, outset wire.Outset) { fmt.Println(token, wire.Ready, outset) }

func serve(token, folder string, how wire.Session) error {
	pace := useOneProcessor()
	delayFirstCollection()
	enter(folder)
	s := &session{watch: loginwatch.Start(how, folder), machine: module.NewMachine()}
	s.machine.StartedBy(how, s.watch)
	outset := s.watch.Outset()
	outset.SudoMayLimit = outset.SudoMayLimit || how.SudoLimit
	outset.System = systemid.Own()
	if outset.SudoMayLimit {
		s.heedTimeout()
	}
	announce(token, outset)
	makePollable(syscall.Stdin)
	in, err := privatise(syscall.Stdin)
	if err != nil {
		return err
	}
	out, err := privatise(syscall.Stdout)
	if err != nil {
		return err
	}
	// A user who has a process cannot be deleted.
	defer host.CloseInterpreters()
	return wire.Serve(in, out, pace.widening(s.handle), readsOnly)
}

func readsOnly(request wire.Request) bool {
	return request.Preview != nil || request.Module == wire.Probes || request.Async == 0 && modspec.Lookup(request.Module).Has(modspec.ReadsOnly)
}

// makePollable lets Go wait for a pipe or a socket in its poller. While a thread waits in a read instead,
// Go's monitor wakes a hundred times after each request.
func makePollable(fd int) {
	var status unix.Stat_t
	if unix.Fstat(fd, &status) != nil {
		return
	}
	if kind := status.Mode & unix.S_IFMT; kind == unix.S_IFIFO || kind == unix.S_IFSOCK {
		_ = unix.SetNonblock(fd, true) // only speed depends on it
	}
}

// privatise moves a standard stream out of reach, so that nothing a module reads or prints can break the protocol.
func privatise(fd int) (*os.File, error) {
	moved, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = null.Close() }()
	return os.NewFile(uintptr(moved), "the controller"), unix.Dup2(int(null.Fd()), fd)
}
