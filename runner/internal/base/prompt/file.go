package prompt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// File returns the password that a file holds, or that it prints when run with args if it is executable.
// The path "-" is standard input. kind names the password in errors, as in "vault password".
func File(ctx context.Context, kind, path string, args ...string) ([]byte, error) {
	password, err := readOrRun(ctx, kind, path, args)
	password = bytes.Trim(password, "\r\n")
	if err == nil && len(password) == 0 {
		err = fmt.Errorf("the %s file %s gave an empty password", kind, path)
	}
	return password, err
}

func readOrRun(ctx context.Context, kind, path string, args []string) ([]byte, error) {
	if path == "-" {
		return Stdin(ctx)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the %s file %s was not found", kind, path)
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("the %s file %s can not be a directory", kind, path)
	case err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0:
		return run(ctx, kind, path, args)
	}
	data, err := interruptible(ctx, func() ([]byte, error) { return os.ReadFile(path) })
	if err != nil {
		return nil, fmt.Errorf("could not read the %s file: %w", kind, err)
	}
	return bytes.Trim(data, " \t\r\n\v\f"), nil
}

// run leaves the script its terminal, since it may ask for a passphrase of its own.
func run(ctx context.Context, kind, path string, args []string) ([]byte, error) {
	script := exec.CommandContext(ctx, path, args...)
	script.Stdin, script.Stderr = os.Stdin, os.Stderr
	password, err := script.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, fmt.Errorf("the %s script %s returned non-zero (%d)", kind, path, exit.ExitCode())
	} else if err != nil {
		return nil, fmt.Errorf("could not run the %s script: %w. If it is not a script, remove its executable bit", kind, err)
	}
	return password, nil
}
