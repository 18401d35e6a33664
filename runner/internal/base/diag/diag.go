// Package diag holds errors that know their file and line, and is the only place that renders them.
package diag

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Pos is a place in a file. Lines and columns count from 1; zero means unknown.
type Pos struct {
	File string
	Line int
	Col  int
}

// Known reports whether the position names a file.
func (p Pos) Known() bool { return p.File != "" }

// PosAt returns the place of a byte offset in text.
func PosAt(text string, offset int, file string) Pos {
	before := text[:min(offset, len(text))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return Pos{File: file, Line: strings.Count(before, "\n") + 1, Col: utf8.RuneCountInString(line) + 1}
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Col == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
}

// Kind decides the exit code of an error that ends a command.
type Kind int

const (
	// General errors exit 1.
	General Kind = iota
	// Syntax errors, in a playbook or in YAML, exit 4.
	Syntax
	// Usage errors, in the options, exit 5.
	Usage
)

// Error is a plain message, where it arose, and what to try next.
type Error struct {
	Pos   Pos
	Kind  Kind
	Msg   string
	Hint  string
	Cause error
	// bare keeps the place and the hint out of Line.
	bare bool
}

// Errorf makes an error at pos. It understands %w.
func Errorf(pos Pos, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Pos: pos, Msg: err.Error(), Cause: errors.Unwrap(err)}
}

// Syntaxf is Errorf for input that does not parse.
func Syntaxf(pos Pos, format string, args ...any) *Error {
	err := Errorf(pos, format, args...)
	err.Kind = Syntax
	return err
}

// Usagef is the error for options that parse, but make no sense.
func Usagef(format string, args ...any) *Error {
	err := Errorf(Pos{}, format, args...)
	err.Kind = Usage
	return err
}

// At gives err a position, unless it has one.
func At(pos Pos, err error) error {
	if err == nil || PosOf(err).Known() {
		return err
	}
	return &Error{Pos: pos, Kind: KindOf(err), Msg: err.Error(), Cause: err}
}

// Bare is At for a message that scripts compare whole: Line leaves it as it is, and only RenderMasked shows the place.
func Bare(pos Pos, err error) error {
	return &Error{Pos: pos, Msg: err.Error(), Cause: err, bare: true}
}

// WithHint sets what to try next. An empty hint changes nothing.
func (e *Error) WithHint(hint string) *Error {
	if hint != "" {
		e.Hint = hint
	}
	return e
}

// Error returns the message alone; RenderMasked and Line add the place and the hint.
func (e *Error) Error() string { return e.Msg }

func (e *Error) Unwrap() error { return e.Cause }

// chain lists the diagnostics inside err, outermost first.
func chain(err error) []*Error {
	var found []*Error
	for ; err != nil; err = errors.Unwrap(err) {
		if e, ok := err.(*Error); ok { //nolint:errorlint // each link is visited in turn
			found = append(found, e)
		}
	}
	return found
}

// PosOf returns the innermost position in err.
func PosOf(err error) Pos {
	var pos Pos
	for _, e := range chain(err) {
		if e.Pos.Known() {
			pos = e.Pos
		}
	}
	return pos
}

// HintOf returns the outermost hint in err.
func HintOf(err error) string {
	for _, e := range chain(err) {
		if e.Hint != "" {
			return e.Hint
		}
	}
	return ""
}

// KindOf returns the outermost kind in err that is not General.
func KindOf(err error) Kind {
	for _, e := range chain(err) {
		if e.Kind != General {
			return e.Kind
		}
	}
	return General
}

// ExitCode is the status of a command that err ends.
func ExitCode(err error) int {
	switch KindOf(err) {
	case Syntax:
		return 4
	case Usage:
		return 5
	}
	return 1
}
