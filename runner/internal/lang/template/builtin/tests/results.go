// Package tests registers Ansible's Jinja tests: those of results, text, versions, paths, sets and URIs.
package tests

import (
	"fmt"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
)

func init() {
	resultTest("failed failure", flag("failed", true))
	resultTest("succeeded success successful", flag("failed", false))
	resultTest("unreachable", flag("unreachable", true))
	resultTest("reachable", flag("unreachable", false))
	resultTest("skipped skip", flag("skipped", true))
	resultTest("changed change", changed)
	resultTest("started", asyncFlag("started"))
	resultTest("finished", asyncFlag("finished"))
	resultTest("timedout", func(c *template.Call) (bool, error) {
		return holds(jinja.GetItem(c.Input(), "timedout"), "period")
	})
}

// resultTest is lazy, because a result can be large and only one key of it matters.
func resultTest(names string, test func(*template.Call) (bool, error)) {
	template.RegisterTest(names, "result", func(c *template.Call) (bool, error) {
		if !jinja.IsMapping(c.Input()) {
			return false, fmt.Errorf("the test expects a dictionary, not %s", value.TypeName(c.Input()))
		}
		return test(c)
	}, jinja.Lazy)
}

// holds reports whether a result has a true value under key.
func holds(result any, key string) (bool, error) {
	if !has(result, key) {
		return false, nil
	}
	return jinja.Truth(jinja.GetItem(result, key))
}

func has(result any, key string) bool {
	if !jinja.IsMapping(result) {
		return false
	}
	found, err := jinja.Contains(result, key)
	return found && err == nil
}

func flag(key string, want bool) func(*template.Call) (bool, error) {
	return func(c *template.Call) (bool, error) {
		set, err := holds(c.Input(), key)
		return set == want, err
	}
}

func asyncFlag(key string) func(*template.Call) (bool, error) {
	return func(c *template.Call) (bool, error) {
		if has(c.Input(), key) {
			return holds(c.Input(), key)
		}
		template.TemplarOf(c).Warn("The '"+key+"' test expects an async task, but a non-async task was tested", c.Pos())
		return true, nil
	}
}

// changed looks at a loop's items if the result itself does not say.
func changed(c *template.Call) (bool, error) {
	results := jinja.GetItem(c.Input(), "results")
	if has(c.Input(), "changed") || !jinja.IsList(results) {
		return holds(c.Input(), "changed")
	}
	items, err := jinja.Iterate(results)
	found := slices.ContainsFunc(items, func(item any) (set bool) {
		set, err = holds(item, "changed")
		return set || err != nil
	})
	return found, err
}
