package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
)

// Shown is a setting as `config dump` prints it.
type Shown struct {
	Name   string `out:"name"`
	Origin string `out:"origin"`
	Type   string `out:"type"`
	Value  any    `out:"value"`
}

// Values lists the file in use and the settings, with passwords and keys hidden.
func (c *Config) Values(onlyChanged bool) []Shown {
	file, _ := c.Get("CONFIG_FILE")
	values := []Shown{{Name: "CONFIG_FILE", Type: "string", Value: file}}
	for _, s := range c.settings {
		if s.Secret && s.Value != nil {
			s.Value = "********"
		}
		if !onlyChanged || s.Origin != OriginDefault {
			values = append(values, Shown{Name: s.Name, Origin: s.Origin, Type: s.Type, Value: s.Value})
		}
	}
	slices.SortFunc(values, func(a, b Shown) int { return strings.Compare(a.Name, b.Name) })
	return values
}

// Definitions maps each setting's name to its type, default, keys and variables.
func (c *Config) Definitions() *value.Map {
	definitions := value.NewMap()
	for _, s := range c.Settings() {
		keys, variables := value.NewList(), value.NewList()
		for _, full := range s.Keys {
			section, key, _ := strings.Cut(full, ".")
			keys.Items = append(keys.Items, value.NewMap("section", section, "key", key))
		}
		for _, name := range s.Env {
			variables.Items = append(variables.Items, value.NewMap("name", name))
		}
		definition := value.NewMap("type", s.Type, "default", s.Default, "ini", keys, "env", variables)
		if len(s.Choices) > 0 {
			definition.Set("choices", value.Strings(s.Choices))
		}
		definitions.Set(s.Name, definition)
	}
	return definitions
}

// ExampleFile returns an ansible.cfg of the defaults. A setting that has none is always commented out.
func (c *Config) ExampleFile(disabled bool) string {
	sections := map[string]string{}
	for _, s := range c.Settings() {
		if len(s.Keys) > 0 {
			section, key, _ := strings.Cut(s.Keys[len(s.Keys)-1], ".")
			sections[section] += s.example(key+" = "+s.Default, ";", disabled)
		}
	}
	var out strings.Builder
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		fmt.Fprintf(&out, "[%s]\n%s", section, sections[section])
	}
	return out.String()
}

// ExampleEnvironment is ExampleFile as assignments for a shell.
func (c *Config) ExampleEnvironment(disabled bool) string {
	var out strings.Builder
	for _, s := range c.Settings() {
		if len(s.Env) > 0 {
			out.WriteString(s.example(s.Env[len(s.Env)-1]+"="+shell.Quote(s.Default), "#", disabled))
		}
	}
	return out.String()
}

func (s Setting) example(assignment, comment string, disabled bool) string {
	kind := s.Type
	if len(s.Choices) > 0 {
		kind = "one of " + strings.Join(s.Choices, ", ")
	}
	if !disabled && s.Default != "" {
		comment = ""
	}
	return fmt.Sprintf("# %s: %s\n%s%s\n\n", s.Name, kind, comment, strings.TrimSpace(assignment))
}
