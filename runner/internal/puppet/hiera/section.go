package hiera

import (
	"cmp"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// A section is a mapping in hiera.yaml, whose keys may have been written as Ruby's symbols.
type section struct {
	*value.Map
	what string
}

func asSection(v any, pos diag.Pos, what string) (section, error) {
	written, isMap := v.(*value.Map)
	if !isMap {
		return section{}, diag.Errorf(pos, "%s must be a mapping", what)
	}
	s := section{&value.Map{Pos: written.Pos}, what}
	for key, item := range written.All() {
		name := strings.TrimPrefix(value.Str(key), ":")
		s.Set(name, item)
		s.SetPos(name, written.PosOf(value.Str(key)))
	}
	return s, nil
}

func (s section) allow(keys ...string) error {
	for _, key := range s.Keys() {
		if !slices.Contains(keys, key) {
			return diag.Errorf(s.PosOf(key), "%s has the unknown key %q", s.what, key).WithHint(diag.Suggest(key, keys))
		}
	}
	return nil
}

// oneOf returns which of keys the section has, or "".
func (s section) oneOf(keys ...string) (string, error) {
	found := ""
	for _, key := range s.Keys() {
		if !slices.Contains(keys, key) {
			continue
		}
		if found != "" {
			return "", diag.Errorf(s.PosOf(key), "%s cannot have both %s and %s", s.what, found, key)
		}
		found = key
	}
	return found, nil
}

func (s section) text(key string) (string, error) {
	text, _ := s.At(key).(string)
	if text == "" {
		return "", diag.Errorf(cmp.Or(s.PosOf(key), s.Pos), "%s needs text as its %s", s.what, key)
	}
	return text, nil
}

// template is text that may hold variables.
func (s section) template(key string) (string, error) {
	text, err := s.text(key)
	if err != nil {
		return "", err
	}
	_, err = parseTemplate(text)
	return text, diag.At(s.PosOf(key), err)
}

func (s section) templates(key string) ([]string, error) {
	list, isList := s.At(key).(*value.List)
	if !isList || len(list.Items) == 0 {
		return nil, diag.Errorf(s.PosOf(key), "%s must be a list with at least one item", key)
	}
	var texts []string
	for i, item := range list.Items {
		text, _ := item.(string)
		if text == "" {
			return nil, diag.Errorf(list.PosOf(i), "each item of %s must be text", key)
		}
		if _, err := parseTemplate(text); err != nil {
			return nil, diag.At(list.PosOf(i), err)
		}
		texts = append(texts, text)
	}
	return texts, nil
}
