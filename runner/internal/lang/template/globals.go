package template

import (
	"hoist/runner/internal/lang/jinja"
)

var globals = map[string]any{"omit": jinja.Omit}

func (host) Global(name string) (any, bool) {
	v, ok := globals[name]
	return v, ok
}

func init() {
	for _, name := range []string{"lookup", "query", "q"} {
		globals[name] = &jinja.Func{
			Name: name, Signature: "plugin name, *terms, **options", Mode: jinja.Lazy | jinja.AcceptsUndefined | jinja.ExpandsLiterals,
			Run: func(c *Call) (any, error) { return TemplarOf(c).callLookup(c, name != "lookup") },
		}
	}
	globals["now"] = &jinja.Func{Name: "now", Signature: "utc=False, fmt=None", Run: now}
	globals["undef"] = &jinja.Func{Name: "undef", Signature: "hint=None", Run: func(c *Call) (any, error) {
		if !c.Bool("hint") {
			return jinja.Missing("Mandatory variable has not been overridden"), nil
		}
		return jinja.Missing(c.Text("hint")), nil
	}}
}

func now(c *Call) (any, error) {
	moment := TemplarOf(c).Now(c.Pos())
	if c.Bool("utc") {
		moment = moment.UTC()
	}
	if c.Bool("fmt") {
		return jinja.Strftime(c.Text("fmt"), moment, false), nil
	}
	return jinja.Naive(moment), nil
}
