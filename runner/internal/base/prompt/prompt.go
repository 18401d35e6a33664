// Package prompt obtains passwords from the person at the terminal, from files and from scripts.
package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"hoist/runner/internal/base/await"
)

// Password asks on the terminal without echo. With no terminal, it asks on standard error and reads standard input.
func Password(ctx context.Context, question string) (string, error) {
	defer TakeTerminal()()
	in, out := os.Stdin, os.Stderr
	if tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0); err == nil {
		defer func() { _ = tty.Close() }()
		in, out = tty, tty
	}
	read := func() ([]byte, error) { return readLine(in) }
	fd := int(in.Fd())
	if state, err := term.GetState(fd); err == nil {
		// An interrupt abandons the read, which would leave echo off.
		defer func() { _ = term.Restore(fd, state) }()
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
	}
	_, _ = fmt.Fprint(out, question)
	defer func() { _, _ = fmt.Fprintln(out) }()
	answer, err := interruptible(ctx, read)
	if errors.Is(err, io.EOF) {
		return "", fmt.Errorf("the input ended at the prompt %q", strings.TrimSpace(question))
	}
	return string(answer), err
}

// Line asks on standard error, and reads a line of standard input.
func Line(ctx context.Context, question string) (string, error) {
	defer TakeTerminal()()
	_, _ = fmt.Fprint(os.Stderr, question)
	answer, err := interruptible(ctx, func() ([]byte, error) { return readLine(os.Stdin) })
	return string(answer), err
}

// Stdin reads standard input to its end, unless ctx ends first.
func Stdin(ctx context.Context) ([]byte, error) {
	return interruptible(ctx, func() ([]byte, error) { return io.ReadAll(os.Stdin) })
}

func interruptible(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	data, err := await.Call(ctx, read)
	if err != nil {
		return data, cmp.Or(ctx.Err(), err)
	}
	return data, nil
}

// readLine takes a byte at a time, so that it leaves the next prompt's answer unread.
func readLine(in io.Reader) ([]byte, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		if _, err := io.ReadFull(in, next); err != nil && len(line) == 0 {
			return nil, err
		} else if err != nil || next[0] == '\n' {
			return line, nil
		}
	}
}
