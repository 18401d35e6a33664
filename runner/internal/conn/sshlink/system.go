package sshlink

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/conn/sshconf"
)

const (
	// ssh ends with this status for a failure of its own.
	statusSSHFailed = 255
	masterReady     = "hoist-is-connected"
)

// system is a link over the system's ssh. One process logs in and stays as the master, and each command is a client of it.
type system struct {
	origin
	target  Target
	user    string
	sshArgs []string
	env     []string
	// folder holds the master's socket, and the means to ask for a password.
	folder string
	master link.Process
	alive  context.Context //nolint:containedctx // it is the connection's lifetime, and holds why it ended
	end    context.CancelCauseFunc
}

// dialSystem logs in with the system's ssh. The flag says that the host has denied this client.
func (d *Dialer) dialSystem(ctx context.Context, target Target, from origin, denied bool) (link.Link, error) {
	settings := cmp.Or(from.settings, &sshconf.Settings{User: target.User})
	if strings.HasPrefix(target.Host, "-") {
		return nil, fmt.Errorf("%q is not a host's name or address", target.Host)
	}
	d.spawns.Store(true)
	folder, err := os.MkdirTemp(socketFolder(), "hoist-ssh-")
	if err != nil {
		return nil, err
	}
	s := &system{origin: from, target: target, user: settings.User, folder: folder}
	s.alive, s.end = context.WithCancelCause(context.Background())
	s.sshArgs = []string{"-o", "ControlPersist=no"}
	if !s.usesControlPath(ctx, settings, denied) {
		s.sshArgs = append(s.sshArgs, "-o", "ControlPath="+quote(filepath.Join(folder, "master")))
	}
	if settings.NoPassword == "NumberOfPasswordPrompts" {
		s.sshArgs = append(s.sshArgs, "-o", "NumberOfPasswordPrompts=0")
	}
	err = s.logIn(ctx, d)
	if err != nil {
		s.end(err)
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	go func() {
		_, _ = s.master.Wait(s.alive)
		s.end(errors.New("ssh has exited"))
	}()
	return s, nil
}

func (s *system) logIn(ctx context.Context, d *Dialer) error {
	keyArgs, err := lendKey(s.alive, s.folder, s.target)
	if err != nil {
		return err
	}
	if keyArgs != nil && s.settings != nil && s.settings.ForwardedAgent != "" {
		keyArgs = append(keyArgs, "-o", "ForwardAgent="+quote(s.settings.ForwardedAgent)) // the user's agent, and not the key's
	} else if keyArgs != nil {
		keyArgs = append(keyArgs, "-a")
	}
	last := []string{"-o", "NumberOfPasswordPrompts=1", "-o", "ServerAliveInterval=10", "-o", "ServerAliveCountMax=3"}
	s.sshArgs = slices.Concat(s.sshArgs, keyArgs, s.args, last)
	asker := &asker{Dialer: d, target: s.target}
	s.env, err = asker.listen(s.alive, s.folder)
	if err != nil {
		return err
	}
	s.master, err = retry(ctx, s.target.Retries, func() (link.Process, error) { return s.startMaster(ctx, asker) })
	if err != nil {
		asker.forget()
	}
	return err
}

// startMaster logs in with a command that lasts as long as its input, and so no longer than this process.
func (s *system) startMaster(ctx context.Context, asker *asker) (link.Process, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go asker.timeOut(ctx, loginFactor*max(s.target.Timeout, defaultTimeout), cancel)
	said := &link.Tail{}
	master, err := s.spawn(ctx, link.Command{Line: "echo " + masterReady + "; exec cat", Stderr: said}, "-o", "ControlMaster=auto")
	if err != nil {
		return nil, err
	}
	_, err = await.Call(ctx, func() (struct{}, error) {
		for lines := bufio.NewScanner(master); lines.Scan(); {
			if strings.HasSuffix(lines.Text(), masterReady) {
				return struct{}{}, nil
			}
		}
		status, err := master.Wait(ctx)
		failure := errors.New(said.Explain(fmt.Sprintf("%s ended with status %d", s.program(), status)))
		return struct{}{}, cmp.Or(err, fromStderr(failure, said.String()))
	})
	if err != nil {
		master.Terminate()
		master.Close()
		return nil, err
	}
	return master, nil
}

func (s *system) program() string { return cmp.Or(s.target.Program, "ssh") }

func (s *system) spawn(ctx context.Context, command link.Command, first ...string) (link.Process, error) {
	last := []string{"-T", s.target.Host, command.Line} // overrides a -t in the user's arguments
	if command.Terminal {
		last[0] = "-tt"
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), s.program(), slices.Concat(first, s.sshArgs, last)...)
	cmd.Stderr, cmd.SysProcAttr = command.Stderr, &syscall.SysProcAttr{Setsid: true}
	cmd.Env = s.env
	return link.Spawn(cmd)
}

func (s *system) Start(ctx context.Context, command link.Command) (link.Process, error) {
	if err := s.Err(); err != nil {
		return nil, &link.UnreachableError{Cause: err}
	}
	first := []string{"-o", "ControlMaster=no", "-o", "ClearAllForwardings=yes", "-o", "PermitLocalCommand=no", "-o", "LogLevel=ERROR"}
	p := &systemProcess{}
	command.Stderr = io.MultiWriter(command.Stderr, &p.said)
	process, err := s.spawn(ctx, command, first...)
	if err != nil {
		return nil, &link.UnreachableError{Cause: err}
	}
	p.Process = process
	return p, nil
}

func (s *system) Err() error { return context.Cause(s.alive) }

// User is who logged in.
func (s *system) User() string { return s.user }

// LogOut ends the master's command, and waits for ssh to exit.
func (s *system) LogOut(ctx context.Context) {
	if s.master.CloseWrite() == nil {
		awaitEnd(ctx, s.alive)
	}
}

func (s *system) Close() {
	s.end(errClosed)
	s.master.Close()
	_ = os.RemoveAll(s.folder)
}

type systemProcess struct {
	link.Process
	said link.Tail
}

func (p *systemProcess) Wait(ctx context.Context) (int, error) {
	status, err := p.Process.Wait(ctx)
	if status == statusSSHFailed {
		return 0, link.Unreachablef("%s", p.said.Explain("ssh lost the connection"))
	}
	return status, err
}

// Close also ends ssh, which would otherwise wait for the command.
func (p *systemProcess) Close() {
	p.Process.Close()
	p.Terminate()
}
