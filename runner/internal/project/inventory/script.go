package inventory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

func (d *draft) readScript(ctx context.Context) error {
	listing, err := d.runScript(ctx, "--list")
	if errors.Is(err, syscall.ENOEXEC) {
		// An ordinary inventory that happens to be executable.
		return otherFormatError{err}
	}
	// The text of a script that failed must not be read as a list of hosts.
	d.claimed = hasShebang(d.path)
	if err == nil && listing == nil {
		err = errors.New("the inventory script printed nothing")
	}
	if err != nil {
		return err
	}
	return d.readListing(ctx, listing)
}

// runScript returns the JSON object that the script prints, or nil if it prints nothing.
func (d *draft) runScript(ctx context.Context, args ...string) (*value.Map, error) {
	var stderr bytes.Buffer
	script := exec.CommandContext(ctx, d.path, args...)
	script.Stderr = &stderr
	output, err := script.Output()
	complaint := strings.TrimSpace(stderr.String())
	fail := func(format string, cause any) (*value.Map, error) {
		return nil, diag.Errorf(diag.Pos{}, "the inventory script %s %s "+format, d.path, strings.Join(args, " "), cause).WithHint(complaint)
	}
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return fail("returned non-zero exit code %d", exit.ExitCode())
	} else if err != nil {
		return fail("could not be run: %w", err)
	}
	if complaint != "" && d.options.Config.InventoryScriptStderr {
		d.options.warnf(diag.Pos{}, "The inventory script %s said: %s", d.path, complaint)
	}
	if len(bytes.TrimSpace(output)) == 0 {
		return nil, nil
	}
	parsed, err := value.ParseJSON(string(output))
	if err != nil {
		return fail("printed what could not be parsed as JSON: %w", err)
	}
	object, isMap := d.unwrap(trust(parsed, diag.Pos{File: d.path})).(*value.Map)
	if !isMap {
		return fail("printed a %s, not a JSON object", value.TypeName(parsed))
	}
	return object, nil
}

// unwrap restores, in place, the unsafe and encrypted strings that JSON carries as objects of one key.
func (d *draft) unwrap(v any) any {
	switch v := v.(type) {
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = d.unwrap(item)
		}
	case *value.Map:
		if text, ok := value.Text(v.At("__ansible_unsafe")); ok {
			return value.Unsafe{Value: text}
		}
		if text, ok := value.Text(v.At("__ansible_vault")); ok {
			if sealed, err := d.options.Loader.Load("!vault "+value.JSON(text, value.JSONOptions{}), d.path); err == nil {
				return sealed
			}
		}
		for key, item := range v.All() {
			v.SetKey(key, d.unwrap(item))
		}
	}
	return v
}

// readListing reads the flat form that scripts print. Without _meta, the script is asked for each host's variables.
func (d *draft) readListing(ctx context.Context, listing *value.Map) error {
	for name, definition := range listing.Fields() {
		if name == "_meta" {
			continue
		}
		if err := d.readListedGroup(name, definition); err != nil {
			return fmt.Errorf("in the group '%s' from %s: %w", name, d.path, err)
		}
	}
	meta, _ := listing.At("_meta").(*value.Map)
	hostvars, hasMeta := meta.At("hostvars").(*value.Map)
	if !hasMeta && meta.Has("hostvars") {
		return fmt.Errorf("_meta.hostvars from %s must be an object", d.path)
	}
	for _, h := range d.hosts {
		vars, isMap := hostvars.At(h.Name).(*value.Map)
		if !isMap && hostvars.At(h.Name) != nil {
			return fmt.Errorf("the variables of host '%s' from %s must be an object", h.Name, d.path)
		}
		if !hasMeta {
			var err error
			vars, err = d.runScript(ctx, "--host", h.Name)
			if err != nil {
				return err
			}
		}
		h.vars.Update(vars)
	}
	return nil
}

func (d *draft) readListedGroup(name string, definition any) error {
	if name == "" {
		return errEmptyGroup
	}
	g := d.group(name)
	sections, isMap := definition.(*value.Map)
	if !isMap {
		sections = value.NewMap("hosts", definition)
	} else if sections.Len() > 0 && !slices.ContainsFunc(groupKeys, sections.Has) {
		// An old form: a host, with its variables, in a group of its own name.
		sections = value.NewMap("hosts", value.NewList(name), "vars", sections)
	}
	hosts, hostsErr := listedNames(sections, "hosts")
	children, childrenErr := listedNames(sections, "children")
	if err := errors.Join(hostsErr, childrenErr); err != nil {
		return err
	}
	for _, host := range hosts {
		h, _ := d.host(host, 0)
		g.join(h)
	}
	for _, child := range children {
		if _, err := g.adopt(d.group(child)); err != nil {
			return err
		}
	}
	vars, isMap := sections.At("vars").(*value.Map)
	if !isMap && sections.Has("vars") {
		return errors.New("vars must be an object")
	}
	return d.setGroupVars(g, vars)
}

func listedNames(sections *value.Map, key string) ([]string, error) {
	if object, isMap := sections.At(key).(*value.Map); isMap && key == "children" {
		return object.Keys(), nil
	}
	items, isList := value.Items(sections.At(key))
	if !isList && sections.Has(key) {
		return nil, fmt.Errorf("%s must be a list, not a %s", key, value.TypeName(sections.At(key)))
	}
	names := make([]string, len(items))
	for i, item := range items {
		names[i], _ = value.Text(item)
		if names[i] == "" {
			return nil, fmt.Errorf("%s must list names, and %s is not one", key, value.Repr(item))
		}
	}
	return names, nil
}
