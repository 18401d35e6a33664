package prephase

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"hoist/runner/internal/base/value"
)

// A gap stands for the part of a text that is not known before the run. Both are plain to a shell, and in no real name.
const (
	gap = "HOIST_UNKNOWN"
	// quotedGap is a gap that a shell is sure to take as arguments.
	quotedGap = gap + "_QUOTED"
)

// A longer loop is sketched once, with a gap for its item.
const maxSketchedItems = 100

var (
	expressions = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}`) })
	quoting     = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\|\s*(quote|map\(['"]quote['"]\)\s*\|\s*join\(['"] ['"]\))\s*\}\}$`)
	})
	// An operator outside brackets may leave a part of the expression unquoted.
	bracketed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^\{\{\s*(\(.*\)|[\w.]+)\s*(\|[^~+]*)$`) })
)

// sketches renders as much of an argument as is known before the run, for each item of the step's loop.
func (p *planner) sketches(s *step, v any) []string {
	var all []string
	for _, item := range p.items(s) {
		all = append(all, p.sketch(s, v, item))
	}
	return all
}

// items returns the variables of each item of a step's loop, or one nil if there is no loop or its items are not known.
func (p *planner) items(s *step) []*value.Map {
	unknown, loop := []*value.Map{nil}, s.Task.Loop
	if loop == nil || loop.Lookup != "" && loop.Lookup != "items" || loop.IndexVar != nil || loop.Extended != nil {
		return unknown
	}
	name, plain := cmp.Or[any](loop.Var, "item").(string)
	rendered, why := p.known(s, loop.Items)
	list, isList := rendered.(*value.List)
	if !plain || why != "" || !isList || len(list.Items) == 0 || len(list.Items) > maxSketchedItems {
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

// sketch is sketches for one item. An expression that is not known leaves a gap, and so does all from the first statement on.
func (p *planner) sketch(s *step, v any, item *value.Map) string {
	source, templated := v.(*value.Template)
	if v == nil {
		return ""
	} else if !templated {
		return value.Str(v)
	}
	if rendered, why := p.knownFor(s, v, item); why == "" {
		return value.Str(rendered)
	}
	text, _, hasStatement := strings.Cut(source.Text, "{%")
	text = expressions().ReplaceAllStringFunc(text, func(part string) string {
		if rendered, why := p.knownFor(s, value.Trust(part, source.Pos), item); why == "" {
			return value.Str(rendered)
		} else if quoting().MatchString(part) && bracketed().MatchString(part) && !strings.Contains(part, " if ") {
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

// knownPart returns the folders of a sketched path up to its first gap or wildcard.
func knownPart(path string) string {
	for _, unknown := range []string{gap, "$", "*", "?", "["} {
		if before, _, found := strings.Cut(path, unknown); found {
			path = before[:strings.LastIndexByte(before, '/')+1]
		}
	}
	return path
}
