// Package askpass answers the questions of OpenSSH's programs.
//
// They run this executable through a link, because a script would not start from a folder that is mounted noexec.
// Secrets go through a socket beside the link, so they are on no disk, command line or environment.
package askpass

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
)

const (
	linkName   = "hoist-askpass"
	socketName = "ask"
)

// selfRelays is set in a program that calls Main.
var selfRelays atomic.Bool

// Main passes a question on and exits, if that is what this process was started for. Otherwise it returns at once.
func Main() {
	if len(os.Args) != 2 || filepath.Base(os.Args[0]) != linkName {
		selfRelays.Store(true)
		return
	}
	// It leaves notices unshown, and declines what ssh only wants confirmed, such as the use of a shared master.
	if os.Getenv("SSH_ASKPASS_PROMPT") != "" || !relay(filepath.Dir(os.Args[0]), os.Args[1]) {
		os.Exit(1)
	}
	os.Exit(0)
}

func relay(folder, question string) (answered bool) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: filepath.Join(folder, socketName)})
	if err != nil {
		return false
	}
	_, err = io.WriteString(conn, question)
	if errors.Join(err, conn.CloseWrite()) != nil {
		return false
	}
	length, err := io.Copy(os.Stdout, conn)
	return err == nil && length > 0
}

// Serve answers questions, one at a time, until ctx ends. An empty answer declines. The folder must be private.
// It returns the environment in which a program asks there.
func Serve(ctx context.Context, folder string, answer func(question string) string) ([]string, error) {
	if !selfRelays.Load() {
		return nil, errors.New("this program cannot answer ssh's questions, because it does not call agent.Main")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program := filepath.Join(folder, linkName)
	if err := os.Symlink(self, program); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(folder, socketName))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			respond(conn, answer)
		}
	}()
	// Before OpenSSH 8.4 it takes a display for SSH_ASKPASS to count.
	return append(os.Environ(), "SSH_ASKPASS="+program, "SSH_ASKPASS_REQUIRE=force", "DISPLAY="+cmp.Or(os.Getenv("DISPLAY"), "-")), nil
}

func respond(conn net.Conn, answer func(question string) string) {
	defer func() { _ = conn.Close() }()
	question, err := io.ReadAll(conn)
	if err == nil {
		_, _ = io.WriteString(conn, answer(string(question))) // the program that asked may have gone
	}
}
