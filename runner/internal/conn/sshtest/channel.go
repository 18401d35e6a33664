package sshtest

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/crypto/ssh"

	"hoist/runner/internal/conn/link"
)

// forward reaches loopback alone, whatever host was asked for.
func forward(wanted ssh.NewChannel) {
	var to struct {
		Host string
		Port uint32
		Rest []byte `ssh:"rest"`
	}
	_ = ssh.Unmarshal(wanted.ExtraData(), &to) // port 0 is refused
	conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(to.Port)})
	if err != nil {
		_ = wanted.Reject(ssh.ConnectionFailed, err.Error())
		return
	}
	defer func() { _ = conn.Close() }()
	channel, requests, err := wanted.Accept()
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	go func() {
		_, _ = io.Copy(channel, conn)
		_ = channel.Close()
	}()
	_, _ = io.Copy(conn, channel)
}

func (s *Server) session(wanted ssh.NewChannel) {
	channel, requests, err := wanted.Accept()
	if err != nil {
		return
	}
	defer func() { _ = channel.Close() }()
	for request := range requests {
		var argument struct{ Text string }
		_ = ssh.Unmarshal(request.Payload, &argument) // only that of exec is read
		_ = request.Reply(request.Type == "exec", nil)
		if request.Type == "exec" {
			s.run(channel, requests, argument.Text)
			return
		}
	}
}

func (s *Server) run(channel ssh.Channel, requests <-chan *ssh.Request, line string) {
	ctx := context.Background()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", s.Login+"\n"+line)
	cmd.Dir, cmd.Env = s.Home, []string{"HOME=" + s.Home, "PATH=" + os.Getenv("PATH")}
	cmd.Stderr, cmd.SysProcAttr = channel.Stderr(), &syscall.SysProcAttr{Setsid: true}
	process, err := link.Spawn(cmd)
	if err != nil {
		return
	}
	go func() {
		for request := range requests {
			if request.Type == "signal" {
				process.Terminate()
			}
		}
	}()
	go func() {
		_, _ = io.Copy(process, channel)
		_ = process.CloseWrite()
	}()
	_, _ = io.Copy(channel, process)
	process.Close()
	status, _ := process.Wait(ctx)
	_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(status)}))
}
