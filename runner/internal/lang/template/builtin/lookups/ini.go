package lookups

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	pyini "hoist/runner/internal/base/py/ini"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

func init() { template.RegisterLookup("ini", eachText(ini), template.ReadsFiles) }

var iniOptions = []string{"type", "file", "section", "re", "encoding", "default", "case_sensitive", "allow_no_value", "allow_none", "interpolation"}

// splitINITerm reads "key option=value ...", where the key and the values may hold spaces but no quotes.
func splitINITerm(term string) (key string, inline *value.Map, err error) {
	inline = value.NewMap()
	if !strings.Contains(term, "=") {
		return strings.TrimSpace(term), inline, nil
	}
	option := ""
	for word := range strings.FieldsSeq(term) {
		if name, v, isPair := strings.Cut(word, "="); isPair {
			option = name
			inline.Set(option, v)
		} else if option != "" {
			inline.Set(option, inline.StrOr(option, "")+" "+word)
		} else {
			key = strings.TrimSpace(key + " " + word)
		}
	}
	if key == "" {
		err = fmt.Errorf("No key to look up was provided as first term within string inline options: %s", term)
	}
	return key, inline, err
}

// iniSection is the section that a lookup reads.
type iniSection struct {
	pyini.Dialect
	file        pyini.File
	name        string
	interpolate bool
}

func openSection(c *call) (*iniSection, error) {
	s := &iniSection{name: c.Options.StrOr("section", "global"), interpolate: flag(c.Options, "interpolation", true)}
	s.CaseSensitive = flag(c.Options, "case_sensitive", false)
	s.AllowBare = flag(c.Options, "allow_no_value", flag(c.Options, "allow_none", false))
	first, fileName := "", c.Options.StrOr("file", "ansible.ini")
	switch kind := c.Options.StrOr("type", "ini"); kind {
	case "ini":
	case "properties":
		first, s.name = "java_properties", "java_properties"
	default:
		return nil, fmt.Errorf("type must be ini or properties, not '%s'", kind)
	}
	content, err := readEncoded(c, fileName)
	if err != nil {
		return nil, err
	}
	s.file, err = pyini.Parse(content, fileName, first, s.Dialect)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", diag.PosOf(err), err.Error())
	} else if s.file[s.name] == nil && s.name != pyini.Defaults {
		return nil, fmt.Errorf("No section '%s' in '%s'", s.name, fileName)
	}
	return s, nil
}

func ini(c *call, term string) ([]any, error) {
	key, inline, err := splitINITerm(term)
	if err != nil {
		return nil, err
	}
	c.Options, err = withInline(c.Options, inline, iniOptions...)
	if err != nil {
		return nil, err
	}
	section, err := openSection(c)
	if err != nil {
		return nil, err
	} else if flag(c.Options, "re", false) {
		return section.matching(key)
	}
	if entry, ok := section.get(key); ok {
		v, err := section.read(entry)
		return value.Listify(v), err
	} else if fallback := c.Options.At("default"); fallback != nil {
		return value.Listify(fallback), nil
	}
	return []any{""}, nil
}

func (s *iniSection) get(key string) (pyini.Entry, bool) {
	if !s.CaseSensitive {
		key = strings.ToLower(key)
	}
	return s.file.Get(s.name, key)
}

// matching gives the values whose keys match: first those that DEFAULT names, then the section's own.
func (s *iniSection) matching(pattern string) (values []any, err error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, name := range []string{pyini.Defaults, s.name} {
		for _, entry := range slices.SortedFunc(maps.Values(s.file[name]), func(a, b pyini.Entry) int { return a.Pos.Line - b.Pos.Line }) {
			match, err := re.Match(entry.Key)
			if match != nil && !seen[entry.Key] {
				seen[entry.Key] = true
				entry, _ = s.get(entry.Key)
				var v any
				v, err = s.read(entry)
				values = append(values, v)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

func (s *iniSection) read(entry pyini.Entry) (any, error) {
	if entry.Bare {
		return nil, nil
	} else if !s.interpolate {
		return entry.Text, nil
	}
	expanded, err := s.expand(entry.Text, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", entry.Pos, err)
	}
	return expanded, nil
}

// expand replaces %% and %(key)s.
func (s *iniSection) expand(rest string, depth int) (string, error) {
	const maxDepth = 10
	if depth > maxDepth {
		return "", errors.New("the value refers to itself, or through more than 10 others")
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(rest, "%")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		rest, found = strings.CutPrefix(after, "%")
		if found {
			out.WriteByte('%')
			continue
		}
		reference, tail, closed := strings.Cut(after, ")s")
		if !closed || !strings.HasPrefix(reference, "(") {
			return "", errors.New("'%' must be followed by '%' or '(key)s', unless interpolation=false is given")
		}
		entry, ok := s.get(reference[1:])
		if !ok {
			return "", fmt.Errorf("the value refers to '%s', which is not a key of its section", reference[1:])
		}
		inner, err := s.expand(entry.Text, depth+1)
		if err != nil {
			return "", err
		}
		out.WriteString(inner)
		rest = tail
	}
}
