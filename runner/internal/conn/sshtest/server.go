// Package sshtest is an SSH server on loopback for tests. Its commands run as this user, with a home of their own.
package sshtest

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
)

// Options describe a server.
type Options struct {
	// Password is accepted besides the server's own client key.
	Password string
	// Login is shell text that runs before each command.
	Login string
	// MaxSessions, if set, bounds the commands of one connection.
	MaxSessions int32
	// Drop is how many connections are closed unanswered first.
	Drop int32
}

// Server is a running server.
type Server struct {
	Options
	Port    int
	HostKey ssh.PublicKey
	// Home is the commands' home. KeyFile logs in, and KnownHosts vouches for the server.
	Home, KeyFile, KnownHosts string
	// These count what the server has seen.
	Accepted, Logins atomic.Int32

	config  *ssh.ServerConfig
	open    sync.Map // of net.Conn
	serving sync.WaitGroup
}

// NewKey returns a new private key, and its text.
func NewKey(t testing.TB) (ssh.Signer, []byte) {
	_, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	signer, err := ssh.NewSignerFromKey(private)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	require.NoError(t, err)
	return signer, pem.EncodeToMemory(block)
}

// Start runs a server until the test ends, which then waits for all of its commands.
func Start(t testing.TB, options Options) *Server {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address, _ := listener.Addr().(*net.TCPAddr)
	dir := t.TempDir()
	s := &Server{
		Options: options, Port: address.Port, Home: t.TempDir(),
		KeyFile: filepath.Join(dir, "key"), KnownHosts: filepath.Join(dir, "known_hosts"),
	}
	hostKey, _ := NewKey(t)
	clientKey, text := NewKey(t)
	s.HostKey, s.config = hostKey.PublicKey(), s.accepting(clientKey.PublicKey())
	s.config.AddHostKey(hostKey)
	require.NoError(t, os.WriteFile(s.KeyFile, text, 0o600))
	require.NoError(t, os.WriteFile(s.KnownHosts, []byte(s.Name()+" "+string(ssh.MarshalAuthorizedKey(s.HostKey))), 0o600))
	s.serving.Go(func() { s.accept(listener) })
	t.Cleanup(func() {
		_ = listener.Close()
		s.Cut()
		s.serving.Wait()
	})
	return s
}

// Name is the server as known_hosts has it.
func (s *Server) Name() string { return fmt.Sprintf("[127.0.0.1]:%d", s.Port) }

// Args are ssh's arguments for the server, which keep this machine's own configuration out.
func (s *Server) Args() string {
	return "-F none -o IdentityAgent=none -o GlobalKnownHostsFile=none -o BatchMode=yes -o UserKnownHostsFile=" + s.KnownHosts
}

// Cut closes every connection.
func (s *Server) Cut() {
	for key := range s.open.Range {
		if conn, ok := key.(net.Conn); ok {
			_ = conn.Close()
		}
	}
}

func (s *Server) accepting(clientKey ssh.PublicKey) *ssh.ServerConfig {
	verdict := func(right bool) (*ssh.Permissions, error) {
		if !right {
			return nil, errors.New("denied")
		}
		return &ssh.Permissions{}, nil
	}
	return &ssh.ServerConfig{
		PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			return verdict(bytes.Equal(key.Marshal(), clientKey.Marshal()))
		},
		PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			return verdict(s.Password != "" && string(password) == s.Password)
		},
	}
}

func (s *Server) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		s.open.Store(conn, true)
		s.serving.Go(func() {
			if s.Accepted.Add(1) > s.Drop {
				s.serve(conn)
			}
			_ = conn.Close()
			s.open.Delete(conn)
		})
	}
}

func (s *Server) serve(conn net.Conn) {
	_, channels, requests, err := ssh.NewServerConn(conn, s.config)
	if err != nil {
		return
	}
	s.Logins.Add(1)
	go ssh.DiscardRequests(requests)
	var sessions atomic.Int32
	for wanted := range channels {
		switch {
		case wanted.ChannelType() == "direct-tcpip":
			s.serving.Go(func() { forward(wanted) })
		case s.MaxSessions > 0 && sessions.Load() >= s.MaxSessions:
			_ = wanted.Reject(ssh.Prohibited, "open failed")
		default:
			sessions.Add(1)
			s.serving.Go(func() {
				defer sessions.Add(-1)
				s.session(wanted)
			})
		}
	}
}
