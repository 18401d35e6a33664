package files

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module/archives"
	"hoist/runner/internal/module/files"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

func init() { action.RegisterSender("unarchive", unarchive) }

func unarchive(c *action.Context) (*action.Outcome, error) {
	p := &archives.UnarchiveParams{}
	if err := c.Spec.Decode(c.Args, p, nil); err != nil {
		return nil, err
	} else if p.FromHost() {
		return action.Forward(c)
	}
	// With `creates`, the archive need not exist any more, so it is missed only if the host asks for it.
	archive, missing := findArchive(c, p)
	var asked atomic.Bool
	data, err := c.Send(c.Request, wire.Peer{Open: tree.Serve([]tree.Entry{files.ContentEntry("", nil, 0)}, func(int) (io.ReadCloser, error) {
		asked.Store(true)
		if missing != nil {
			return nil, missing
		}
		return archive.open()
	})})
	if missing != nil && asked.Load() && err == nil {
		return nil, missing
	}
	return action.Done(data, err)
}

func findArchive(c *action.Context, p *archives.UnarchiveParams) (source, error) {
	path, err := findSource(c, "files", p.Src)
	if err != nil {
		return source{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return source{}, err
	} else if !info.Mode().IsRegular() {
		return source{}, fmt.Errorf("the source %s is not a file", path)
	}
	return readSource(c, path, info, &tree.Entry{}, p.Decrypt)
}
