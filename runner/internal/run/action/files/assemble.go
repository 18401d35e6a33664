package files

import (
	"os"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/files"
	"hoist/runner/internal/run/action"
)

func init() { action.RegisterSender("assemble", assemble) }

func assemble(c *action.Context) (*action.Outcome, error) {
	p := &files.AssembleParams{}
	if err := c.Spec.Decode(c.Args, p, nil); err != nil {
		return nil, err
	} else if p.RemoteSrc {
		return action.Forward(c)
	}
	folder, err := findSource(c, "files", p.Src)
	if err != nil {
		return nil, err
	}
	read := os.ReadFile
	if p.Decrypt {
		read = c.Loader.ReadFile
	}
	content, err := p.Join(host.Real().FS, folder, read)
	if err != nil {
		return nil, err
	}
	return sendContent(c, c.Request, "", files.ContentEntry("", content, 0o600), content)
}
