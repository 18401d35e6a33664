// Package puppetfile reads a Puppetfile as r10k does, but runs no Ruby: what is more than data is an error with its line.
package puppetfile

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"

	"hoist/runner/internal/base/diag"
)

const (
	// DefaultModuleDir is where modules go until a moduledir says otherwise.
	DefaultModuleDir = "modules"
	// MaxSize is the size of the largest Puppetfile, in bytes.
	MaxSize = 4 << 20
)

// File is what a Puppetfile declares.
type File struct {
	// Forge is the address in the last forge line, and ModuleDir the folder in the last moduledir line.
	Forge     string
	ForgePos  diag.Pos
	ModuleDir string
	Modules   []Module
	Warnings  []*diag.Error
}

// Parse reads a Puppetfile. Its error is a *multierror.Error of *diag.Error: each bad declaration, up to the first fault of syntax.
func Parse(name string, content []byte) (*File, error) {
	source := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
	if err := checkText(source); err != nil {
		return nil, multierror.Append(nil, diag.At(diag.Pos{File: name, Line: 1}, err))
	}
	r := reader{
		parser:   parser{lexer: lexer{source: source, line: 1}, file: name},
		result:   File{ModuleDir: DefaultModuleDir},
		declared: map[string]int{},
	}
	r.take()
	var faults *multierror.Error
	for {
		c, err := r.statement()
		if c == nil {
			faults = multierror.Append(faults, err)
			break
		}
		faults = multierror.Append(faults, r.declare(c))
	}
	if err := faults.ErrorOrNil(); err != nil {
		return nil, err
	}
	return &r.result, nil
}

func checkText(source string) error {
	switch {
	case len(source) > MaxSize:
		return errors.New("the file is larger than 4 MiB")
	case strings.Contains(source, "\x00"):
		return errors.New("the file has NUL bytes, as UTF-16 does: save it as UTF-8")
	case strings.Contains(source, "\r") && !strings.Contains(strings.TrimSpace(source), "\n"):
		// One comment would hide all the rest.
		return errors.New("the lines end with CR alone: save the file with LF or CRLF")
	}
	return nil
}

// A reader gives the parser's calls their meaning.
type reader struct {
	parser
	result File
	// declared holds the line of each module's name.
	declared map[string]int
}

func (r *reader) declare(c *call) error {
	if c.name.text == "mod" {
		return r.declareModule(c)
	}
	if len(c.values) != 1 || c.values[0].kind != text || c.hasHash {
		return r.errorf(c.name, "%s takes one quoted text", c.name.text)
	}
	if c.name.text == "forge" {
		r.result.Forge, r.result.ForgePos = c.values[0].text, diag.Pos{File: r.file, Line: c.name.line}
		return nil
	}
	folder, err := r.folder("moduledir", c.values[0])
	if err == nil {
		r.result.ModuleDir = folder
	}
	return err
}

// folder cleans a path that must stay inside the environment.
func (r *reader) folder(setting string, value token) (string, error) {
	cleaned := path.Clean(value.text)
	switch {
	case value.kind != text:
		return "", r.errorf(value, "%s must be quoted text", setting)
	case !filepath.IsLocal(cleaned):
		return "", r.errorf(value, "%s %q is outside the environment", setting, value.text).
			WithHint("Give a path below the control repo's top, such as 'modules'.")
	case slices.Contains(strings.Split(strings.ToLower(cleaned), "/"), ".git"):
		return "", r.errorf(value, "%s %q is inside .git", setting, value.text)
	}
	return cleaned, nil
}
