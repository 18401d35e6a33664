// Package network is the controller's half of uri, and the modules that wait for a host.
package network

import (
	"fmt"
	"io"
	"os"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/network"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

func init() { action.RegisterSender("uri", uri) }

// uri offers the host the files that the task sends.
func uri(c *action.Context) (outcome *action.Outcome, err error) {
	var p network.URIParams
	if err := c.Spec.Decode(c.Args, &p, nil); err != nil {
		return nil, err
	}
	if p.RemoteSrc || c.Check || p.Uploads() == nil {
		return action.Forward(c)
	}
	uploads, paths := map[string]network.Upload{}, map[string]string{}
	for _, name := range p.Uploads() {
		paths[name], err = c.Templar.FindFile("files", name)
		if err != nil {
			return nil, err
		}
		uploads[name], err = describe(paths[name], c.Async > 0)
		if err != nil {
			return nil, err
		}
	}
	if err := c.Sending("upload", func(out io.Writer) error { return writeUploads(out, p.Uploads(), paths) }); err != nil {
		return nil, err
	}
	return action.Done(c.SendWith(c.Request, uploads, wire.Peer{Open: func(name string) (io.ReadCloser, error) {
		if path, offered := paths[name]; offered {
			return os.Open(path)
		}
		return nil, fmt.Errorf("the task offers no file named %s", name)
	}}))
}

// writeUploads gives what stands for the files in a review.
func writeUploads(out io.Writer, names []string, paths map[string]string) error {
	for _, name := range names {
		sum, err := fsutil.Checksum(host.Real().FS, paths[name], "sha256")
		if err == nil {
			_, err = fmt.Fprintln(out, sum)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func describe(path string, withContent bool) (network.Upload, error) {
	if withContent {
		content, err := os.ReadFile(path)
		return network.Upload{Size: int64(len(content)), Content: content}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return network.Upload{}, err
	}
	return network.Upload{Size: info.Size()}, nil
}
