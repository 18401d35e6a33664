package yaml

import (
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/once"
)

// A failure is what the parser found, and what it was reading at the time.
type failure struct {
	problem, context string
	at, since        diag.Pos
}

var errorPrefix = once.Regexp(`^yaml: (line \d+: )?`)

// failureOf reads the marks from the decoder's private state, because its error has no column and often the wrong line.
// If a new release moves them, the failure has no place, and this package's tests say so.
func failureOf(decoder *yaml.Decoder, err error, text string) *failure {
	state := field(reflect.ValueOf(decoder), "parser", "parser")
	f := &failure{
		problem: errorPrefix().ReplaceAllString(err.Error(), ""),
		at:      markPos(field(state, "problem_mark")),
		since:   markPos(field(state, "context_mark")),
	}
	if context := field(state, "context"); context.Kind() == reflect.String {
		f.context = context.String()
	}
	if offset := field(state, "problem_offset"); offset.CanInt() && offset.Int() > 0 {
		f.at = diag.PosAt(text, int(offset.Int()), "")
	}
	if strings.HasPrefix(f.problem, "unknown anchor") {
		f.at = markPos(field(reflect.ValueOf(decoder), "parser", "event", "start_mark"))
	}
	return f
}

func field(v reflect.Value, path ...string) reflect.Value {
	for _, name := range path {
		v = reflect.Indirect(v)
		if v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		v = v.FieldByName(name)
	}
	return v
}

func markPos(mark reflect.Value) diag.Pos {
	line, column := field(mark, "line"), field(mark, "column")
	if !line.CanInt() || !column.CanInt() {
		return diag.Pos{}
	}
	return diag.Pos{Line: int(line.Int()) + 1, Col: int(column.Int()) + 1}
}

const (
	hintBraces = `A value that starts with '{{' must be quoted as a whole, as in: path: "{{ base }}/bin"`
	hintTabs   = "YAML is indented with spaces. Replace the tabs."
	hintColon  = `A value that holds ': ' must be quoted, as in: msg: "note: this". If this is a key, check its indentation.`
	hintQuotes = `A value that starts with a quote must end with the same quote. Quote all of it, as in: when: '"a" in b'`
	hintEscape = `Inside double quotes a backslash starts an escape. Double it, or use single quotes.`
	hintIndent = "Check that this line is indented like its neighbours."
)

func (s *source) explain(f *failure) error {
	pos := f.at
	// What is left open fails far from its start.
	if strings.Contains(f.problem, "end of stream") || strings.Contains(f.problem, "expected ':'") ||
		strings.Contains(f.context, "flow") && strings.TrimSpace(s.line(pos.Line)) == "" {
		pos = f.since
	}
	pos.File = s.name
	message := f.problem
	switch {
	case strings.HasPrefix(message, "unknown anchor") && s.encrypted:
		message = "an alias names an unknown anchor"
	case strings.HasPrefix(message, "exceeded max depth"):
		return s.tooDeep(diag.Pos{File: s.name, Line: f.since.Line})
	case f.context != "":
		message = f.context + ", " + message
	}
	hint := s.hint(f, pos)
	if hint == hintTabs {
		message = "tabs cannot indent YAML"
	}
	return s.errorf(pos, "%s", message).WithHint(hint)
}

var (
	bareBraces = once.Regexp(`^\s*(- +)*([\w.-]+:\s+)?\{[{%]`)
	bareQuotes = once.Regexp(`^\s*(- +)*([\w.-]+:\s+)?["']`)
)

func (s *source) hint(f *failure, pos diag.Pos) string {
	line := s.line(pos.Line)
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t-"))]
	switch {
	case strings.Contains(indent, "\t") || strings.Contains(f.problem, "tab character"):
		return hintTabs
	case strings.Contains(f.problem, "escape") || strings.Contains(f.problem, "hexdecimal"):
		return hintEscape
	case bareBraces().MatchString(line):
		return hintBraces
	case strings.HasPrefix(f.problem, "mapping values"):
		return hintColon
	case bareQuotes().MatchString(line) && pos.Col > len(indent)+1:
		return hintQuotes
	case strings.HasPrefix(f.problem, "unknown anchor"), strings.Contains(f.context, "alias"):
		return "A value that starts with '*' refers to an earlier '&name'. Quote it if it is text."
	case strings.Contains(f.problem, "cannot start any token"):
		return "Quote a value that starts with '@', '`' or '%'."
	case strings.Contains(f.context, "block"):
		return hintIndent
	}
	return ""
}

func (s *source) line(number int) string {
	for line := range strings.Lines(s.text) {
		number--
		if number == 0 {
			return line
		}
	}
	return ""
}
