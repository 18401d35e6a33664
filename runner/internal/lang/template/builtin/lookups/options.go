// Package lookups registers Ansible's lookups, and community.general's flattened and filetree.
package lookups

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/keyvalue"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/protocol/modspec"
)

type call = template.LookupCall

// eachText makes a lookup of a function that handles one term, which must be text.
func eachText(run func(c *call, term string) ([]any, error)) template.LookupFunc {
	return func(c *call) (all []any, err error) {
		for _, term := range c.Terms {
			text, err := textOf(term)
			if err != nil {
				return nil, err
			}
			items, err := run(c, text)
			if err != nil {
				return nil, err
			}
			all = append(all, items...)
		}
		return all, nil
	}
}

func textOf(term any) (string, error) {
	switch term := jinja.Open(term).(type) {
	case string:
		return term, nil
	case *jinja.Undefined:
		return "", term
	default:
		return "", fmt.Errorf("a term must be a string, not %s", value.TypeName(term))
	}
}

// flag reads a boolean option.
func flag(options *value.Map, name string, fallback bool) bool {
	if v := options.At(name); v != nil {
		b, _ := value.ParseBool(v)
		return b
	}
	return fallback
}

// integer reads a whole number, which may be written as text.
func integer(options *value.Map, name string, fallback int) (int, error) {
	written := strings.TrimSpace(options.StrOr(name, strconv.Itoa(fallback)))
	base := 10
	if strings.HasPrefix(strings.ToLower(written), "0x") {
		base = 0
	}
	n, err := strconv.ParseInt(strings.TrimSuffix(written, ".0"), base, 0)
	if err != nil {
		return 0, fmt.Errorf("Invalid type for the option '%s': '%s' is not an integer", name, written)
	}
	return int(n), nil
}

// withInline returns the options with those that a term gives as key=value over them.
func withInline(options, inline *value.Map, known ...string) (*value.Map, error) {
	merged := options.Clone()
	for name, v := range inline.Fields() {
		if !slices.Contains(known, name) {
			return nil, diag.Errorf(diag.Pos{}, "'%s' is not a valid option", name).WithHint(diag.Suggest(name, known))
		}
		merged.Set(name, v)
	}
	return merged, nil
}

// splitTerm separates a term's words from its key=value pairs.
func splitTerm(c *call, term string) (words string, pairs *value.Map, err error) {
	parsed, err := keyvalue.Parse(term, false, c.Pos)
	pairs = value.NewMap()
	for name, v := range parsed.Fields() {
		if written, _ := value.Text(v); name == modspec.RawParams { // a term is data, whatever braces it holds
			words = written
		} else {
			pairs.Set(name, written)
		}
	}
	return words, pairs, err
}

// readEncoded reads the file that the options `file` and `encoding` describe.
func readEncoded(c *call, defaultName string) (string, error) {
	data, err := readFile(c, c.Options.StrOr("file", defaultName))
	if err != nil {
		return "", err
	}
	return jinja.Decode(data, c.Options.StrOr("encoding", "utf-8"), "strict")
}
