// Package fdpass hands open files to another process, which is how a warm Python gets the streams of each child that it forks.
package fdpass

import (
	"errors"
	"net"
	"os"
	"syscall"
)

// Pair returns the ends of a new socket: one to keep, and one for another process.
func Pair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	near, far := os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket")
	defer func() { _ = near.Close() }()
	conn, err := net.FileConn(near)
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, nil, errors.Join(err, far.Close())
	}
	return socket, far, nil
}

// Send passes the files with one byte of data, and closes them here.
func Send(socket *net.UnixConn, files ...*os.File) error {
	fds := make([]int, len(files))
	for i, file := range files {
		fds[i] = int(file.Fd()) // which also makes it block, as Python expects
	}
	_, _, err := socket.WriteMsgUnix([]byte{0}, syscall.UnixRights(fds...), nil)
	for _, file := range files {
		_ = file.Close()
	}
	return err
}
