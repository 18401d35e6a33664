package mask

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
)

// value masks data. It shares whatever holds no secret.
func (m masker) value(v any) (masked any, changed bool) {
	switch v := v.(type) {
	case *value.Map:
		return m.mapping(v, m.key)
	case value.Unsafe:
		return m.value(v.Value)
	case value.Bytes:
		text := m.text(string(v))
		return value.Bytes(text), text != string(v)
	}
	if items, ok := value.Items(v); ok {
		if masked, changed := m.sequence(items); changed {
			return value.NewList(masked...), true
		}
		if m.spellsSecret(items) {
			return value.NewList(secret.Masked), true
		}
		return v, false
	}
	text, ok := secret.Spelling(v)
	// A number is a secret only as a whole: any long one has some four digits by chance.
	if _, isText := value.Text(v); ok && (isText || m.secrets.Has(text)) {
		if masked := m.text(text); masked != text {
			return masked, true
		}
	}
	return v, false
}

// spellsSecret tells a list of a secret's pieces, each too short to be masked.
func (m masker) spellsSecret(items []any) bool {
	text, ok := secret.Reassembled(items)
	return ok && m.secrets.Has(text) && m.text(text) != text
}

func (m masker) sequence(items []any) (masked []any, changed bool) {
	for i, item := range items {
		if item, differs := m.value(item); differs {
			if !changed {
				masked, changed = slices.Clone(items), true
			}
			masked[i] = item
		}
	}
	return masked, changed
}

// values masks a mapping whose keys are not data.
func (m masker) values(data *value.Map) (*value.Map, bool) {
	return m.mapping(data, func(key any) (any, bool) { return key, false })
}

// isField tells the keys that reporters read in a result or a diff.
func isField(key any) bool {
	switch key {
	case "changed", "failed", "skipped", "unreachable", "censored", "results", "item", "stdout", "stderr", "stdout_lines", "stderr_lines",
		"module_stdout", "module_stderr", "warnings", "deprecations", "invocation", "exception", "attempts", "retries", "ansible_facts",
		"diff", "before", "after", "before_header", "after_header", "prepared":
		return true
	}
	return false
}

func (m masker) key(key any) (any, bool) {
	text, isText := key.(string)
	if !isText {
		return m.value(key)
	}
	if isField(key) {
		return key, false
	}
	masked := m.secrets.MaskKey(m.level, text)
	return masked, masked != text
}

// resultKey masks a key at the top of a result.
func (m masker) resultKey(key any) (any, bool) {
	if text, isText := key.(string); isText && secret.IsFieldName(text) {
		return key, false
	}
	return m.key(key)
}

func (m masker) mapping(data *value.Map, maskKey func(any) (any, bool)) (*value.Map, bool) {
	var result *value.Map
	for i := range data.Len() {
		key, v := data.Entry(i)
		v, valueChanged := m.entry(key, v)
		key, keyChanged := maskKey(key)
		if result == nil && (keyChanged || valueChanged) {
			result = value.NewMap()
			for earlier := range i {
				result.SetKey(data.Entry(earlier))
			}
		}
		if result == nil {
			continue
		}
		// Keys that masking makes equal are told apart, so that no entry is lost.
		if _, taken := result.GetKey(key); taken {
			key = value.Str(key) + " #" + value.Str(i+1)
		}
		result.SetKey(key, v)
	}
	if result == nil {
		return data, false
	}
	return result, true
}

// entry masks one value of a mapping. A command's result has some in which a secret is split up.
func (m masker) entry(key, v any) (any, bool) {
	list, isList := v.(*value.List)
	switch {
	case key == "rc" && value.TypeName(v) == "int":
		return v, false
	case key == "cmd" && isList:
		return m.joined(list, " ")
	case (key == "stdout_lines" || key == "stderr_lines") && isList:
		return m.joined(list, "\n")
	}
	return m.value(v)
}

// joined masks the words or the lines of one text, over which a secret may be spread.
func (m masker) joined(list *value.List, separator string) (any, bool) {
	parts := make([]string, len(list.Items))
	for i, item := range list.Items {
		parts[i] = value.Str(item)
	}
	whole := strings.Join(parts, separator)
	masked := m.text(whole)
	if masked == whole {
		return list, false
	}
	// A word that holds spaces stays one, if masking each alone does as well.
	if strings.Count(whole, separator) >= len(parts) {
		for i, part := range parts {
			parts[i] = m.text(part)
		}
		if masked == strings.Join(parts, separator) {
			return value.Strings(parts), true
		}
	}
	return value.Strings(strings.Split(masked, separator)), true
}
