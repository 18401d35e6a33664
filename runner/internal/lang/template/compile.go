package template

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

const headerMark = "#jinja2:"

type compileKey struct {
	value.Template
	expression bool
}

// compiled is a template, or the reason why the text is not one.
type compiled struct {
	*jinja.Template
	err    error
	text   string
	syntax jinja.Syntax
	// encrypted says that the text is a vault file's.
	encrypted bool
}

// inline compiles a string of a playbook or a variables file.
func (e *Engine) inline(source value.Template, expression bool) *compiled {
	key := compileKey{source, expression}
	c, ok := e.compiled.get(key)
	if ok {
		return c
	}
	origin := jinja.Origin{Pos: source.Pos, Secret: e.quotesSecret(source.Text)}
	if expression {
		c = &compiled{text: source.Text, syntax: e.syntax}
		c.Template, c.err = jinja.CompileExpression(source.Text, origin, e.syntax)
	} else {
		syntax := e.syntax
		syntax.RawStrings = true // YAML has already read the escapes
		c = e.compile(source.Text, origin, syntax, true)
	}
	e.compiled.put(key, c)
	return c
}

func (e *Engine) compile(text string, origin jinja.Origin, syntax jinja.Syntax, allowHeader bool) *compiled {
	c := &compiled{text: text, syntax: syntax, err: e.syntaxErr}
	if header, ok := strings.CutPrefix(text, headerMark); ok && allowHeader {
		header, text, ok = strings.Cut(header, "\n")
		if !ok {
			c.err = errors.New("a line end must follow it")
		} else {
			c.err = applyHeader(&c.syntax, header, func(text string) { e.warn(text, origin.Pos, true) })
		}
		if c.err != nil {
			c.err = diag.Errorf(origin.Pos, "Syntax error in template: bad %s header: %w", headerMark, c.err)
		} else if origin.WholeFile {
			origin.Pos.Line++
		}
	}
	if c.err == nil {
		c.Template, c.err = jinja.Compile(text, origin, c.syntax)
	}
	return c
}

func applyHeader(syntax *jinja.Syntax, header string, warn func(string)) error {
	settings := map[string]any{
		"block_start_string": &syntax.BlockStart, "block_end_string": &syntax.BlockEnd,
		"variable_start_string": &syntax.VariableStart, "variable_end_string": &syntax.VariableEnd,
		"comment_start_string": &syntax.CommentStart, "comment_end_string": &syntax.CommentEnd,
		"line_statement_prefix": &syntax.LineStatement, "line_comment_prefix": &syntax.LineComment,
		"trim_blocks": &syntax.TrimBlocks, "lstrip_blocks": &syntax.LstripBlocks,
		"newline_sequence": &syntax.Newline, "keep_trailing_newline": &syntax.KeepTrailingNewline,
	}
	for pair := range strings.SplitSeq(header, ",") {
		key, literal, ok := strings.Cut(pair, ":")
		key = strings.TrimSpace(key)
		if !ok {
			return fmt.Errorf("%s is not a key:value pair", value.Repr(pair))
		}
		v, ok := value.ParseLiteral(literal)
		switch setting := settings[key].(type) {
		case *bool:
			*setting = value.Truthy(v) // before 2.19 any value counted, and "False" in quotes was true
		case *string:
			text, isText := v.(string)
			*setting, ok = text, ok && (isText || v == nil)
		default:
			if slices.Contains([]string{"autoescape", "undefined", "finalize", "extensions"}, key) {
				return fmt.Errorf("invalid key '%s'", key)
			}
			warn(strings.TrimSpace("The key '" + key + "' of the " + headerMark + " header does nothing, and ansible-core 2.19 and later refuse it. " +
				diag.Suggest(key, slices.Collect(maps.Keys(settings)))))
		}
		if !ok {
			return fmt.Errorf("%s is no value for %s: write True, False or text in quotes", strings.TrimSpace(literal), key)
		}
	}
	return nil
}

// withNewlines gives a text result as many final line ends as the template has.
func (c *compiled) withNewlines(result any, newline string) any {
	count := func(text string) int { return len(text) - len(strings.TrimRight(text, "\n")) }
	if wanted := count(c.text); wanted > 0 && !jinja.IsMapping(result) && !jinja.IsList(result) {
		if text, ok := jinja.Open(result).(string); ok && count(text) < wanted {
			return text + strings.Repeat(newline, wanted-count(text))
		}
	}
	return result
}
