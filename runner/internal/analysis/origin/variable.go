package origin

import (
	"encoding/json"
	"math"
	"strings"

	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/vars"
)

// Variable is one variable at one place. Its JSON is that of `hoist vars --json`.
type Variable struct {
	Name string `json:"name"`
	// Where names the play, role or task, unless it is the first play.
	Where string `json:"where,omitempty"`
	// Problem is set if there is no Value.
	Value       json.RawMessage `json:"value,omitempty"`
	Problem     string          `json:"problem,omitempty"`
	Definitions []Definition    `json:"definitions"`
}

// Definition is one place that sets a variable.
type Definition struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Rank string `json:"rank"`
	// Effect is wins, merged or overridden.
	Effect string `json:"effect"`
	// Written is the value before it is rendered.
	Written json.RawMessage `json:"written"`
}

func byName(a, b Variable) int { return strings.Compare(a.Name, b.Name) }

// namesProject tells the variables that hoist sets to the names of hosts and groups, and to the project's paths.
func namesProject(name string) bool {
	switch name {
	case "inventory_hostname", "inventory_hostname_short", "group_names", "groups", "inventory_file", "inventory_dir", "playbook_dir":
		return true
	}
	return false
}

func (q *Query) describe(scope *vars.Scope, name string, definitions []vars.Definition) Variable {
	if namesProject(name) && len(definitions) == 1 {
		q = &Query{Vars: q.Vars, Name: q.Name} // it has no secrets to mask
	}
	variable, templar := Variable{Name: name}, scope.Templar()
	for _, d := range definitions {
		q.conceal(name, d.Value)
	}
	written, _ := scope.Lookup(name)
	trace := templar.Trace(written)
	for _, read := range trace.Variables {
		definition, _ := scope.Lookup(read)
		q.conceal(read, definition)
	}
	if q.Name == "" && !trace.Harmless() {
		variable.Problem = "it may run a lookup. Ask for it by name"
	} else if rendered, err := templar.Resolve(written); err != nil {
		variable.Problem = q.Secrets.Mask(err.Error())
	} else {
		variable.Value = q.json(rendered)
	}
	merging := q.Vars.Config.HashBehaviour == "merge"
	for i, d := range definitions {
		_, isMap := d.Value.(*value.Map)
		effect := "overridden"
		merging = merging && isMap
		if i == 0 {
			effect = "wins"
		} else if merging {
			effect = "merged"
		}
		variable.Definitions = append(variable.Definitions, Definition{d.Pos.File, d.Pos.Line, d.Rank, effect, q.json(d.Value)})
	}
	return variable
}

// conceal marks as secret what a run would: vault strings, even short ones here, and the passwords for logging in and becoming.
func (q *Query) conceal(name string, v any) {
	if q.Secrets == nil {
		return
	}
	switch v := v.(type) {
	case *value.Vault:
		if text, err := v.Open(); err == nil {
			q.concealed[text] = true
		}
	case *value.List:
		for _, item := range v.Items {
			q.conceal("", item)
		}
	case *value.Map:
		for _, item := range v.All() {
			q.conceal("", item)
		}
	case string, int:
		if secret.IsPasswordName(name) {
			q.Secrets.AddPasswordValue(v)
			q.concealed[value.Str(v)] = true
		}
	}
}

func (q *Query) mask(text string) string {
	if q.concealed[text] {
		return secret.Masked
	}
	return q.Secrets.Mask(text)
}

func (q *Query) json(v any) []byte { return []byte(value.JSON(q.printable(v), value.JSONOptions{})) }

// printableKey masks a key that a template made of a secret, and keeps it apart from the others.
func (q *Query) printableKey(key any, others *value.Map) any {
	text, _ := secret.Spelling(key)
	if q.Secrets.MaskKey(secret.Strict, text) == text {
		return key
	}
	return q.mask(text) + " #" + value.Str(others.Len()+1)
}

// printable copies a value with its secrets masked, and with only what JSON has.
func (q *Query) printable(v any) any {
	switch v := v.(type) {
	case nil, bool:
		return v
	case *value.Vault:
		return "!vault"
	case value.Unsafe:
		return q.printable(v.Value)
	case value.View:
		return "..."
	case *value.Map:
		copied := value.NewMap()
		for key, item := range v.All() {
			copied.SetKey(q.printableKey(key, copied), q.printable(item))
		}
		return copied
	case float64:
		if !math.IsInf(v, 0) && !math.IsNaN(v) && !q.Secrets.Has(value.Str(v)) {
			return v
		}
	case int:
		if text := value.Str(v); !q.concealed[text] && !q.Secrets.Has(text) {
			return v
		}
	}
	items, isList := value.Items(v)
	if !isList {
		return q.mask(value.Str(v))
	}
	copied := value.NewList()
	for _, item := range items {
		copied.Items = append(copied.Items, q.printable(item))
	}
	return copied
}
