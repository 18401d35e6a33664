package files

import (
	"errors"
	"io/fs"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module/files"
	"hoist/runner/internal/run/action"
)

func init() { action.RegisterSender("copy", copyFiles) }

func copyFiles(c *action.Context) (*action.Outcome, error) {
	p, err := copyParams(c)
	switch {
	case err != nil:
		return nil, err
	case p.Content != nil:
		request, content := c.Request, []byte(contentText(p.Content))
		request.Args = c.Args.Clone()
		request.Args.Delete("content")
		return sendContent(c, request, "", files.ContentEntry("", content, 0o600), content)
	case p.RemoteSrc:
		return action.Forward(c)
	}
	origin, err := findSource(c, "files", p.Src)
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(p.Src, "/.") {
		origin += "/"
	}
	offer := files.Offer{Origin: origin}
	var sources []source
	err = files.WalkSource(host.Real().FS, origin, p.LocalFollow == nil || *p.LocalFollow, func(path string, entry tree.Entry, info fs.FileInfo) (err error) {
		var s source
		if entry.IsFile() {
			s, err = readSource(c, path, info, &entry, p.Decrypt)
		}
		offer.Entries, sources = append(offer.Entries, entry), append(sources, s)
		return errors.Join(err, c.Ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	offer.Tree = offer.Entries[0].IsDir()
	return send(c, c.Request, offer, sources)
}

func copyParams(c *action.Context) (*files.CopyParams, error) {
	hasSource, hasContent := value.Truthy(c.Args.At("src")), c.Args.At("content") != nil
	switch err := c.Spec.CheckNames(c.Args); {
	case err != nil:
		return nil, err
	case !hasSource && !hasContent:
		return nil, errors.New("src (or content) is required")
	case !value.Truthy(c.Args.At("dest")):
		return nil, errors.New("dest is required")
	case hasSource && hasContent:
		return nil, errors.New("src and content are mutually exclusive")
	}
	p := &files.CopyParams{}
	return p, c.Spec.Decode(c.Args, p, nil)
}

func contentText(content any) string {
	switch content := content.(type) {
	case *value.Map, *value.List, value.Tuple:
		return value.JSON(content, value.JSONOptions{ASCII: true})
	case value.Bytes:
		return string(content)
	}
	return value.Str(content)
}
