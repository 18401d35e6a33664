package project

import (
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/keyvalue"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/protocol/modspec"
)

// ExtraVarsOrigin is the file in the position of a variable that was written on the command line.
const ExtraVarsOrigin = "<CLI option '-e'>"

func (p *Project) readExtraVars(options Options) error {
	p.ExtraVars = options.Vars.Clone()
	for _, text := range options.ExtraVars {
		if text == "" {
			continue
		}
		content, err := p.parseExtraVars(text)
		if err != nil {
			return err
		}
		vars, isMap := content.(*value.Map)
		if !isMap {
			return &diag.Error{Kind: diag.Usage, Msg: "Invalid extra vars data supplied. '" + text + "' could not be made into a dictionary"}
		}
		p.ExtraVars = p.Config.Combine(p.ExtraVars, vars)
	}
	return nil
}

func (p *Project) parseExtraVars(text string) (any, error) {
	switch text[0] {
	case '@':
		return p.Loader.LoadFile(config.ExpandPath(text[1:], ""))
	case '/', '.':
		return nil, &diag.Error{Kind: diag.Usage, Msg: "Please prepend extra_vars filename '" + text + "' with '@'"}
	case '{', '[':
		return p.Loader.Load(text, ExtraVarsOrigin)
	}
	vars, err := keyvalue.Parse(text, false, diag.Pos{File: ExtraVarsOrigin})
	if err == nil && vars.Has(modspec.RawParams) {
		// The words themselves may be part of a password, so they are not shown.
		hint := "quote a value that holds spaces"
		if !strings.Contains(text, "=") {
			hint = "a file's name needs @ before it"
		}
		p.warn(&event.Warning{Text: "An -e option holds words that are not key=value, which set no variable: " + hint})
	}
	return vars, err
}
