package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/mirror"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// rcStreamBroke is rsync's status when its other end has gone, for a reason that only that end's status gives.
const rcStreamBroke = 12

// relays reports whether the real rsync can use the host's own connection. It cannot from a delegate: a client
// chooses its server's command line, and one host is not to run commands on another with the controller's rights.
func (t *transfer) relays() bool { return !t.within && t.near.isController() && !t.ownConnection }

// findRsync returns an error unless the real rsync suits the task, and is at each end that can be asked.
func (t *transfer) findRsync() error {
	if t.unfitForRsync != nil {
		return t.unfitForRsync
	}
	if t.host.Endpoint().Local && !t.within && !namesMachine(t.farPath()) {
		return errors.New("rsync on a delegate has no address for the controller")
	}
	if err := t.near.find(t.nearProgram); err != nil {
		return fmt.Errorf("on %s, %w", t.nearName(), err)
	}
	if !t.relays() || t.farProgram == "" {
		return nil
	}
	err := t.far.find(t.farProgram)
	if err == nil || t.leaveSudoToRsync(err) {
		return nil
	}
	return fmt.Errorf("on %s, %w", t.context.Host, err)
}

func (t *transfer) nearName() string {
	if t.near.isController() {
		return "the controller"
	}
	return t.context.Delegate
}

// leaveSudoToRsync has the login run `sudo rsync`, if err says that no agent starts under sudo: a rule may allow rsync alone.
func (t *transfer) leaveSudoToRsync(err error) bool {
	_, ran := errors.AsType[*wire.ModuleError](err)
	user := conn.CredentialsOf(t.far.session).SudoUser
	if ran || action.IsUnreachable(err) || user == "" || t.within {
		return false
	}
	t.loginLine = shell.Join([]string{"sudo", "-n", "-u", user, t.farProgram})
	t.farProgram = ""
	return true
}

func (e end) find(program string) error {
	payload, err := wire.Pack(mirror.Program{Argv: []string{program}})
	if err == nil {
		_, err = e.run(wire.Request{Module: mirror.Find, Check: true, Env: e.context.Env, Payload: payload}, wire.Peer{})
	}
	return err
}

func (e end) runProgram(name string, program mirror.Program, peer wire.Peer) (host.Output, error) {
	program.DryRun = e.context.Previewing()
	reply, err := e.ask(name, program, peer)
	if err != nil {
		return host.Output{RC: rcPartial}, err
	}
	rc, _ := reply.Data.At("rc").(int)
	return host.Output{RC: rc, Stdout: value.Str(reply.Data.At("stdout")), Stderr: value.Str(reply.Data.At("stderr"))}, nil
}

// runRsync has the real rsync do the transfer.
func (t *transfer) runRsync() (report, error) {
	client := mirror.Program{Argv: t.directLine()}
	if t.near.session == nil {
		client.Dir = controllerPath(t.context, ".")
	}
	var out host.Output
	var err error
	if t.relays() {
		out, err = t.relay(client)
	} else {
		if t.usesSSH() {
			client.Password = conn.CredentialsOf(t.host).Password
		}
		out, err = t.near.runProgram(mirror.Client, client, wire.Peer{})
	}
	if err == nil && out.RC != 0 {
		err = &diag.Error{Msg: strings.TrimSpace(out.Stderr + fmt.Sprintf("rsync ended with status %d", out.RC))}
	}
	return report{rc: out.RC, changed: showsChange(out.Stdout), output: strings.ReplaceAll(out.Stdout, changeMark, "")}, err
}

// relay runs the client on the controller and its server on the host, and carries what they say to each other.
func (t *transfer) relay(client mirror.Program) (host.Output, error) {
	far, line, err := t.serverEnd()
	if err != nil {
		return host.Output{RC: rcPartial}, err
	}
	client.Relayed = true
	client.Argv = t.commandLine([]string{"--rsh=" + mirror.Relay, "--blocking-io", "--rsync-path=" + line}, "host:"+t.farPath())
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	var served host.Output
	serverErr := make(chan error)
	go func() {
		var err error
		served, err = serve(far, fromClient, toClient)
		_, _ = fromClient.Close(), toClient.Close()
		serverErr <- err
	}()
	out, err := t.near.runProgram(mirror.Client, client, streams(fromServer, toServer))
	_, _ = fromServer.Close(), toServer.Close()
	if lost := <-serverErr; lost != nil {
		return served, lost
	}
	if out.RC == 0 || out.RC == rcStreamBroke && served.RC > out.RC {
		out.RC = served.RC
	}
	out.Stderr = served.Stderr + out.Stderr
	return out, err
}

// serverEnd returns where rsync's server starts, and by what command.
func (t *transfer) serverEnd() (far end, line string, err error) {
	if err := t.runPrelude(); err != nil {
		return end{}, "", err
	}
	if t.farProgram != "" {
		return t.far, t.farProgram, nil
	}
	login, err := t.context.SessionAs(t.context.Host, "")
	return end{context: t.context, session: login}, t.loginLine, err
}

// serve runs the server that the client asks for, if it gets so far.
func serve(far end, fromClient *io.PipeReader, toClient *io.PipeWriter) (host.Output, error) {
	in := bufio.NewReader(fromClient)
	line, err := in.ReadString(0)
	if err != nil {
		return host.Output{}, nil
	}
	server := mirror.Program{Line: strings.TrimSuffix(line, "\x00"), AsLogin: far.session.Endpoint().BecomeUser == ""}
	return far.runProgram(mirror.Server, server, streams(struct {
		io.Reader
		io.Closer
	}{in, fromClient}, toClient))
}

func streams(in io.ReadCloser, out *io.PipeWriter) wire.Peer {
	return wire.Peer{
		Open:   func(string) (io.ReadCloser, error) { return in, nil },
		Create: func(string) (io.WriteCloser, error) { return closedOnAbort{out}, nil },
	}
}

// closedOnAbort lets one end of rsync see that the connection to the other is lost.
type closedOnAbort struct{ *io.PipeWriter }

func (w closedOnAbort) Abort() { _ = w.Close() }

// showsChange reads rsync's itemized lines. Under -vv those include what is unchanged, with blanks for its attributes.
// A hard link looks the same whether it was there or was just made, so it counts only where nothing else was there.
func showsChange(output string) bool {
	var linked, unchanged bool
	for line := range strings.Lines(output) {
		_, item, marked := strings.Cut(line, changeMark)
		code, _, _ := strings.Cut(item, " ")
		switch {
		case !marked:
		case len(code) == 2 && code[0] == '.':
			unchanged = true
		case len(code) == 2 && code[0] == 'h':
			linked = true
		default:
			return true
		}
	}
	return linked && !unchanged
}
