package jinja

import (
	"fmt"
	"html"
	"strings"

	"hoist/runner/internal/base/value"
)

// markup is text that is safe in HTML, and is not escaped again.
type markup string

func (m markup) data() any      { return string(m) }
func (markup) TypeName() string { return "Markup" }

func escape(v any) (markup, error) {
	if safe, ok := v.(markup); ok {
		return safe, nil
	}
	text, err := Str(v)
	return markup(html.EscapeString(text)), err
}

func init() {
	filters.add("escape e", "s", inPlace, func(c *Call) (any, error) { return escape(c.Input()) })
	filters.add("forceescape", "value", fresh, func(c *Call) (any, error) { return escape(c.Input()) })
	filters.add("safe", "value", fresh, func(c *Call) (any, error) { return markup(c.Str("value")), nil })
	filters.add("striptags", "value", fresh, func(c *Call) (any, error) {
		text := removeBetween(removeBetween(c.Str("value"), "<!--", "-->"), "<", ">")
		return html.UnescapeString(strings.Join(strings.FieldsFunc(text, isSpace), " ")), nil
	})
	filters.add("tojson", "value, indent=None", fresh, toJSONFilter)
	filters.add("xmlattr", "d, autospace=True", inPlace, xmlAttrFilter)
	filters.add("urlize", "value, trim_url_limit=None, nofollow=False, target=None, rel=None, extra_schemes=None", inPlace, urlizeFilter)
}

func removeBetween(text, opening, closing string) string {
	var out strings.Builder
	for {
		before, _, _ := strings.Cut(text, opening)
		_, after, closed := strings.Cut(text[len(before):], closing)
		if !closed {
			return out.String() + text
		}
		out.WriteString(before)
		text = after
	}
}

func toJSONFilter(c *Call) (any, error) {
	options := value.JSONOptions{SortKeys: true, ASCII: true, Pretty: c.Arg("indent") != nil}
	if prefix, ok := c.Arg("indent").(string); ok {
		options.Indent = prefix
	} else if options.Pretty {
		options.Indent = strings.Repeat(" ", min(max(c.Int("indent"), 0), 1024))
	}
	safe := strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)
	return markup(safe.Replace(value.JSON(c.Input(), options))), nil
}

func xmlAttrFilter(c *Call) (any, error) {
	var out strings.Builder
	for name, v := range c.Map("d").Fields() {
		v = force(v)
		if v == nil || IsMissing(v) {
			continue
		} else if strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			return nil, fmt.Errorf("invalid character in attribute name: %s", value.Repr(name))
		}
		fmt.Fprintf(&out, ` %s="%s"`, html.EscapeString(name), must(escape(v)))
	}
	text := out.String()
	if !c.Bool("autospace") {
		text = strings.TrimPrefix(text, " ")
	}
	return c.markedSafe(text), nil
}

// markedSafe returns HTML that a filter made.
func (c *Call) markedSafe(text string) any {
	if c.autoescape {
		return markup(text)
	}
	return text
}
