package filters

import (
	"fmt"
	"strings"
	"unicode"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

func init() { Register("comment", "text, style='plain', **options", comment) }

type commentStyle struct{ beginning, decoration, end string }

var commentStyles = map[string]commentStyle{
	"plain":  {decoration: "# "},
	"erlang": {decoration: "% "},
	"c":      {decoration: "// "},
	"cblock": {"/*", " * ", " */"},
	"xml":    {"<!--", " - ", "-->"},
}

func comment(c *call) (any, error) {
	style, ok := commentStyles[c.Str("style")]
	if !ok {
		return nil, phrase("Invalid style '%s': use plain, erlang, c, cblock or xml", c.Str("style"))
	}
	option := func(name, otherwise string) string {
		if v, given := c.Keywords.Get(name); !given {
			return otherwise
		} else if value.Truthy(v) {
			return value.Str(v)
		}
		return ""
	}
	newline, decoration := option("newline", "\n"), option("decoration", style.decoration)
	bare := strings.TrimRightFunc(decoration, unicode.IsSpace)

	above := option("prefix", bare)
	if above != "" && above != newline {
		above += newline
	}
	above, err := repeated(c, above, "prefix_count")
	if err != nil {
		return nil, err
	}
	below, err := repeated(c, newline+option("postfix", bare), "postfix_count")
	if err != nil {
		return nil, err
	}
	if beginning := option("beginning", style.beginning); beginning != "" {
		above = beginning + newline + above
	}
	if end := option("end", style.end); end != "" {
		below += newline + end
	}
	body := decoration + strings.ReplaceAll(c.Text("text"), newline, newline+decoration)
	return above + strings.ReplaceAll(body, decoration+newline, bare+newline) + below, nil
}

// repeated repeats a line as often as an option says, and once without it.
func repeated(c *call, line, option string) (string, error) {
	count, given := c.Keywords.Get(option)
	if !given {
		return line, nil
	}
	count, err := jinja.ToInt(count, 10)
	if err != nil {
		return "", fmt.Errorf("%s: %w", option, err)
	}
	lines, err := jinja.Arithmetic("*", line, count)
	return value.Str(lines), err
}
