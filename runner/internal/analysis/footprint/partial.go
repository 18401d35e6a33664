package footprint

import (
	"cmp"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/value"
)

// A partial text has a gap for each part that is not known before the run. Both gaps are plain to a shell, and in no real name.
const (
	gap = "HOIST_UNKNOWN"
	// quotedGap is a gap that a shell is sure to take as arguments.
	quotedGap = gap + "_QUOTED"
)

// A longer loop is taken once, with a gap for its item.
const maxKnownItems = 100

var (
	interpolation = once.Regexp(`(?s)\{\{.*?\}\}`)
	quoting       = once.Regexp(`\|\s*(quote|map\(['"]quote['"]\)\s*\|\s*join\(['"] ['"]\))\s*\}\}$`)
	// An operator outside brackets may leave a part of the expression unquoted.
	bracketed = once.Regexp(`(?s)^\{\{\s*(\(.*\)|[\w.]+)\s*(\|[^~+]*)$`)
)

// partialTexts renders as much of an argument as is known before the run, for each item of the step's loop.
func (s *Step) partialTexts(v any) []string {
	var all []string
	for _, item := range s.items() {
		all = append(all, s.partialText(v, item))
	}
	return all
}

// items returns the variables of each item of the step's loop, or one nil if there is no loop or its items are not known.
func (s *Step) items() []*value.Map {
	unknown, loop := []*value.Map{nil}, s.Task.Loop
	if loop == nil || loop.Lookup != "" && loop.Lookup != "items" || loop.IndexVar != nil || loop.Extended != nil {
		return unknown
	}
	name, plain := cmp.Or[any](loop.Var, "item").(string)
	rendered, doubt := s.Known(loop.Items)
	list, isList := rendered.(*value.List)
	if !plain || doubt != "" || !isList || len(list.Items) == 0 || len(list.Items) > maxKnownItems {
		return unknown
	}
	var items []*value.Map
	for _, item := range list.Items {
		if _, nested := item.(*value.List); nested && loop.Lookup != "" {
			return unknown
		}
		items = append(items, value.NewMap(name, item))
	}
	return items
}

// partialText is partialTexts for one item. An expression that is not known leaves a gap, and so does all from the first statement on.
func (s *Step) partialText(v any, item *value.Map) string {
	if v == nil {
		return ""
	}
	source, templated := v.(*value.Template)
	if !templated {
		return value.Str(v)
	}
	if rendered, doubt := s.knownFor(v, item); doubt == "" {
		return value.Str(rendered)
	}
	text, _, hasStatement := strings.Cut(source.Text, "{%")
	text = interpolation().ReplaceAllStringFunc(text, func(part string) string {
		rendered, doubt := s.knownFor(value.Trust(part, source.Pos), item)
		switch {
		case doubt == "":
			return value.Str(rendered)
		case quoting().MatchString(part) && bracketed().MatchString(part) && !strings.Contains(part, " if "):
			return quotedGap
		}
		return gap
	})
	if hasStatement {
		text += gap
	}
	return text
}

// hasOpenGap reports whether a script has a gap that may hold more commands.
func hasOpenGap(script string) bool {
	return strings.Count(script, gap) > strings.Count(script, quotedGap)
}

// knownPart returns the folders of a partial path up to its first gap or wildcard.
func knownPart(path string) string {
	for _, unknown := range []string{gap, "$", "*", "?", "["} {
		if before, _, found := strings.Cut(path, unknown); found {
			path = before[:strings.LastIndexByte(before, '/')+1]
		}
	}
	return path
}
