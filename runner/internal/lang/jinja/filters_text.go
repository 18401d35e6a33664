package jinja

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/value"
)

// textFilter registers a filter that takes any input as text. Escaped text stays marked as such.
func textFilter(name, parameters string, run func(c *Call, text string) string) {
	filters.add(name, "s, "+parameters, inPlace, func(c *Call) (any, error) {
		text := run(c, c.Str("s"))
		if is[markup](c.Input()) && (name != "replace" || c.autoescape) {
			return markup(text), nil
		}
		return text, nil
	})
}

func init() {
	for name, convert := range map[string]func(string) string{
		"upper": upper, "lower": lower, "capitalize": capitalize, "title": titleWords, "string": func(text string) string { return text },
	} {
		textFilter(name, "", func(_ *Call, text string) string { return convert(text) })
	}
	textFilter("trim", "chars=None", func(c *Call, text string) string { return strip(c, text, true, true) })
	textFilter("center", "width=80", func(c *Call, text string) string { return must(pad(text, c.Int("width"), " ", 'c')) })
	textFilter("replace", "old, new, count=None", func(c *Call, text string) string {
		return must(replace(text, c.Str("old"), c.Str("new"), must(sliceBound(c.Arg("count"), -1))))
	})
	textFilter("indent", "width=4, first=False, blank=False", indentFilter)
	filters.add("format", "value, *args, **kwargs", fresh|AcceptsUndefined, formatFilter)
	filters.add("truncate", "s, length=255, killwords=False, end='...', leeway=None", 0, truncateFilter)
	filters.add("wordcount", "s", fresh, func(c *Call) (any, error) {
		return len(strings.FieldsFunc(c.Str("s"), func(r rune) bool { return !isWordRune(r) })), nil
	})
	filters.add("wordwrap", "s, width=79, break_long_words=True, wrapstring=None, break_on_hyphens=True", fresh, wordWrapFilter)
	filters.add("urlencode", "value", fresh, urlEncodeFilter)
	filters.add("pprint", "value", fresh, func(c *Call) (any, error) {
		if !c.text && !is[string](c.Input()) { // native templates print a container on one line, in its own order
			return value.Repr(c.Input()), nil
		}
		return prettyPrint(c.Input(), 0, 0, true), nil
	})
}

func indentFilter(c *Call, _ string) string {
	prefix, isText := c.Arg("width").(string)
	if !isText {
		prefix = must(pad("", c.Int("width"), " ", 'l'))
	}
	lines := value.SplitLines(c.Text("s")+"\n", false)
	must("", checkText(len(lines)*len(prefix)))
	first, blank := c.Bool("first"), c.Bool("blank")
	for i, line := range lines {
		if i == 0 && first || i > 0 && (blank || line != "") {
			lines[i] = prefix + line
		}
	}
	return strings.Join(lines, "\n")
}

func truncateFilter(c *Call) (any, error) {
	length, end, leeway := c.Int("length"), c.Text("end"), must(sliceBound(c.Arg("leeway"), 5))
	kept := length - utf8.RuneCountInString(end)
	switch {
	case kept < 0 || leeway < 0:
		return nil, fmt.Errorf("expected length >= %d and leeway >= 0", length-kept)
	case must(Len(c.Input()))-leeway <= length:
		return c.Input(), nil
	}
	text := c.Text("s")
	text = text[:byteOffset(text, kept)]
	if !c.Bool("killwords") {
		text = splitOn(text, " ", 1, true)[0]
	}
	return text + end, nil
}

func urlEncodeFilter(c *Call) (any, error) {
	quote := func(v any) string { return url.QueryEscape(value.AsText(v)) }
	pairs, isList := value.Items(c.Input())
	if m, ok := c.Input().(*value.Map); ok {
		pairs = pairsOf(m)
	} else if !isList {
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(quote(c.Input())), nil
	}
	parts := make([]string, len(pairs))
	for i, element := range pairs {
		pair := must(Iterate(element))
		c.expect(len(pair) == 2, "value", "pairs")
		parts[i] = quote(pair[0]) + "=" + quote(pair[1])
	}
	return strings.Join(parts, "&"), nil
}

func formatFilter(c *Call) (any, error) {
	text := c.Str("value")
	if c.text && text == "%r" && len(c.Rest) == 1 && IsMissing(c.Rest[0]) {
		return "AnsibleUndefined(hint=None, obj=missing, name=" + value.Repr(c.Rest[0].(*Undefined).Name) + ")", nil // the older way to look at a value without failing
	}
	var operand any = value.Tuple(c.Rest)
	if c.Keywords != nil && len(c.Rest) > 0 {
		return nil, errors.New("can't handle positional and keyword arguments at the same time")
	} else if c.Keywords != nil {
		operand = c.Keywords
	}
	return Percent(text, must(Plain(operand)))
}
