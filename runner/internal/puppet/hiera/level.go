package hiera

import (
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

// A level is one entry of a hierarchy.
type level struct {
	defaults
	pos diag.Pos
	// hierarchy is the list that holds it: "hierarchy", or a module's "default_hierarchy".
	hierarchy          string
	name               string
	usesDefaultDatadir bool
	// locations are paths or globs. mapped is all of mapped_paths, whose last word is the one location.
	locations []string
	isGlob    bool
	mapped    []string
	uris      []string
}

// A backend is the function that reads a level, and the key that names it.
type backend struct{ kind, function string }

func yamlData() backend { return backend{"data_hash", "yaml_data"} }
func jsonData() backend { return backend{"data_hash", "json_data"} }

// isEyaml reports whether the host may decrypt the level with a key of its own.
func (b backend) isEyaml() bool { return b == backend{"lookup_key", "eyaml_lookup_key"} }

// isPlain reports whether Puppet would take an encrypted value in the level for text.
func (b backend) isPlain() bool {
	return b == yamlData() || b == jsonData() || b == backend{"data_hash", "hocon_data"}
}

// isKnown is false for a function of the user's own, whose files may hold anything.
func (b backend) isKnown() bool { return b.isEyaml() || b.isPlain() }

func parseLevel(s section, d defaults) (*level, error) {
	if s.Has("hiera3_backend") {
		return nil, diag.Errorf(s.PosOf("hiera3_backend"), "hiera3_backend is not supported").
			WithHint("Use data_hash or lookup_key; for eyaml, `lookup_key: eyaml_lookup_key`.")
	}
	locationKeys := []string{"path", "paths", "glob", "globs", "mapped_paths", "uri", "uris"}
	err := s.allow(append(locationKeys, "name", "datadir", "options", "data_hash", "lookup_key", "data_dig", "v4_data_hash")...)
	if err != nil {
		return nil, err
	}
	l := &level{usesDefaultDatadir: !s.Has("datadir")}
	l.name, err = s.text("name")
	if err != nil {
		return nil, err
	}
	l.defaults, err = d.overriddenBy(s)
	if err != nil {
		return nil, err
	}
	if l.backend.function == "" {
		return nil, diag.Errorf(s.Pos, "the level %q has no data_hash, lookup_key or data_dig, and the defaults have none", l.name)
	}
	key, err := s.oneOf(locationKeys...)
	if err != nil {
		return nil, err
	}
	if err := l.readLocations(s, key); err != nil {
		return nil, err
	}
	if l.backend.isKnown() && l.locations == nil {
		return nil, diag.Errorf(s.Pos, "the level %q needs path, paths, glob, globs or mapped_paths", l.name)
	}
	return l, nil
}

func (l *level) readLocations(s section, key string) error {
	var texts []string
	var err error
	switch key {
	case "":
	case "path", "glob", "uri":
		texts = make([]string, 1)
		texts[0], err = s.template(key)
	default:
		texts, err = s.templates(key)
	}
	if err != nil {
		return err
	}

	switch key {
	case "uri", "uris":
		l.uris = texts
	case "mapped_paths":
		if len(texts) != 3 {
			return diag.Errorf(s.PosOf(key), "mapped_paths needs three items: a variable, a name for each of its values, and a path")
		}
		l.mapped, l.locations = texts, texts[2:]
	default:
		l.locations, l.isGlob = texts, key == "glob" || key == "globs"
	}
	tooMany := func(glob string) bool { return len(alternatives(l.datadir+"/"+glob)) > maxAlternatives }
	if l.isGlob && slices.ContainsFunc(texts, tooMany) {
		return diag.Errorf(s.PosOf(key), "the braces of a glob may give at most %d alternatives", maxAlternatives)
	}
	return nil
}

func (d defaults) overriddenBy(s section) (defaults, error) {
	kind, err := s.oneOf("data_hash", "lookup_key", "data_dig", "v4_data_hash")
	if err != nil {
		return d, err
	}
	if kind != "" {
		d.backend.kind = kind
		d.backend.function, err = s.text(kind)
		if err != nil {
			return d, err
		}
	}
	if s.Has("datadir") {
		d.datadir, err = s.template("datadir")
		if err != nil {
			return d, err
		}
	}
	if s.At("options") == nil {
		return d, nil
	}
	options, err := asSection(s.At("options"), s.PosOf("options"), "options")
	if err != nil {
		return d, err
	}
	for _, reserved := range []string{"path", "uri"} {
		if options.Has(reserved) {
			return d, diag.Errorf(options.PosOf(reserved), "Puppet reserves the option %q", reserved)
		}
	}
	d.options = options.Map
	return d, nil
}

// writeConfig returns a hiera.yaml of version 5. The guarded levels are read through hoist's own function.
func writeConfig(levels []*level, guarded map[*level]bool) ([]byte, error) {
	top := value.NewMap("version", 5, "hierarchy", value.NewList())
	for _, l := range levels {
		if !top.Has(l.hierarchy) {
			top.Set(l.hierarchy, value.NewList())
		}
		list := top.At(l.hierarchy).(*value.List)
		list.Items = append(list.Items, l.written(guarded[l]))
	}
	text, err := yaml.Dump(top, yaml.DumpOptions{KeepOrder: true, Width: -1, ExplicitStart: true})
	return []byte(text), err
}

func (l *level) written(guarded bool) *value.Map {
	m := value.NewMap("name", l.name, "datadir", l.datadir, l.backend.kind, l.backend.function)
	options := l.options.Clone()
	if guarded {
		m.Set(l.backend.kind, guardFunction)
		options.Set("hoist_backend", l.backend.function)
	}
	if options.Len() > 0 {
		m.Set("options", options)
	}
	switch {
	case l.mapped != nil:
		m.Set("mapped_paths", value.Strings(l.mapped))
	case l.isGlob:
		m.Set("globs", value.Strings(l.locations))
	case l.locations != nil:
		m.Set("paths", value.Strings(l.locations))
	case l.uris != nil:
		m.Set("uris", value.Strings(l.uris))
	}
	return m
}
