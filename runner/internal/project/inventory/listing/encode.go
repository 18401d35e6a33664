package listing

import (
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

// JSON writes v so that, read back as an inventory, unsafe text is still unsafe and vault text still encrypted.
func JSON(v any) (string, error) {
	return value.JSON(plain(v, marked), value.JSONOptions{Pretty: true, Indent: "    ", SortKeys: true}) + "\n", nil
}

// YAML writes v in block style.
func YAML(v any) (string, error) {
	return yaml.Dump(v, yaml.DumpOptions{})
}

// TOML writes v, which must hold no null.
func TOML(v any) (string, error) {
	native, err := tomlValue(plain(v, bare), "")
	if err != nil {
		return "", err
	}
	var out strings.Builder
	encoder := toml.NewEncoder(&out)
	encoder.Indent = ""
	err = encoder.Encode(native)
	return out.String(), err
}

func tomlValue(v any, name string) (any, error) {
	var err error
	switch v := v.(type) {
	case nil:
		return nil, fmt.Errorf("the value of %s is null, which TOML cannot hold", name)
	case bool, int, float64:
		return v, nil
	case *value.Map:
		table := map[string]any{}
		for key, item := range v.Fields() {
			table[key], err = tomlValue(item, key)
			if err != nil {
				return nil, err
			}
		}
		return table, nil
	case *value.List:
		array := make([]any, len(v.Items))
		for i, item := range v.Items {
			array[i], err = tomlValue(item, name)
			if err != nil {
				return nil, err
			}
		}
		return array, nil
	}
	return value.Str(v), nil
}

// marker writes text that is of a special kind.
type marker func(kind, text string) any

func marked(kind, text string) any { return value.NewMap(kind, text) }
func bare(_, text string) any      { return text }

// plain copies v without templates, and passes the text that must never be rendered to mark.
func plain(v any, mark marker) any {
	switch v := v.(type) {
	case *value.Template:
		return v.Text
	case *value.Vault:
		return mark("__ansible_vault", v.Ciphertext)
	case value.Unsafe:
		if text, isText := value.Text(v); isText {
			return mark("__ansible_unsafe", text)
		}
		return plain(v.Value, mark)
	case string:
		if value.HasMarkers(v) {
			return mark("__ansible_unsafe", v)
		}
	}
	return value.Convert(v, func(item any) any { return plain(item, mark) })
}
