// Package pyini reads INI files as Python's configparser does: = or : ends a key, and a deeper line continues the value above it.
package pyini

import (
	"strings"
	"unicode"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Dialect holds the choices that configparser leaves to its caller.
type Dialect struct {
	// InlineComments start at a semicolon that starts a word.
	InlineComments bool
	// CaseSensitive keeps the case of keys, which are otherwise in lower case.
	CaseSensitive bool
	// AllowBare accepts a key with no value.
	AllowBare bool
}

// Entry is one key and its value.
type Entry struct {
	Key, Text string
	// Bare is set for a key with no value.
	Bare bool
	Pos  diag.Pos
}

// File holds each section's entries, by key.
type File map[string]map[string]Entry

// Defaults names the section that every other falls back on.
const Defaults = "DEFAULT"

// Get returns an entry of a section that exists.
func (f File) Get(section, key string) (Entry, bool) {
	entries, ok := f[section]
	if !ok {
		return Entry{}, false
	}
	if entry, ok := entries[key]; ok {
		return entry, true
	}
	entry, ok := f[Defaults][key]
	return entry, ok
}

type reader struct {
	Dialect
	file    File
	section map[string]Entry
	key     string
	indent  int
	// blanks counts the empty lines since the last value, which belong to it if it goes on.
	blanks int
}

// Parse reads a file's text. Entries before the first header go to firstSection, and are an error if that is empty.
// The error is a *diag.Error.
func Parse(text, path, firstSection string, dialect Dialect) (File, error) {
	r := reader{Dialect: dialect, file: File{}}
	if firstSection != "" {
		r.openSection(firstSection)
	}
	text = value.UnixNewlines(strings.TrimPrefix(text, "\ufeff"))
	for i, line := range strings.Split(text, "\n") {
		pos := diag.Pos{File: path, Line: i + 1}
		if fault := r.readLine(line, pos); fault != "" {
			return nil, diag.Errorf(pos, "%s", fault)
		}
	}
	return r.file, nil
}

func (r *reader) readLine(line string, pos diag.Pos) (fault string) {
	text := strings.TrimSpace(line)
	if text == "" {
		r.blanks++
		return ""
	} else if text[0] == '#' || text[0] == ';' {
		return ""
	} else if r.InlineComments {
		text = stripComment(text)
	}
	blanks, indent := r.blanks, len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))
	r.blanks = 0
	if entry, ok := r.section[r.key]; ok && indent > r.indent {
		if entry.Bare {
			return "the key '" + r.key + "' has no value for this line to continue"
		}
		entry.Text += strings.Repeat("\n", blanks+1) + text
		r.section[r.key] = entry
		return ""
	}
	r.indent = indent
	if end := strings.LastIndexByte(text, ']'); text[0] == '[' && end > 1 {
		return r.openSection(text[1:end])
	}
	return r.addEntry(text, pos)
}

func (r *reader) addEntry(text string, pos diag.Pos) (fault string) {
	entry := Entry{Key: text, Bare: true, Pos: pos}
	switch split := strings.IndexAny(text, "=:"); {
	case r.section == nil:
		return "a setting comes before the first section header, such as [defaults]"
	case split > 0:
		entry = Entry{Key: strings.TrimSpace(text[:split]), Text: strings.TrimSpace(text[split+1:]), Pos: pos}
	case split == 0 || !r.AllowBare:
		return "expected 'key = value' or a [section]"
	}
	if !r.CaseSensitive {
		entry.Key = strings.ToLower(entry.Key)
	}
	if _, repeated := r.section[entry.Key]; repeated {
		return "option '" + entry.Key + "' already exists in this section"
	}
	r.key, r.section[entry.Key] = entry.Key, entry
	return ""
}

func (r *reader) openSection(name string) (fault string) {
	if r.file[name] == nil {
		r.file[name] = map[string]Entry{}
	} else if name != Defaults {
		return "section '" + name + "' already exists"
	}
	r.section, r.key = r.file[name], ""
	return ""
}

func stripComment(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] == ';' && (text[i-1] == ' ' || text[i-1] == '\t') {
			return strings.TrimSpace(text[:i])
		}
	}
	return text
}
