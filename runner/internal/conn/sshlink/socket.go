package sshlink

import (
	"net"
	"sync/atomic"
	"syscall"
)

// socket notes when the host is heard from, and acknowledges it promptly.
type socket struct {
	net.Conn
	raw   syscall.RawConn // nil behind a proxy
	heard atomic.Bool
}

func newSocket(conn net.Conn) *socket {
	s := &socket{Conn: conn}
	if tcp, ok := conn.(*net.TCPConn); ok {
		s.raw, _ = tcp.SyscallConn()
	}
	return s
}

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	if n > 0 {
		s.heard.Store(true)
		if s.raw != nil {
			_ = s.raw.Control(acknowledge) // only speed depends on it
		}
	}
	return n, err
}
