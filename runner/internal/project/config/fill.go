package config

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/keyvalue"
)

// given is a setting's text as the user wrote it.
type given struct {
	text string
	// label is the key or variable that holds the text.
	label  string
	origin string
	pos    diag.Pos
}

// find returns the strongest of the variables and keys that is set.
func (c *Config) find(variables, keys []string) (given, bool) {
	for _, name := range slices.Backward(variables) {
		if text, ok := c.env(name); ok {
			return given{text: text, label: name, origin: "env: " + name}, true
		}
	}
	for _, full := range slices.Backward(keys) {
		section, key, _ := strings.Cut(full, ".")
		if entry, ok := c.ini.Get(section, strings.ToLower(key)); ok {
			return given{text: entry.Text, label: key, origin: c.File, pos: entry.Pos}, true
		}
	}
	return given{}, false
}

// fill sets each tagged field of the embedded structs.
func (c *Config) fill() error {
	config := reflect.ValueOf(c).Elem()
	for _, field := range reflect.VisibleFields(config.Type()) {
		if field.Tag.Get("name") == "" {
			continue
		}
		setting, err := c.fillField(config.FieldByIndex(field.Index), field.Tag)
		if err != nil {
			return err
		}
		c.settings = append(c.settings, setting)
	}
	return nil
}

func (c *Config) fillField(field reflect.Value, tag reflect.StructTag) (Setting, error) {
	fallback, hasDefault := tag.Lookup("default")
	setting := Setting{
		Name: tag.Get("name"), Origin: OriginDefault, Keys: fullKeys(tag.Get("ini")), Env: splitList(tag.Get("env")),
		Type: typeName(field, tag.Get("as")), Default: strings.ReplaceAll(fallback, "{{HOME}}", c.Home),
		Choices: splitList(tag.Get("oneof")), Secret: tag.Get("as") == "secret",
	}
	source, found := c.find(setting.Env, setting.Keys)
	switch {
	case found && (source.text != "" || setting.Type != "integer" && setting.Type != "size"): // a script's unset variable is often passed on as empty
		setting.Origin = source.origin
	case hasDefault:
		source.text = setting.Default
	default:
		return setting, nil
	}
	converted, err := c.convert(source, setting)
	if err != nil {
		hint := diag.Suggest(source.text, setting.Choices)
		if strings.Contains(source.text, " #") {
			hint = "A comment after a value starts with ; and not with #."
		}
		return setting, badConfig(source.pos, "Invalid value %q for %s (%s): %w", source.text, source.label, setting.Name, err).WithHint(hint)
	}
	setting.Value = value.From(converted)
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	field.Set(reflect.ValueOf(converted))
	return setting, nil
}

func typeName(field reflect.Value, as string) string {
	if as != "" && as != "secret" {
		return as
	}
	switch field.Interface().(type) {
	case bool, *bool:
		return "boolean"
	case int:
		return "integer"
	case []string:
		return "list"
	}
	return "string"
}

func (c *Config) convert(source given, setting Setting) (any, error) {
	text, base := source.text, ""
	if source.pos.Known() {
		base = filepath.Dir(source.pos.File)
	}
	switch setting.Type {
	case "boolean":
		return c.boolean(source), nil
	case "integer":
		return integer(text)
	case "size":
		return size(text)
	case "list":
		return splitList(text), nil
	case "path":
		return ExpandPath(keyvalue.Unquote(text), base), nil
	case "pathspec":
		return expandPaths(filepath.SplitList(keyvalue.Unquote(text)), base), nil
	case "pathlist":
		return expandPaths(splitList(text), base), nil
	}
	if source.pos.Known() {
		text = keyvalue.Unquote(text)
	}
	if len(setting.Choices) > 0 && !slices.Contains(setting.Choices, text) {
		return nil, errors.New("it must be one of " + strings.Join(setting.Choices, ", "))
	}
	return text, nil
}

// boolean takes what it cannot read as false, as Ansible does, but says so.
func (c *Config) boolean(source given) bool {
	if source.label == "NO_COLOR" {
		return source.text != "" && source.text != "0"
	}
	result, ok := value.ParseBool(source.text)
	if !ok && source.text != "" {
		text := fmt.Sprintf("%s is %q, which is not a boolean and counts as false", source.label, source.text)
		c.Warnings = append(c.Warnings, &event.Warning{Text: text, Pos: source.pos})
	}
	return result
}

func integer(text string) (int, error) {
	number, err := strconv.ParseFloat(keyvalue.Unquote(strings.TrimSpace(text)), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		return 0, errors.New("it must be an integer")
	}
	return int(number), nil
}

// size reads a number of bytes. Its unit is a power of 1024 however it is spelt: 2M, 2MB and 2 MiB are the same.
func size(text string) (int64, error) {
	text = strings.ToUpper(keyvalue.Unquote(strings.TrimSpace(text)))
	digits := strings.TrimRight(text, "KMGTIB")
	units := map[string]float64{"": 1, "B": 1}
	for i, prefix := range []string{"K", "M", "G", "T"} {
		for _, suffix := range []string{"", "B", "IB"} {
			units[prefix+suffix] = math.Pow(1024, float64(i+1))
		}
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	bytes := number * units[text[len(digits):]]
	if err == nil && bytes >= 1 && bytes <= 1<<53 {
		return int64(bytes), nil
	}
	return 0, errors.New("it must be a size above zero, such as 65536, 512K or 256MiB")
}

func splitList(text string) []string {
	items := []string{}
	for item := range strings.SplitSeq(text, ",") {
		item = keyvalue.Unquote(strings.TrimSpace(item))
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// fullKeys puts the keys that name no section under [defaults].
func fullKeys(tag string) []string {
	keys := splitList(tag)
	for i, key := range keys {
		if !strings.Contains(key, ".") {
			keys[i] = "defaults." + key
		}
	}
	return keys
}
