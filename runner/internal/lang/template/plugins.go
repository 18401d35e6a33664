package template

import (
	"context"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// PluginKind is what a plugin does in a template.
type PluginKind string

// The kinds of plugins.
const (
	FilterPlugin PluginKind = "filter"
	TestPlugin   PluginKind = "test"
	LookupPlugin PluginKind = "lookup"
)

// Plugins serves the filters, tests and lookups that are not native. It must be safe for concurrent use.
type Plugins interface {
	// Shadows reports whether one of the user's plugin folders defines a short name, which then hides the native one.
	// It is asked at every use, and must be cheap.
	Shadows(kind PluginKind, name string) bool
	// Find returns the plugin of a short or full name, or nil if there is none.
	Find(ctx context.Context, kind PluginKind, name string, collections []string) (Plugin, error)
}

// Plugin runs one filter, test or lookup. It takes and gives plain data, and a lookup gives a list.
type Plugin func(call PluginCall) (any, error)

// PluginCall is one use of a Plugin.
type PluginCall struct {
	Templar *Templar
	// Args start with a filter's or a test's input. A lookup's are its terms.
	Args     []any
	Keywords *value.Map
}

// find returns the native function of a name, or else the user's plugin.
func find[T any](t *Templar, kind PluginKind, name string, natives map[string]T) (native T, plugin Plugin, err error) {
	short, plugins := fqcn.Short(name), t.engine.options.Plugins
	if strings.HasPrefix(name, "ansible.builtin.") {
		plugins = nil
	}
	native, ok := natives[short]
	if ok && (plugins == nil || !plugins.Shadows(kind, short)) {
		return native, nil, nil
	}
	for _, collection := range t.collections {
		if native, ok := natives[collection+"."+name]; ok {
			return native, nil, nil
		}
	}
	if plugins != nil {
		err = t.Bounded(func(ctx context.Context, _ Limits) (err error) { // it may import the user's code
			plugin, err = plugins.Find(ctx, kind, short, t.collections)
			return err
		})
		if plugin != nil || err != nil {
			return native, plugin, err
		}
	}
	if ok {
		return native, nil, nil
	}
	missing := diag.Errorf(diag.Pos{}, "No %s named '%s'", kind, name)
	if kind == LookupPlugin {
		missing = diag.Errorf(diag.Pos{}, "The lookup plugin '%s' was not found", name)
	}
	return native, nil, missing.WithHint(diag.Suggest(short, slices.Collect(maps.Keys(natives))))
}

func (h host) Filter(name string) (*jinja.Func, error) {
	return h.function(FilterPlugin, name, filters)
}
func (h host) Test(name string) (*jinja.Func, error) { return h.function(TestPlugin, name, tests) }

func (t *Templar) function(kind PluginKind, name string, natives map[string]*jinja.Func) (*jinja.Func, error) {
	native, plugin, err := find(t, kind, name, natives)
	if plugin == nil {
		return native, err
	}
	return &jinja.Func{Name: name, Signature: "*args, **kwargs", Run: func(c *Call) (any, error) {
		call := PluginCall{t, c.Rest, c.Keywords}
		// A plugin may draw at random, as random_mac does.
		result, err := t.recall(callKey(name, c), func() (any, error) { return t.callTwice(plugin, call) })
		if kind == TestPlugin {
			return value.Truthy(result), err
		}
		t.followPlugin(call, result)
		return result, err
	}}, nil
}

func (t *Templar) findLookup(name string) (lookup, error) {
	native, plugin, err := find(t, LookupPlugin, name, lookups)
	if plugin == nil {
		return t.followLookup(fqcn.Short(name), native), err
	}
	return lookup{mode: Rearranges | Acts, run: func(c *LookupCall) ([]any, error) {
		defer func() { t.taints++ }() // only then, so that the plugin can tell whether its terms are trusted
		call := PluginCall{t, c.Terms, c.Options}
		result, err := plugin(call)
		t.followPlugin(call, result)
		return value.Listify(result), err
	}}, nil
}

// Check reports whether a filter, a test or a lookup is one of the user's, or gives the error that using a missing one would.
func (t *Templar) Check(kind PluginKind, name string) (foreign bool, err error) {
	var plugin Plugin
	switch kind {
	case FilterPlugin:
		_, plugin, err = find(t, kind, name, filters)
	case TestPlugin:
		_, plugin, err = find(t, kind, name, tests)
	case LookupPlugin:
		_, plugin, err = find(t, kind, name, lookups)
	}
	return plugin != nil, err
}
