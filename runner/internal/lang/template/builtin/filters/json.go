package filters

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template/builtin/jmespath"
)

func init() {
	const options = "ensure_ascii=True, separators=None, allow_nan=True, skipkeys=False, check_circular=True, vault_to_text=True, preprocess_unsafe=False"
	Register("to_json", "a, profile=None, *, indent=None, sort_keys=False, "+options, func(c *call) (any, error) {
		return toJSON(c, c.Arg("separators"))
	})
	Register("to_nice_json", "a, indent=4, sort_keys=True, *, profile=None, "+options, func(c *call) (any, error) {
		return toJSON(c, value.Tuple{",", ": "})
	})
	Register("from_json", "a, profile=None, *, strict=True", fromJSON)
	Register("json_query community.general.json_query", "data, expr", func(c *call) (any, error) {
		return jmespath.Search(c.Text("expr"), c.Input())
	})
}

func checkProfile(c *call) error {
	if c.Bool("profile") && c.Str("profile") != "tagless" {
		return fmt.Errorf("hoist supports only the JSON profile 'tagless', not '%s'", c.Str("profile"))
	}
	return nil
}

func toJSON(c *call, separators any) (any, error) {
	options := value.JSONOptions{Pretty: c.Arg("indent") != nil, SortKeys: c.Bool("sort_keys"), ASCII: c.Bool("ensure_ascii")}
	if indent, isText := c.Arg("indent").(string); isText {
		options.Indent = indent
	} else if options.Pretty {
		const widest = 1 << 10
		options.Indent = strings.Repeat(" ", min(max(c.Int("indent"), 0), widest))
	}
	if separators != nil {
		pair, err := jinja.Iterate(separators)
		if err != nil || len(pair) != 2 || pair[0] == "" || pair[1] == "" {
			return nil, errors.New("separators must be two strings that are not empty")
		}
		options.ItemSep, options.KeySep = value.Str(pair[0]), value.Str(pair[1])
	}
	data := c.Input()
	if err := errors.Join(checkProfile(c), checkJSON(data, c.Bool("allow_nan"))); err != nil {
		return nil, err
	}
	if options.SortKeys && !classic(c) {
		data = withTextKeys(data)
	}
	return value.JSON(data, options), nil
}

// withTextKeys spells keys as JSON does. Since 2.19 that comes before sorting, so that 10 goes before 9.
func withTextKeys(v any) any {
	if m, ok := v.(*value.Map); ok {
		spelled := value.NewMap()
		for key, item := range m.All() {
			if _, isNumber := jinja.Float(key); isNumber || key == nil {
				key = value.JSON(key, value.JSONOptions{})
			}
			spelled.SetKey(key, withTextKeys(item))
		}
		return spelled
	}
	return value.Convert(v, withTextKeys)
}

// checkJSON refuses what JSON has no form for, which value.JSON would write as text.
func checkJSON(v any, allowNaN bool) error {
	switch v := v.(type) {
	case nil, bool, int, *big.Int, string, value.Bytes, value.Date, value.DateTime:
		return nil
	case float64:
		if !allowNaN && (math.IsNaN(v) || math.IsInf(v, 0)) {
			return errors.New("out of range float values are not JSON compliant")
		}
		return nil
	}
	items, ok := records(v)
	if !ok {
		return wrongType(v, "Object of type '%s' is not JSON serializable")
	}
	for _, item := range items {
		if err := checkJSON(item, allowNaN); err != nil {
			return err
		}
	}
	return nil
}

func fromJSON(c *call) (any, error) {
	if err := checkProfile(c); err != nil {
		return nil, err
	}
	if data, ok := c.Input().(value.Bytes); ok {
		return value.ParsePythonJSON(string(data), c.Bool("strict"))
	}
	return value.ParsePythonJSON(c.Text("a"), c.Bool("strict"))
}
