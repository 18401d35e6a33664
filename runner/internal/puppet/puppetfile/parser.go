package puppetfile

import (
	"slices"
	"strconv"

	"hoist/runner/internal/base/diag"
)

const onlyData = "hoist runs no Ruby: a Puppetfile may hold mod, forge and moduledir, with quoted text, symbols and hashes."

// A call is one declaration. Its arguments are values, and then perhaps one hash.
type call struct {
	name    token
	values  []token
	options []option
	hasHash bool
}

type option struct{ key, value token }

type parser struct {
	lexer
	file    string
	current token
}

func (p *parser) take() token {
	taken := p.current
	p.current = p.next()
	return taken
}

func (p *parser) skipLines() {
	for p.current.kind == endOfLine {
		p.take()
	}
}

func (p *parser) errorf(at token, format string, args ...any) *diag.Error {
	return diag.Errorf(diag.Pos{File: p.file, Line: at.line}, format, args...)
}

// unexpected quotes no text, which may be a URL with a password.
func (p *parser) unexpected(found token, wanted string) error {
	description := strconv.QuoteToASCII(found.text)
	switch found.kind {
	case invalid:
		return p.errorf(found, "%s", found.text)
	case endOfFile:
		description = "the end of the file"
	case endOfLine:
		description = "the end of the line"
	case text:
		description = "quoted text"
	case symbol:
		description = "the symbol " + description
	case label:
		description = "the key " + description
	}
	return p.errorf(found, "expected %s, and found %s", wanted, description).WithHint(onlyData)
}

// statement returns nil at the end of the file.
func (p *parser) statement() (*call, error) {
	for p.current.kind == endOfLine || p.current.is(";") {
		p.take()
	}
	if p.current.kind == endOfFile {
		return nil, nil
	}
	c := &call{name: p.take()}
	if c.name.kind == symbol || c.name.kind == label {
		return nil, p.errorf(c.name, "the option %q belongs to no mod", c.name.text).WithHint("End the line before it with a comma.")
	}
	if c.name.kind != word || !slices.Contains([]string{"mod", "forge", "moduledir"}, c.name.text) {
		return nil, p.unexpected(c.name, "mod, forge or moduledir")
	}
	var err error
	if p.current.is("(") {
		err = p.enclosed(")", func() error { return p.argument(c) })
	} else {
		err = p.bareArguments(c)
	}
	if err != nil {
		return nil, err
	}
	if p.current.kind != endOfLine && p.current.kind != endOfFile && !p.current.is(";") {
		return nil, p.unexpected(p.current, "a comma or the end of the line")
	}
	return c, nil
}

func (p *parser) bareArguments(c *call) error {
	for {
		if err := p.argument(c); err != nil || !p.current.is(",") {
			return err
		}
		comma := p.take()
		p.skipLines()
		if p.current.kind == endOfFile || p.current.kind == word && p.current.text == "mod" {
			return p.errorf(comma, "the declaration ends with a comma")
		}
	}
}

// enclosed reads a list from its opening bracket to closer.
func (p *parser) enclosed(closer string, item func() error) error {
	p.take()
	for p.skipLines(); !p.current.is(closer); p.skipLines() {
		if err := item(); err != nil {
			return err
		}
		if p.current.is(",") {
			p.take()
			continue
		}
		p.skipLines()
		if !p.current.is(closer) {
			return p.unexpected(p.current, "a comma or "+closer)
		}
	}
	p.take()
	return nil
}

func (p *parser) argument(c *call) error {
	if p.current.is("{") && !c.hasHash {
		c.hasHash = true
		return p.enclosed("}", func() error { return p.element(c) })
	}
	return p.element(c)
}

// element reads a value, or a key and its value.
func (p *parser) element(c *call) error {
	first := p.take()
	if first.kind != label && !isValue(first) {
		return p.unexpected(first, "a value")
	}
	if first.kind != label && !p.current.is("=>") {
		if c.hasHash {
			return p.unexpected(p.current, "=>")
		}
		c.values = append(c.values, first)
		return nil
	}
	if first.kind != label {
		p.take()
	}
	if first.kind != label && first.kind != symbol {
		return p.errorf(first, "the key of an option must be a symbol, such as :git")
	}
	p.skipLines()
	if !isValue(p.current) {
		return p.unexpected(p.current, "a value")
	}
	c.hasHash = true
	c.options = append(c.options, option{first, p.take()})
	return nil
}

func isValue(t token) bool {
	if t.kind == word {
		return t.text == "true" || t.text == "false" || t.text == "nil"
	}
	return t.kind == text || t.kind == symbol || t.kind == number
}
