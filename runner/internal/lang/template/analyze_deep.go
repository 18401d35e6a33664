package template

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/lang/jinja"
)

// Trace is Analyze for a value and for the variables that it reads, however indirectly.
func (t *Templar) Trace(v any) Analysis {
	a := analyzer{engine: t.engine, seen: map[any]bool{}}
	a.value(v, diag.Pos{}, false)
	for i := 0; i < len(a.Variables); i++ {
		if name := a.Variables[i]; a.firstVisit(name) {
			definition, _ := t.scope.Lookup(name)
			a.value(definition, diag.Pos{}, false)
		}
	}
	return a.sorted()
}

// Harmless reports whether rendering is sure to do no more than read the controller: it runs, writes and connects to nothing.
func (a Analysis) Harmless() bool {
	readers := strings.Fields("config dict env file fileglob first_found flattened items list vars")
	return !a.Opaque && !slices.Contains(a.Variables, "hostvars") &&
		!slices.ContainsFunc(a.Lookups, func(name string) bool { return !slices.Contains(readers, name) })
}

// AnalyzeFile is Analyze for a template file, and for those that it includes, imports or extends by a plain name.
func (t *Templar) AnalyzeFile(path string, options FileOptions) Analysis {
	a := analyzer{engine: t.engine, seen: map[any]bool{}}
	folders := append(withTemplates(t.searchPath), withTemplates([]string{filepath.Dir(path)})...)
	a.file(fileKey{path, options.syntax(t.engine.syntax), true}, folders)
	return a.sorted()
}

func (a *analyzer) file(key fileKey, folders []string) {
	if !a.firstVisit(key.path) {
		return
	}
	c, err := a.engine.file(key)
	if err != nil {
		a.Errors, a.Opaque = append(a.Errors, err), true
		return
	}
	a.template(c, diag.Pos{File: key.path})
	for _, load := range c.Usage.Loads {
		a.loaded(load, c.syntax, folders)
	}
}

func (a *analyzer) loaded(load jinja.Use, syntax jinja.Syntax, folders []string) {
	name, plain := argument(load.Args, 0)
	if !plain {
		a.LoadsUnnamed = true
		return
	}
	if path, err := findLoaded(name, folders); err == nil {
		a.LoadedFiles = append(a.LoadedFiles, path)
		a.file(fileKey{path, syntax, false}, folders)
	} else if !load.Guarded {
		a.Errors = append(a.Errors, diag.At(load.Pos(), err))
	}
}
