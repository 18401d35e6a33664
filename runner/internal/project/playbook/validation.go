package playbook

import (
	"cmp"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

const validates = "validate_argument_spec"

// mapAt follows keys through nested mappings, and returns nil where one is missing.
func mapAt(v any, keys ...string) *value.Map {
	m, _ := v.(*value.Map)
	for _, key := range keys {
		m, _ = m.At(key).(*value.Map)
	}
	return m
}

// roleValidation returns the task that checks a role's arguments, if its entry point has a spec.
func (l *load) roleValidation(role *Role, meta *value.Map, entryPoint string, c *Context) (*Task, error) {
	var specs any = meta
	if path := firstFile(filepath.Join(role.Path, "meta", "argument_specs")); path != "" {
		var err error
		specs, err = l.Files.LoadFile(path)
		if err != nil {
			return nil, err
		}
	}
	entryPoint = cmp.Or(entryPoint, "main")
	spec := mapAt(specs, "argument_specs", entryPoint)
	if spec.Len() == 0 {
		return nil, nil
	}
	name := "Validating arguments against arg spec '" + entryPoint + "'"
	if spec.Has("short_description") {
		name += " - " + value.Str(spec.At("short_description"))
	}
	c.Tags = extended(c.Tags, "always")
	task, err := l.addedTask(c, name, validates, value.NewMap(
		"argument_spec", mapAt(spec, "options").Clone(), "provided_arguments", role.params.Clone(),
		"validate_args_context", value.NewMap("type", "role", "name", role.Name, "argument_spec_name", entryPoint, "path", role.Path),
	), spec.Pos)
	if err != nil || !l.Tags.Selects(task.Tags) {
		return nil, err
	}
	return task, nil
}

// playValidation returns the task that a play's validate_argspec asks for, if it does.
func (l *load) playValidation(entry *value.Map, c *Context) (*Task, error) {
	pos := entry.PosOf("validate_argspec")
	wanted, err := l.static(c, entry.At("validate_argspec"))
	if err != nil || !value.Truthy(wanted) {
		return nil, diag.At(pos, err)
	}
	if wanted == true {
		wanted = entry.At("name")
		if !value.Truthy(wanted) {
			return nil, diag.Syntaxf(pos, "A play name is required when validate_argspec is True.")
		}
	}
	name, err := l.staticText(c, wanted, pos)
	if err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(pos.File, filepath.Ext(pos.File)) + ".meta"
	path := firstFile(stem)
	if path == "" {
		return nil, diag.Syntaxf(pos, "A playbook meta file is required. Considered: %s.yml, .yaml and .json", stem)
	}
	specs, err := l.Files.LoadFile(path)
	if err != nil {
		return nil, err
	}
	options := mapAt(specs, "argument_specs", name, "options")
	if options == nil {
		return nil, diag.Syntaxf(pos, "No argument spec named '%s' in %s.", name, path).
			WithHint(diag.Suggest(name, mapAt(specs, "argument_specs").Keys()))
	}
	return l.addedTask(c, "Validating arguments against arg spec "+name, validates, value.NewMap(
		"argument_spec", options,
		"validate_args_context", value.NewMap("type", "play", "name", name, "argument_spec_name", name, "path", path),
	), pos)
}

func firstFile(stem string) string {
	for _, extension := range roleExtensions {
		if isFile(stem + extension) {
			return stem + extension
		}
	}
	return ""
}
