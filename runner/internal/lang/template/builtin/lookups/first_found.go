package lookups

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
)

func init() { template.RegisterLookup("first_found", firstFound, jinja.Lazy|jinja.AcceptsUndefined) }

// fileSearch collects the candidates of first_found. A dict among the terms sets the options for itself and what follows.
type fileSearch struct {
	options    *value.Map
	candidates []string
}

func firstFound(c *call) ([]any, error) {
	options, err := jinja.Plain(c.Options)
	if err != nil {
		return nil, err
	}
	var terms any = value.NewList(c.Terms...)
	if c.Loop {
		terms = withoutUndefined(terms)
	}
	terms, err = jinja.Plain(terms)
	if err != nil {
		return nil, err
	}
	search := fileSearch{options: options.(*value.Map)}
	if !value.Truthy(terms) {
		terms = value.NewList(value.Listify(search.options.At("files"))...)
	}
	if err := search.add(terms); err != nil {
		return nil, err
	}
	if found := search.first(c, subfolderFor(c)); found != nil || flag(search.options, "skip", false) {
		return found, nil
	}
	if found := search.first(c, "files"); found != nil && !c.Loop && !c.Tolerant {
		c.Templar.Deprecate("From ansible-core 2.19 on, lookup('first_found') does not look in the folder `files`. Add paths=['files'].", c.Pos)
		return found, nil
	}
	return nil, errors.New("No file was found when using first_found. It looked for: " + strings.Join(search.candidates, ", "))
}

func (s *fileSearch) first(c *call, subfolder string) []any {
	for _, name := range s.candidates {
		if path, err := c.Templar.FindForLookup(subfolder, name); err == nil {
			return []any{filepath.Clean(path)}
		}
	}
	return nil
}

// subfolderFor lets with_first_found look where its task's module would.
func subfolderFor(c *call) string {
	switch {
	case !c.Loop && !c.Templar.Classic():
		return ""
	case strings.Contains(c.Action, "template"):
		return "templates"
	case strings.Contains(c.Action, "var"):
		return "vars"
	}
	return "files"
}

// withoutUndefined drops the names that are built from a missing variable.
func withoutUndefined(v any) any {
	switch v := jinja.Open(v).(type) {
	case *value.List:
		kept := value.NewList()
		for _, item := range v.Items {
			item = withoutUndefined(item)
			if !jinja.IsMissing(item) {
				kept.Items = append(kept.Items, item)
			}
		}
		return kept
	case *value.Map:
		kept := value.NewMap()
		for key, item := range v.All() {
			item = withoutUndefined(item)
			if !jinja.IsMissing(item) {
				kept.SetKey(key, item)
			}
		}
		return kept
	default:
		return v
	}
}

func (s *fileSearch) add(term any) error {
	if items, ok := value.Items(term); ok {
		for _, item := range items {
			if err := s.add(item); err != nil {
				return err
			}
		}
		return nil
	}
	if options, ok := term.(*value.Map); ok {
		s.options, term = options, options.At("files")
	} else if _, ok := term.(string); !ok {
		return fmt.Errorf("Invalid term supplied. A string, dict or list is required, not '%s'", value.TypeName(term))
	}
	folders := splitAll(s.options.At("paths"), ",:;")
	if len(folders) == 0 {
		folders = []string{""}
	}
	for _, folder := range folders {
		for _, name := range splitAll(term, ",;") {
			s.candidates = append(s.candidates, pypath.Join(folder, name))
		}
	}
	return nil
}

// splitAll reads names from text or nested lists of it. An empty path stands for the search path itself.
func splitAll(v any, separators string) (names []string) {
	for _, item := range value.Listify(v) {
		if _, nested := value.Items(item); nested {
			names = append(names, splitAll(item, separators)...)
			continue
		}
		rest := value.Str(item)
		for at := strings.IndexAny(rest, separators); at >= 0; at = strings.IndexAny(rest, separators) {
			names, rest = append(names, rest[:at]), rest[at+1:]
		}
		names = append(names, rest)
	}
	return names
}
