package lint

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/once"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// candidates is what a value that names a file, a role or a handler may give.
type candidates struct {
	// values are distinct.
	values []any
	// items holds, for each value, the loop's variable that first gave it.
	items []*value.Map
	// sure says that there are no others.
	sure bool
}

// render gives a value for each host and loop item, as far as that is harmless and known before the run.
func (w *walker) render(task *playbook.Task, v any) candidates {
	if !value.HasMarkers(footprint.Text(v)) {
		return candidates{[]any{v}, []*value.Map{nil}, true}
	}
	found, seen := candidates{sure: w.batch.Hosts != nil}, map[string]bool{}
	for _, scope := range w.scopes(task) {
		for _, item := range w.items(task, scope, &found) {
			rendered, ok := w.resolve(scope, item, v, &found)
			if key := value.Repr(rendered); ok && !seen[key] {
				seen[key] = true
				found.values, found.items = append(found.values, rendered), append(found.items, item)
			}
		}
	}
	return found
}

func (w *walker) resolve(scope *vars.Scope, item *value.Map, v any, found *candidates) (rendered any, ok bool) {
	scope = scope.With(item)
	templar := scope.Templar()
	trace := templar.Trace(v)
	if trace.Harmless() {
		var err error
		rendered, err = templar.Resolve(v)
		ok = err == nil
	}
	// A default may stand in for a fact, or for an extra variable that was not given.
	undefined := slices.ContainsFunc(trace.Variables, func(name string) bool {
		_, defined := scope.Lookup(name)
		return !defined || name == "ansible_facts"
	})
	found.sure = found.sure && ok && !undefined && !w.effects.MaySet(slices.DeleteFunc(trace.Variables, item.Has))
	return rendered, ok
}

// items returns the loop's variable for each item, or one nil if they are not known.
func (w *walker) items(task *playbook.Task, scope *vars.Scope, found *candidates) (all []*value.Map) {
	loop := task.Loop
	if loop == nil || loop.Lookup != "" && loop.Lookup != "items" && loop.Lookup != "list" {
		return []*value.Map{nil}
	}
	items, ok := w.resolve(scope, nil, loop.Items, found)
	if !ok {
		return []*value.Map{nil}
	}
	name := "item"
	if loop.Var != nil {
		name = value.Str(loop.Var)
	}
	for _, item := range value.Listify(items) {
		each := []any{item}
		if loop.Lookup == "items" {
			each = value.Listify(item)
		}
		for _, item := range each {
			all = append(all, value.NewMap(name, item))
		}
	}
	return all
}

var templateTags = once.Regexp(`(?s)\{\{.*?\}\}|\{%.*%\}`)

// guessed is a file that a name which is not known may mean.
type guessed struct {
	path string
	at   reach
}

// guess lists the files that fit what is plain in a templated name. A name with nothing plain at its start could mean
// any file, so it is taken to mean only those of the role's own subfolder.
func (w *walker) guess(task *playbook.Task, name any, subfolder string, at reach) (found []guessed) {
	pattern := templateTags().ReplaceAllString(footprint.Text(name), "*")
	pattern = strings.TrimSpace(pattern)
	var folders []string
	if task.Role != nil {
		folders = []string{filepath.Join(task.Role.Path, subfolder)}
	}
	at.conditional = true
	if strings.HasPrefix(pattern, "*") || strings.HasSuffix(pattern, "/*") {
		at = at.doubting("the run may never read this file")
	}
	if strings.HasPrefix(pattern, "*") {
		pattern = filepath.Base(pattern)
	} else {
		for _, folder := range task.SearchPath(w.play.Dir) {
			folders = append(folders, folder, filepath.Join(folder, subfolder))
		}
	}
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, pattern)) // a bad pattern fits nothing
		for _, path := range paths {
			if extension := filepath.Ext(path); pypath.IsFile(path) && (subfolder == footprint.TemplatesFolder || extension == ".yml" || extension == ".yaml") {
				found = append(found, guessed{path, at})
			}
		}
	}
	return found
}
