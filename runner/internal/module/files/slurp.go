package files

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type slurpParams struct {
	Src string `arg:"src,required,path" alias:"path" doc:"The file to read."`
}

type slurpResult struct {
	module.Result
	Content  string `out:"content"`
	Source   string `out:"source"`
	Encoding string `out:"encoding"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "slurp", Summary: "Returns a file's content, in base64.",
		Traits: modspec.ReadsOnly | modspec.FilesOnly | modspec.Probed,
	}, slurp)
}

func slurp(c *host.Call, p *slurpParams) (*slurpResult, error) {
	content, err := c.FS.ReadFile(p.Src)
	if err == nil {
		if contentVaries(c, p.Src) {
			c.Varies("content")
		}
		return &slurpResult{Content: base64.StdEncoding.EncodeToString(content), Source: p.Src, Encoding: "base64"}, nil
	}
	var reason string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		reason = "File not found"
	case errors.Is(err, fs.ErrPermission):
		reason = "File is not readable"
	case errors.Is(err, syscall.EISDIR):
		reason = "Source is a directory and must be a file"
	default:
		return nil, err
	}
	return nil, fmt.Errorf("%s: %s", reason, p.Src)
}
