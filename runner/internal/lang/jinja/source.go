package jinja

import (
	"strings"

	"hoist/runner/internal/base/diag"
)

const excerptWidth = 100

// source is a template's text and where it came from.
type source struct {
	text string
	// origin is where the text begins. Only in a whole file do its lines match the file's.
	origin    diag.Pos
	wholeFile bool
	secret    bool
}

// span is a range of bytes in a source.
type span struct{ start, end int }

// site is the tag that was running, and the offset in it that is to blame.
type site struct {
	source *source
	tag    span
}

func (s site) pos() diag.Pos {
	if s.source == nil {
		return diag.Pos{}
	}
	pos := s.source.origin
	if s.source.wholeFile {
		within := diag.PosAt(s.source.text, s.tag.start, "")
		pos.Line = max(pos.Line, 1) + within.Line - 1
		pos.Col = within.Col
	}
	return pos
}

// excerpt returns the tag on one short line.
func (s site) excerpt() string {
	if s.source.secret {
		return "`(encrypted)`"
	}
	text := s.source.text[s.tag.start:min(s.tag.end, s.tag.start+8*excerptWidth)]
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > excerptWidth {
		return "`" + string(runes[:excerptWidth]) + "...`"
	}
	return "`" + string(runes) + "`"
}
