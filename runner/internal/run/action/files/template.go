package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/py/codec"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/module/files"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type templateParams struct {
	Src string `arg:"src,required" use:"template" doc:"The template on the controller. A relative path is looked for under templates/."`
	files.Destination
	TrimBlocks    bool   `arg:"trim_blocks" default:"true" null:"off" doc:"Drops the newline after a block tag."`
	LstripBlocks  bool   `arg:"lstrip_blocks" null:"off" doc:"Drops the spaces and tabs before a block tag."`
	Newline       string `arg:"newline_sequence" default:"\\n" doc:"The line ending to write: \\n, \\r or \\r\\n."`
	Encoding      string `arg:"output_encoding" default:"utf-8" doc:"The encoding of the file that is written."`
	BlockStart    string `arg:"block_start_string" default:"{%" doc:"What opens a block tag."`
	BlockEnd      string `arg:"block_end_string" default:"%}" doc:"What closes a block tag."`
	VariableStart string `arg:"variable_start_string" default:"{{" doc:"What opens an expression."`
	VariableEnd   string `arg:"variable_end_string" default:"}}" doc:"What closes an expression."`
	CommentStart  string `arg:"comment_start_string" default:"{#" doc:"What opens a comment."`
	CommentEnd    string `arg:"comment_end_string" default:"#}" doc:"What closes a comment."`
	// Ansible hands these on to copy, so playbooks have them.
	Decrypt   bool `arg:"decrypt" default:"true" refuse:"a template that is a vault file is always decrypted" null:"unset" doc:"Decrypts a template that is a vault file."`
	RemoteSrc bool `arg:"remote_src" null:"idle" doc:"Has no effect: a template is always on the controller."`
}

func init() {
	action.Define(modspec.Spec{
		Name: "template", Summary: "Renders a template, and puts the result on the host.", Traits: modspec.NoAsync | modspec.FilesOnly | modspec.Probed,
		Notes: "The mode 'preserve' gives the file the mode of the template.",
	}, renderTemplate)
}

func renderTemplate(c *action.Context, p *templateParams) (*action.Outcome, error) {
	newline := strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(p.Newline)
	if !slices.Contains([]string{"\n", "\r", "\r\n"}, newline) {
		return nil, diag.Errorf(c.Args.PosOf("newline_sequence"), `newline_sequence needs to be one of: \n, \r or \r\n`)
	}
	path, err := findSource(c, "templates", p.Src)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	text, err := c.Templar.RenderFile(path, template.FileOptions{
		BlockStart: p.BlockStart, BlockEnd: p.BlockEnd, VariableStart: p.VariableStart, VariableEnd: p.VariableEnd,
		CommentStart: p.CommentStart, CommentEnd: p.CommentEnd, NoTrimBlocks: !p.TrimBlocks, LstripBlocks: p.LstripBlocks,
		Newline: newline, Name: p.Src, Dest: p.Dest,
	})
	if err != nil {
		return nil, err
	}
	text, err = codec.Encode(text, p.Encoding, codec.KeepBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", p.Dest, err)
	}
	request, content := c.Request, []byte(text)
	request.Module, request.Args = "copy", value.NewMap()
	for _, param := range modspec.Lookup("copy").Params() {
		for name, v := range c.Args.Fields() {
			if param.Named(name) {
				request.Args.Set(name, v)
			}
		}
	}
	return sendContent(c, request, path, files.ContentEntry(filepath.Base(path), content, fsutil.Perm(info)), content)
}
