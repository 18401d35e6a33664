package python

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/run/python/catalog"
	"hoist/runner/internal/run/python/helper"
)

// Templates returns the user's filters, tests and lookups.
func (r *Runtime) Templates() template.Plugins { return templates{r} }

type templates struct{ *Runtime }

// functionKey names a filter or test under one view of the plugin folders.
type functionKey struct {
	view *catalog.View
	kind catalog.Kind
	name string
	// guess is for what the files' text suggests, and not for what Python says.
	guess bool
}

// text returns a plugin's source, for guesses that spare starting Python.
func (r *Runtime) text(path string) string {
	known, ok := r.texts.Load(path)
	if !ok {
		data, _ := os.ReadFile(path) // Python reports one that cannot be read
		known, _ = r.texts.LoadOrStore(path, string(data))
	}
	text, _ := known.(string)
	return text
}

// mayDefine reports whether a file has the name as a key, or as a function's.
func (r *Runtime) mayDefine(path, name string) bool {
	text, quoted := r.text(path), regexp.QuoteMeta(name)
	return strings.Contains(text, name) &&
		regexp.MustCompile(`['"]`+quoted+`['"]\s*(:|\]\s*=[^=])|def `+quoted+`\(|(dict\(|,|^)\s*`+quoted+`=[\w.]+[,)\n]`).MatchString(text)
}

func (t templates) Shadows(kind template.PluginKind, name string) bool {
	view := t.Catalog.View()
	files := view.Files(catalog.Kind(kind))
	if len(files) == 0 || kind == template.LookupPlugin {
		return view.Local(catalog.Kind(kind), name) != ""
	}
	key := functionKey{view, catalog.Kind(kind), name, true}
	shadows, known := t.functions.Load(key)
	if !known {
		shadows = slices.ContainsFunc(files, func(path string) bool { return t.mayDefine(path, name) })
		t.functions.Store(key, shadows)
	}
	return shadows == true
}

func (t templates) Find(ctx context.Context, kind template.PluginKind, name string, _ []string) (template.Plugin, error) {
	key := functionKey{view: t.Catalog.View(), kind: catalog.Kind(kind), name: name}
	known, _ := t.functions.LoadOrStore(key, sync.OnceValues(func() (template.Plugin, error) { return t.search(ctx, key) }))
	search, _ := known.(func() (template.Plugin, error))
	plugin, err := search()
	if collection, _ := catalog.Split(name); err != nil || plugin == nil && collection != "" {
		t.functions.Delete(key) // a task may yet install what it lacks
	}
	return plugin, err
}

func (t templates) search(ctx context.Context, key functionKey) (template.Plugin, error) {
	collection, short := catalog.Split(key.name)
	if key.kind != catalog.Lookup && collection == "" {
		if plugin, err := t.searchFiles(ctx, key.kind, key.name, short, key.view.Files(key.kind)); plugin != nil || err != nil {
			return plugin, err
		}
	}
	found, err := t.Catalog.Resolve(key.kind, key.name, nil)
	if err != nil {
		return nil, err
	}
	t.warnOf(found)
	if key.kind == catalog.Lookup && found.Path != "" {
		return t.plugin(subject{key.kind, found.Name, found.Path}, "templating.lookup", "name", found.Name), nil
	}
	collection, _ = catalog.Split(found.Name)
	if key.kind == catalog.Lookup || collection == catalog.Builtin {
		return nil, nil
	}
	return t.searchFiles(ctx, key.kind, found.Name, found.Name[strings.LastIndexByte(found.Name, '.')+1:], t.Catalog.Neighbours(key.kind, found.Name))
}

// searchFiles imports the files that seem to define a function, and then the rest, until one does.
func (t templates) searchFiles(ctx context.Context, kind catalog.Kind, fullName, name string, files []string) (template.Plugin, error) {
	likely := slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !t.mayDefine(path, name) })
	var broken error
	for i, path := range slices.Concat(likely, files) {
		about := subject{kind, fullName, path}
		names, err := t.call(ctx, about, t.newCall("templating.names", "kind", string(kind), "path", path))
		if slices.Contains(value.Strs(names), name) {
			return t.plugin(about, "templating.call", "kind", string(kind), "path", path, "name", name), nil
		}
		if _, raised := errors.AsType[*helper.Exception](err); err != nil && (i < len(likely) || !raised) {
			return nil, err
		} else if err != nil && strings.Contains(t.text(path), name) {
			broken = cmp.Or(broken, err)
		}
	}
	return nil, broken
}

func (t templates) plugin(about subject, operation string, fixed ...any) template.Plugin {
	return func(c template.PluginCall) (any, error) {
		var args, keywords any = value.NewList(c.Args...), c.Keywords.Clone()
		if about.kind == catalog.Lookup && !c.Templar.Tainted() {
			args, keywords = helper.Trusted{Value: args}, helper.Trusted{Value: keywords}
		}
		call := t.scopedCall(c.Templar, operation, append(slices.Clip(fixed), "args", args, "keywords", keywords)...)
		var result any
		err := c.Templar.Bounded(func(ctx context.Context, limits template.Limits) (err error) {
			if limits.Task > 0 {
				call.Patience = 0 // the task's own timeout beats the setting
			}
			result, err = t.call(ctx, about, call)
			return err
		})
		if raised, ok := errors.AsType[*helper.Exception](err); ok && raised.Undefined {
			return nil, jinja.Missing(diag.Line(err))
		}
		return result, err
	}
}
