package jinja

import "errors"

// Syntax holds the settings that decide how text is read. It is comparable.
type Syntax struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	// LineStatement and LineComment are prefixes. Empty means that there is none.
	LineStatement, LineComment string
	TrimBlocks, LstripBlocks   bool
	KeepTrailingNewline        bool
	// Newline is what each line end of the template becomes.
	Newline string
	// RawStrings leaves the backslashes in string literals between {{ and }} as they are.
	RawStrings bool
	// Do and LoopControls turn on the statements of those extensions.
	Do, LoopControls bool
}

// DefaultSyntax returns Jinja's defaults.
func DefaultSyntax() Syntax {
	return Syntax{
		BlockStart: "{%", BlockEnd: "%}", VariableStart: "{{", VariableEnd: "}}", CommentStart: "{#", CommentEnd: "#}",
		Newline: "\n",
	}
}

func (s *Syntax) validate() error {
	switch {
	case s.BlockStart == "" || s.BlockEnd == "" || s.VariableStart == "" || s.VariableEnd == "" || s.CommentStart == "" || s.CommentEnd == "":
		return errors.New("a delimiter cannot be empty")
	case s.BlockStart == s.VariableStart || s.BlockStart == s.CommentStart || s.VariableStart == s.CommentStart:
		return errors.New("block, variable and comment start strings must be different")
	case s.Newline != "\n" && s.Newline != "\r\n" && s.Newline != "\r":
		return errors.New(`newline_sequence must be \n, \r or \r\n`)
	}
	return nil
}
