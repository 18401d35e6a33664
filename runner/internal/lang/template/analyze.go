package template

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// Analysis is what rendering a value may touch, as far as its text shows. Each list is sorted, and has no repeats.
type Analysis struct {
	// Variables holds the names that are read, including those read from hostvars. It does not follow them further.
	Variables []string
	// Filters, Tests and Lookups are named as they were written, without ansible.builtin. or ansible.legacy.
	Filters, Tests, Lookups []string
	// Uses holds each use of those three, with its place. It is not sorted.
	Uses []Use
	// Errors holds the syntax errors, with their places.
	Errors []error
	// Opaque is set if the value may read names that its text does not show.
	Opaque bool
	// Loads is set if it includes, imports or extends a file.
	Loads bool
	// LoadedFiles are those that AnalyzeFile has found by a plain name, in order. LoadsUnnamed says that there may be others.
	LoadedFiles  []string
	LoadsUnnamed bool
	// Omits is set if the text mentions `omit`.
	Omits bool
}

// Use is one use of a filter, a test or a lookup.
type Use struct {
	Kind PluginKind
	// Name is as it was written. File is a lookup's first term, if that is plain text and the lookup has no options.
	Name, File string
	// Guarded uses are inside an `if`.
	Guarded bool
	Pos     func() diag.Pos
}

// Analyze inspects all of v without rendering it. With bare, its strings are expressions, as a condition's are.
func (e *Engine) Analyze(v any, bare bool) Analysis {
	a := analyzer{engine: e, seen: map[any]bool{}}
	a.value(v, diag.Pos{}, bare)
	return a.sorted()
}

type analyzer struct {
	Analysis
	engine *Engine
	// seen holds the containers that were visited, because YAML aliases can repeat one without limit.
	seen map[any]bool
}

func (a *analyzer) sorted() Analysis {
	for _, names := range []*[]string{&a.Variables, &a.Filters, &a.Tests, &a.Lookups} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return a.Analysis
}

func (a *analyzer) firstVisit(container any) bool {
	seen := a.seen[container]
	a.seen[container] = true
	return !seen
}

func (a *analyzer) value(v any, pos diag.Pos, bare bool) {
	switch v := v.(type) {
	case string:
		if bare && strings.TrimSpace(v) != "" {
			a.template(a.engine.inline(value.Template{Text: v, Pos: pos}, true), pos)
		}
	case *value.Template:
		if c := a.engine.inline(*v, bare); c.err == nil || !bare {
			a.template(c, v.Pos)
			return
		}
		a.template(a.engine.inline(*v, false), v.Pos)
		a.Opaque = true // what it gives is evaluated in turn
	case value.Tuple:
		a.value(value.NewList(v...), pos, bare)
	case *value.List:
		if a.firstVisit(v) {
			for i, item := range v.Items {
				a.value(item, v.PosOf(i), bare)
			}
		}
	case *value.Map:
		if a.firstVisit(v) {
			for key, item := range v.Fields() {
				a.value(item, v.PosOf(key), bare)
			}
		}
	}
}

func (a *analyzer) template(c *compiled, pos diag.Pos) {
	if c.err != nil {
		a.Errors, a.Opaque = append(a.Errors, c.err), true
		return
	}
	if c.Usage.Loads != nil {
		a.Opaque, a.Loads = true, true
	}
	for _, read := range c.Usage.Reads {
		a.read(read)
	}
	for _, use := range c.Usage.Calls {
		a.call(use)
	}
	for _, use := range c.Usage.Filters {
		a.filter(use)
	}
	for _, use := range c.Usage.Tests {
		a.plugin(TestPlugin, use.Name, use)
	}
	for _, literal := range c.Usage.Embedded { // rendered in conditions and in a lookup's terms
		if inner := a.engine.inline(value.Template{Text: literal, Pos: pos}, false); inner.err == nil && literal != c.text {
			a.template(inner, pos)
		}
	}
}

// argument returns the i-th of some literals, if it is text.
func argument(literals []any, i int) (string, bool) {
	if i >= len(literals) {
		return "", false
	}
	text, ok := literals[i].(string)
	return text, ok
}

func (a *analyzer) read(read jinja.Read) {
	a.Omits = a.Omits || read.Name == "omit"
	if globals[read.Name] != nil || jinja.IsGlobal(read.Name) || read.Name == "self" {
		return
	}
	a.Variables = append(a.Variables, read.Name)
	if depth := slices.Index([]string{"vars", "hostvars"}, read.Name); depth >= 0 {
		name, known := argument(read.Path, depth)
		a.indirect(name, known && !slices.Contains([]string{"get", "items", "values", "keys", "copy"}, name))
	}
}

func (a *analyzer) indirect(name string, known bool) {
	if known {
		a.Variables = append(a.Variables, name)
	}
	a.Opaque = a.Opaque || !known || name == "vars" || name == "hostvars"
}

func (a *analyzer) call(use jinja.Use) {
	if use.Name != "lookup" && use.Name != "query" && use.Name != "q" {
		return
	}
	name, known := argument(use.Args, 0)
	if known {
		a.plugin(LookupPlugin, name, use)
	}
	name = fqcn.Short(name)
	if _, native := lookups[name]; name == "vars" {
		for i := 1; i < max(len(use.Args), 2); i++ {
			a.indirect(argument(use.Args, i))
		}
	} else if !native || name == "template" || name == "varnames" {
		a.Opaque = true
	}
}

func (a *analyzer) filter(use jinja.Use) {
	a.plugin(FilterPlugin, use.Name, use)
	kind, at := TestPlugin, 0
	switch fqcn.Short(use.Name) {
	case "map":
		kind = FilterPlugin
	case "selectattr", "rejectattr":
		at = 1
	case "select", "reject":
	default:
		return
	}
	if inner, ok := argument(use.Args, at); ok {
		a.plugin(kind, inner, use)
	}
}

func (a *analyzer) plugin(kind PluginKind, name string, at jinja.Use) {
	use := Use{Kind: kind, Name: name, Guarded: at.Guarded, Pos: at.Pos}
	switch kind {
	case FilterPlugin:
		a.Filters = append(a.Filters, fqcn.Short(name))
	case TestPlugin:
		a.Tests = append(a.Tests, fqcn.Short(name))
	case LookupPlugin:
		a.Lookups = append(a.Lookups, fqcn.Short(name))
		if !at.Keywords {
			use.File, _ = argument(at.Args, 1)
		}
	}
	a.Uses = append(a.Uses, use)
}
