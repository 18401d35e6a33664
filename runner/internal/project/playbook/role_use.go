package playbook

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

var roleOptions = []string{
	"name", "tasks_from", "vars_from", "defaults_from", "handlers_from", "public", "allow_duplicates", "rolespec_validate",
}

// roleUse is one request for a role, from `roles`, `dependencies`, import_role or include_role.
type roleUse struct {
	name string
	pos  diag.Pos
	// keywords and params are the two halves of an entry of `roles` or `dependencies`.
	keywords, params, vars *value.Map
	// from holds tasks_from and its like.
	from                       *value.Map
	included, public, validate bool
	// allowDuplicates, if set, overrides the role's own word.
	allowDuplicates *bool
	// beside is the folder of the role that depends on this one.
	beside string
}

// listedRoles loads a play's `roles`.
func (l *load) listedRoles(v any, parent *Context, pos diag.Pos) ([]Node, error) {
	uses, err := l.roleUses(v, parent, pos)
	if err != nil {
		return nil, err
	}
	l = l.forRoles()
	// Every listed role's variables are known before any of their tasks is read, since imports may use them.
	var opened []*openRole
	for i, use := range uses {
		role, err := l.openRole(use, parent.child(i))
		if err == nil {
			opened = append(opened, role)
			l.added.Roles = append(l.added.Roles, role.Role)
		} else if err = l.recoverFrom(err); err != nil {
			return nil, err
		}
	}
	if err := l.openLastUses(opened, map[*useKind]bool{}); err != nil {
		return nil, err
	}
	var nodes []Node
	for _, role := range opened {
		block, err := l.roleTasks(role)
		if err == nil {
			nodes = append(nodes, block)
		} else if err = l.recoverFrom(err); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// roleUses reads the entries of `roles` or `dependencies`.
func (l *load) roleUses(v any, c *Context, pos diag.Pos) ([]roleUse, error) {
	list, ok := v.(*value.List)
	if v == nil {
		return nil, nil
	} else if !ok {
		return nil, diag.Syntaxf(pos, "expected a list of roles, but found a %s", value.TypeName(v))
	}
	var uses []roleUse
	for i, item := range list.Items {
		use := roleUse{pos: list.PosOf(i), keywords: value.NewMap(), params: value.NewMap(), public: !l.Config.PrivateRoleVars, validate: true}
		name := item
		var err error
		if entry, isMap := item.(*value.Map); isMap {
			name, err = l.splitRoleEntry(entry, &use)
			if err != nil {
				return nil, err
			}
		}
		if _, isList := name.(*value.List); isList || !value.Truthy(name) {
			return nil, diag.Syntaxf(use.pos, "role definitions must contain a role name")
		}
		use.name, err = l.staticText(c, name, use.pos)
		if err != nil {
			return nil, err
		}
		uses = append(uses, use)
	}
	return uses, nil
}

func (l *load) splitRoleEntry(entry *value.Map, use *roleUse) (name any, err error) {
	for key, v := range entry.Fields() {
		half := use.params
		if slices.Contains(roleKeywords, key) || key == "role" {
			half = use.keywords
		}
		half.Set(key, v)
		half.SetPos(key, entry.PosOf(key))
	}
	vars, _ := use.keywords.Delete("vars")
	use.vars, err = l.variables(vars, entry.PosOf("vars"))
	name = entry.At("role")
	if name == nil {
		name = entry.At("name")
	}
	if name == nil && entry.Has("src") { // a dependency written as a Galaxy requirement
		name = requirementName(value.Str(entry.At("src")))
	}
	return name, err
}

// roleInclusion finishes a task whose action is include_role or import_role.
func (l *load) roleInclusion(t *Task, entry *value.Map, static bool) (Node, error) {
	if name, ok := t.Args.Delete("role"); ok && !t.Args.Has("name") {
		t.Args.Set("name", name)
	}
	if t.Handler {
		return nil, diag.Syntaxf(t.Pos, "Using '%s' as a handler is not supported.", t.ActionName())
	}
	if t.Args.At("name") == nil {
		return nil, diag.Syntaxf(t.Pos, "'name' is a required field for %s.", t.ActionName())
	}
	for key, v := range t.Args.Fields() {
		if strings.HasSuffix(key, "_from") && value.TypeName(v) != "str" {
			return nil, diag.Syntaxf(t.Args.PosOf(key), "Expected a string for %s but got %s instead", key, value.TypeName(v))
		}
	}
	if !static {
		t.Kind = IncludesRole
		return t, l.dynamicInclude(t, entry, "IncludeRole", extended(roleOptions, "apply"))
	}
	if err := checkImport(t, "include_role", roleOptions); err != nil {
		return nil, err
	}
	args := value.NewMap()
	for key, v := range t.Args.Fields() {
		if key != "name" && !strings.HasSuffix(key, "_from") {
			args.Set(key, v) // a flag, which may be null
			continue
		}
		text, err := l.staticText(t.Context, v, t.Args.PosOf(key))
		if err != nil {
			return nil, err
		}
		args.Set(key, text)
	}
	return l.includedRole(args, lastOwn(t.Vars, t.outer.Vars), t.Context, t.Args.Pos, true)
}

// includedRole loads the role that the rendered arguments of include_role or import_role name.
func (l *load) includedRole(args, vars *value.Map, c *Context, pos diag.Pos, static bool) (*Block, error) {
	use := roleUse{name: value.Str(args.At("name")), pos: pos, vars: vars, from: value.NewMap(), included: true, allowDuplicates: new(bool)}
	for _, part := range []string{"tasks", "vars", "defaults", "handlers"} {
		if file := args.At(part + "_from"); file != nil {
			use.from.Set(part, value.Str(file))
		}
	}
	for key, option := range map[string]struct {
		into      *bool
		otherwise bool
	}{
		"public":            {&use.public, (static || l.Config.IsSet("DEFAULT_PRIVATE_ROLE_VARS")) && !l.Config.PrivateRoleVars},
		"allow_duplicates":  {use.allowDuplicates, true},
		"rolespec_validate": {&use.validate, !args.Has("rolespec_validate")}, // a null is off
	} {
		var err error
		*option.into, err = l.flag(c, args, key, option.otherwise)
		if err != nil {
			return nil, diag.At(pos, err)
		}
	}
	if parent := c.Role; parent != nil {
		c.Params = layered(c.Params, parent.params, parentRoles(c))
	}
	l.noteVariation() // each import is one more of the play's roles
	l = l.forRoles()
	role, err := l.openRole(use, c)
	if err == nil {
		err = l.openLastUses([]*openRole{role}, map[*useKind]bool{})
	}
	if err != nil {
		return nil, err
	}
	l.added.Roles = append(l.added.Roles, role.Role)
	return l.roleTasks(role)
}

// parentRoles returns the variables that name the roles which include the one about to be loaded, nearest first.
func parentRoles(c *Context) *value.Map {
	const names, paths = "ansible_parent_role_names", "ansible_parent_role_paths"
	var outer *value.Map
	for _, layer := range c.Params {
		if layer.Has(names) {
			outer = layer
		}
	}
	return value.NewMap(
		names, value.NewList(append([]any{c.Role.FullName()}, value.Listify(outer.At(names))...)...),
		paths, value.NewList(append([]any{c.Role.Path}, value.Listify(outer.At(paths))...)...),
	)
}
