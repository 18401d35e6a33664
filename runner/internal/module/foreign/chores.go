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

// ChoreName is what a request asks for when its Payload is a Chore.
const ChoreName = "foreign_chore"

// Chore is what an action plugin does on a host besides running modules. One field but Input is set.
type Chore struct {
	// Command is a line for the shell. The result has rc, stdout and stderr.
	Command, Input string
	// Put and Fetch are the path of a file, which the peer streams.
	Put, Fetch string
	// Expand is a path that starts with ~, and TempDirs are where a new folder may go. The result has the path.
	Expand   string
	TempDirs []string
	Remove   []string
}

func init() { module.DefineInternal(ChoreName, doChore) }

func doChore(c *host.Call) (any, error) {
	var chore Chore
	if err := wire.Unpack(c.Payload, &chore); err != nil {
		return nil, err
	}
	switch {
	case chore.Command != "":
		out, err := c.Exec(host.Command{Argv: []string{"/bin/sh", "-c", chore.Command}, Stdin: strings.NewReader(chore.Input)})
		return value.NewMap("rc", out.RC, "stdout", value.Bytes(out.Stdout), "stderr", value.Bytes(out.Stderr)), err
	case chore.Put != "":
		return nil, put(c, chore.Put)
	case chore.Fetch != "":
		return nil, fetch(c, chore.Fetch)
	case chore.Expand != "":
		return value.NewMap("path", c.ExpandUser(chore.Expand)), nil
	case len(chore.TempDirs) > 0:
		dir, err := tempDir(c, chore.TempDirs)
		return value.NewMap("path", dir), err
	case len(chore.Remove) > 0:
		var faults []error
		for _, dir := range chore.Remove {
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
