package sshlink

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"io"
	"net"
	"os"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// ssh-agent may wait for a person to touch a token, but not for ever.
const agentPatience = 2 * time.Minute

func dialAgent(ctx context.Context, socket string, timeout time.Duration) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "unix", socket)
	if err == nil {
		_ = conn.SetDeadline(time.Now().Add(timeout))
	}
	return conn, err
}

func (h *handshake) agentKeys() []ssh.Signer {
	if h.Agent == "" || h.agent != nil {
		return h.held
	}
	conn, err := dialAgent(h.ctx, h.Agent, h.timeout())
	if err == nil {
		h.agent = conn
		h.held, err = agent.NewClient(conn).Signers()
		_ = conn.SetDeadline(time.Now().Add(agentPatience))
	}
	if err != nil {
		h.note("ssh-agent cannot be used: " + err.Error())
	}
	return h.held
}

// markForwarded tells ssh-agent that a connection comes through a host that it does not know. It then holds back the
// keys that `ssh-add -h` has limited, and loads no library. Naming the real host takes a signature that Go does not give out.
func markForwarded(conn net.Conn) error {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	stranger, err := ssh.NewSignerFromKey(private)
	if err != nil {
		return err
	}
	session := []byte(rand.Text())
	signature, err := stranger.Sign(rand.Reader, session)
	if err != nil {
		return err
	}
	// Given a Closer, the library would keep reading from it.
	client := agent.NewClient(struct{ io.ReadWriter }{conn})
	_, err = client.Extension("session-bind@openssh.com", ssh.Marshal(struct {
		HostKey, Session, Signature []byte
		Forwarding                  bool
	}{stranger.PublicKey().Marshal(), session, ssh.Marshal(signature), true}))
	return err
}

// limitsKeys reports whether ssh-agent holds a key that is only for certain hosts.
func (l *login) limitsKeys(ctx context.Context, socket string) bool {
	conn, err := dialAgent(ctx, socket, l.timeout())
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	client := agent.NewClient(struct{ io.ReadWriter }{conn})
	all, err := client.List()
	if err != nil || markForwarded(conn) != nil {
		return false
	}
	unlimited, err := client.List()
	return err == nil && len(unlimited) < len(all)
}

// forwardAgent lets the host reach ssh-agent until ctx ends.
func forwardAgent(ctx context.Context, client *ssh.Client, socket string) error {
	if _, err := os.Stat(socket); err != nil {
		return err
	}
	wanted := client.HandleChannelOpen("auth-agent@openssh.com")
	go func() {
		for next := range wanted {
			go relayAgent(ctx, next, socket)
		}
	}()
	return nil
}

func relayAgent(ctx context.Context, wanted ssh.NewChannel, socket string) {
	conn, err := dialAgent(ctx, socket, defaultTimeout)
	if err != nil {
		_ = wanted.Reject(ssh.ConnectionFailed, "ssh-agent does not answer")
		return
	}
	defer func() { _ = conn.Close() }()
	_ = markForwarded(conn) // an agent that does not know the request has no such limits
	_ = conn.SetDeadline(time.Time{})
	channel, requests, err := wanted.Accept()
	if err != nil {
		return
	}
	defer func() { _ = channel.Close() }()
	go ssh.DiscardRequests(requests)
	go func() {
		_, _ = io.Copy(conn, channel)
		_ = conn.(*net.UnixConn).CloseWrite()
	}()
	_, _ = io.Copy(channel, conn)
}
