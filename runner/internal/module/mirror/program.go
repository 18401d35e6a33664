package mirror

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/wire"
)

// The internal modules that run the real rsync. Each takes a Program as its payload.
const (
	// Find fails if the machine lacks the program Argv[0].
	Find = "synchronize.find"
	// Client runs Argv.
	Client = "synchronize.client"
	// Server runs Line as sshd would, with the controller's streams as its input and output.
	Server = "synchronize.server"
)

// Relay is an --rsh whose other end is the controller. It sends the server's command line and a NUL, and then rsync's protocol.
const Relay = `sh -c 'shift; printf "%s\0" "$*" >&4; exec 5<&0; cat <&5 >&4 3<&- & exec cat <&3 4>&- 5<&-' relay`

// Program is one end of a real rsync.
type Program struct {
	Argv []string
	Dir  string
	// Relayed says that the client's --rsh is Relay. Otherwise, sshpass gives any Password to its ssh.
	Relayed  bool
	Password string
	// Line is for the user's own shell, if AsLogin is set.
	Line    string
	AsLogin bool
	// DryRun has the client change nothing, which it tells its server too. A preview runs no other.
	DryRun bool
}

type programResult struct {
	// Changed tells the session that the machine may have changed. Only the client's output says whether it has.
	Changed bool   `out:"changed"`
	RC      int    `out:"rc"`
	Stdout  string `out:"stdout"`
	Stderr  string `out:"stderr"`
}

func init() {
	defineProgram(Find, find)
	defineProgram(Client, runClient)
	defineProgram(Server, runServer)
}

func defineProgram(name string, run func(*host.Call, *Program) (host.Output, error)) {
	module.DefineInternal(name, func(c *host.Call) (any, error) {
		program := &Program{}
		if err := wire.Unpack(c.Payload, program); err != nil {
			return nil, err
		}
		out, err := run(c, program)
		return programResult{Changed: !c.Check, RC: out.RC, Stdout: out.Stdout, Stderr: out.Stderr}, err
	})
}

func find(c *host.Call, p *Program) (host.Output, error) {
	path, err := c.LookPath(c.ExpandPath(p.Argv[0]))
	if err == nil && !c.FS.Exists(path) {
		err = fmt.Errorf("there is no program %s", path)
	}
	return host.Output{}, err
}

func runClient(c *host.Call, p *Program) (host.Output, error) {
	command := host.Command{Dir: p.Dir}
	for _, word := range p.Argv {
		if word != "--rsh="+Relay {
			word = c.ExpandPath(word)
		}
		command.Argv = append(command.Argv, word)
	}
	if p.DryRun {
		command.Argv = slices.Insert(command.Argv, 1, "--dry-run")
		command = command.Asking()
	}
	switch {
	case p.Relayed:
		return runRelayed(c, command)
	case p.Password != "":
		return runWithPassword(c, command, p.Password)
	}
	return c.Exec(command)
}

func runWithPassword(c *host.Call, command host.Command, password string) (host.Output, error) {
	read, write, err := host.Pipe()
	if err != nil {
		return host.Output{}, err
	}
	defer func() { _ = read.Close() }()
	go func() {
		_, _ = io.WriteString(write, password+"\n")
		_ = write.Close()
	}()
	command.Argv = append([]string{"sshpass", "-d3"}, command.Argv...)
	command.Files = []host.File{read}
	return c.Exec(command)
}

func runServer(c *host.Call, p *Program) (host.Output, error) {
	shell := "/bin/sh"
	if p.AsLogin {
		shell = cmp.Or(c.Getenv("SHELL"), shell)
	}
	command := host.Command{Argv: []string{"/bin/sh", "-c", `exec "$0" -c "$1" <&3 >&4 3<&- 4>&-`, shell, p.Line}}
	if p.DryRun {
		command = command.Asking()
	}
	return runRelayed(c, command)
}

// runRelayed gives a program the controller's stream to read as descriptor 3, and one to write as 4.
// A stream that breaks is closed, which rsync reports by itself.
func runRelayed(c *host.Call, command host.Command) (host.Output, error) {
	// This stream comes first, so that the controller always sees an end to it.
	sent, err := c.Peer.Create("")
	if err != nil {
		return host.Output{}, err
	}
	defer func() { _ = sent.Close() }()
	theirInput, input, err := host.Pipe()
	if err != nil {
		return host.Output{}, err
	}
	go feed(c.Peer, input)
	output, theirOutput, err := host.Pipe()
	if err != nil {
		_ = theirInput.Close()
		return host.Output{}, err
	}
	drained := make(chan struct{})
	go func() {
		_, _ = fsutil.Copy(sent, output)
		_ = output.Close()
		close(drained)
	}()
	defer context.AfterFunc(c.Ctx, func() { _ = output.Close() })()

	closeTheirs := func(int) { _, _ = theirInput.Close(), theirOutput.Close() }
	command.Files, command.Started = []host.File{theirInput, theirOutput}, closeTheirs
	out, err := c.Exec(command)
	closeTheirs(0) // it may not have started
	<-drained
	return out, err
}

func feed(peer wire.Peer, input host.File) {
	defer func() { _ = input.Close() }()
	received, err := peer.Open("")
	if err != nil {
		return
	}
	_, _ = fsutil.Copy(input, received)
	_ = received.Close()
}
