package secret

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// IsPasswordName tells the variables that hold a password or a key for logging in or becoming, under any plugin, and the Forge's token.
func IsPasswordName(name string) bool {
	if name == "puppet_forge_token" {
		return true
	}
	if !strings.HasPrefix(name, "ansible_") || strings.Contains(name, "_ask_") {
		return false
	}
	return hasAnySuffix(name, "_pass", "_password", "_passphrase", "_private_key")
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// MentionsPassword reports whether text, which need not parse, may set a password variable.
func MentionsPassword(text string) bool { return afterPasswordName(text) != "" }

// afterPasswordName returns what follows the first name of a password variable in text.
func afterPasswordName(text string) string {
	for {
		start := strings.Index(text, "ansible_")
		if start < 0 {
			return ""
		}
		rest := strings.TrimLeft(text[start:], "abcdefghijklmnopqrstuvwxyz0123456789_")
		if IsPasswordName(text[start : len(text)-len(rest)]) {
			return rest
		}
		text = rest
	}
}

// MaskWrittenPasswords masks the passwords that a line of a file seems to hold, by its looks alone.
func MaskWrittenPasswords(line string) string {
	var inLine Set
	inLine.NoteURLs(line)
	assigned := strings.TrimLeft(afterPasswordName(line), `"' `)
	if strings.HasPrefix(assigned, ":") || strings.HasPrefix(assigned, "=") && !strings.HasPrefix(assigned, "==") {
		if written := assigned[1:]; !value.HasMarkers(written) {
			inLine.AddPassword(written)
		}
	}
	return inLine.Mask(line)
}

// AddValues remembers every text, number and date in v. Keys are no secrets.
func (s *Set) AddValues(v any) {
	switch v := v.(type) {
	case *value.Map:
		for _, item := range v.All() {
			s.AddValues(item)
		}
	case value.Unsafe:
		s.AddValues(v.Value)
	default:
		items, _ := value.Items(v)
		for _, item := range items {
			s.AddValues(item)
		}
		if text, ok := Spelling(v); ok {
			s.Add(text)
		}
	}
}

// Spelling returns the text of a value that can be a secret, which a boolean, a null and a container cannot.
func Spelling(v any) (string, bool) {
	switch v := v.(type) {
	case nil, bool, *value.Map, *value.List, value.Tuple, *value.Vault, value.View:
		return "", false
	case string:
		return v, true
	case value.Bytes:
		return string(v), true
	case value.Unsafe:
		return Spelling(v.Value)
	case *value.Template:
		return v.Text, true
	}
	return value.Str(v), true
}

// NotePasswords remembers the password variables and the passwords of URLs, at any depth of v.
func (s *Set) NotePasswords(v any) {
	if s == nil {
		return
	}
	switch v := v.(type) {
	case string:
		s.NoteURLs(v)
	case *value.Template:
		s.NoteURLs(v.Text)
	case value.Unsafe:
		s.NotePasswords(v.Value)
	case *value.List:
		for _, item := range v.Items {
			s.NotePasswords(item)
		}
	case *value.Map:
		for i := range v.Len() {
			key, item := v.Entry(i)
			if name, _ := key.(string); IsPasswordName(name) {
				s.notePasswordVariable(name, item)
			}
			s.NotePasswords(item)
		}
	}
}

// AddPasswordValue remembers a password of any type.
func (s *Set) AddPasswordValue(v any) {
	if text, ok := Spelling(v); ok {
		s.AddPassword(text)
	}
}

// notePasswordVariable has a value that is yet to be rendered or decrypted count from then.
func (s *Set) notePasswordVariable(name string, v any) {
	switch v.(type) {
	case *value.Template, *value.Vault:
		s.passwordSources.Store(v, true)
		s.mu.Lock()
		defer s.mu.Unlock()
		if !slices.Contains(s.unresolved, name) {
			s.unresolved = append(s.unresolved, name)
		}
		s.hasUnresolved.Store(true)
	default:
		s.AddPasswordValue(v)
	}
}

// UnresolvedPasswords names the password variables that are somewhere set to a template or a vault string.
func (s *Set) UnresolvedPasswords() []string {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clip(s.unresolved)
}

// GivesPassword reports whether a *value.Template or a *value.Vault is the value of a password variable.
func (s *Set) GivesPassword(source any) bool {
	if s == nil {
		return false
	}
	if s.hasUnresolved.Load() {
		if _, ok := s.passwordSources.Load(source); ok {
			return true
		}
	}
	return s.below.GivesPassword(source)
}

// OccursIn reports whether plain data holds a secret, in a key or a value.
func (s *Set) OccursIn(v any) bool {
	if s.Empty() {
		return false
	}
	switch v := v.(type) {
	case *value.Map:
		for key, item := range v.All() {
			if s.OccursIn(key) || s.OccursIn(item) {
				return true
			}
		}
		return false
	case value.Unsafe:
		return s.OccursIn(v.Value)
	}
	if text, ok := Spelling(v); ok {
		return s.find(text) != nil
	}
	items, _ := value.Items(v)
	return slices.ContainsFunc(items, s.OccursIn)
}
