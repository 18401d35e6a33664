package demo

import (
	"context"
	"io"
	"net"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
)

func (h *hosts) serve(ctx context.Context, conn net.Conn, home string) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, channels, requests, err := ssh.NewServerConn(conn, h.config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		if offer.ChannelType() != "session" {
			_ = offer.Reject(ssh.UnknownChannelType, "only sessions")
		} else if channel, requests, err := offer.Accept(); err == nil {
			h.running.Go(func() { session(ctx, channel, requests, home) })
		}
	}
}

// session runs one command, and refuses everything else.
func session(ctx context.Context, channel ssh.Channel, requests <-chan *ssh.Request, home string) {
	defer func() { _ = channel.Close() }()
	for request := range requests {
		var wanted struct{ Command string }
		accepted := request.Type == "exec" && ssh.Unmarshal(request.Payload, &wanted) == nil
		_ = request.Reply(accepted, nil)
		if accepted {
			go ssh.DiscardRequests(requests)
			status := struct{ Code uint32 }{execute(ctx, wanted.Command, channel, home)}
			_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(status))
			return
		}
	}
}

func execute(ctx context.Context, command string, channel ssh.Channel, home string) uint32 {
	const failed = 255
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = home, environment(home), channel, channel.Stderr()
	// As under sshd, the terminal's Ctrl-C does not reach the host.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	// Run would wait for the end of a plain Stdin, which the client sends only after the command has ended.
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return failed
	}
	go func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	}()
	_ = cmd.Run()
	if cmd.ProcessState.ExitCode() < 0 {
		return failed
	}
	return uint32(cmd.ProcessState.ExitCode())
}
