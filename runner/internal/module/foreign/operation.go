package foreign

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/wire"
)

// OperationName is what a request asks for when its Payload is an Operation.
const OperationName = "foreign_operation"

// Operation is what an action plugin does on a host besides running modules. One field but Input is set.
type Operation struct {
	// Command is a line for the shell. The result has rc, stdout and stderr.
	Command, Input string
	// Put and Fetch are the path of a file, which the peer streams.
	Put, Fetch string
	// Expand is a path that starts with ~, and TempDirs are where a new folder may go. The result has the path.
	Expand   string
	TempDirs []string
	Remove   []string
}

func init() { module.DefineInternal(OperationName, operate) }

func operate(c *host.Call) (any, error) {
	var operation Operation
	if err := wire.Unpack(c.Payload, &operation); err != nil {
		return nil, err
	}
	switch {
	case operation.Command != "":
		out, err := c.Exec(host.Command{Argv: []string{"/bin/sh", "-c", operation.Command}, Stdin: strings.NewReader(operation.Input)})
		return value.NewMap("rc", out.RC, "stdout", value.Bytes(out.Stdout), "stderr", value.Bytes(out.Stderr)), err
	case operation.Put != "":
		return nil, put(c, operation.Put)
	case operation.Fetch != "":
		return nil, fetch(c, operation.Fetch)
	case operation.Expand != "":
		return value.NewMap("path", c.ExpandUser(operation.Expand)), nil
	case len(operation.TempDirs) > 0:
		dir, err := tempDir(c, operation.TempDirs)
		return value.NewMap("path", dir), err
	case len(operation.Remove) > 0:
		var faults []error
		for _, dir := range operation.Remove {
			faults = append(faults, c.FS.RemoveAll(dir))
		}
		return nil, errors.Join(faults...)
	}
	return nil, errors.New("the command or the path is empty")
}

func put(c *host.Call, path string) error {
	from, err := c.Peer.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := c.FS.OpenFile(path, syscall.O_RDWR|syscall.O_CREAT|syscall.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

func fetch(c *host.Call, path string) error {
	from, err := c.FS.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := c.Peer.Create(path)
	if err != nil {
		return err
	}
	if _, err := io.Copy(to, from); err != nil {
		wire.Abort(to)
		return fmt.Errorf("%s could not be fetched: %w", path, err)
	}
	return to.Close()
}
