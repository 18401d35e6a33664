package hiera

import (
	"cmp"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

const configName = "hiera.yaml"

// A layer is where a hiera.yaml stands, which decides what it may hold.
type layer int

const (
	globalLayer layer = iota
	environmentLayer
	moduleLayer
)

// A config is a hiera.yaml, with its defaults filled into each level.
type config struct {
	// version 3 has no levels: Puppet ignores such a file in an environment or a module.
	version int
	levels  []*level
	// mustRewrite is set where Puppet on a host would misread the file as it is written.
	mustRewrite bool
}

// parseConfig refuses what Puppet refuses. file is the name for messages.
func parseConfig(content []byte, file string, place layer) (*config, error) {
	text, err := yaml.DecodeText(content, file)
	if err != nil {
		return nil, err
	}
	document, err := yaml.First(text, file)
	if err != nil {
		return nil, err
	}
	if document == nil {
		return &config{version: 3}, nil
	}
	top, err := asSection(document, diag.Pos{File: file, Line: 1}, "hiera.yaml")
	if err != nil {
		return nil, err
	}

	c := &config{mustRewrite: text != string(content)}
	switch version := top.At("version"); version {
	case 5:
		c.version = 5
		c.levels, err = parseVersion5(top, place)
	case 4:
		c.version = 4
		c.levels, err = parseVersion4(top)
	case 3, nil:
		return &config{version: 3}, checkVersion3(top)
	default:
		err = diag.Errorf(top.PosOf("version"), "Hiera has no version %s", value.Repr(version)).WithHint("Write `version: 5`.")
	}
	return c, err
}

type defaults struct {
	datadir string
	backend backend
	options *value.Map
}

func defaultLevel(d defaults) *level {
	return &level{hierarchy: "hierarchy", name: "Common", defaults: d, usesDefaultDatadir: true, locations: []string{"common.yaml"}}
}

func parseVersion5(top section, place layer) ([]*level, error) {
	hierarchies := []string{"hierarchy", "plan_hierarchy"}
	if place == moduleLayer {
		hierarchies = append(hierarchies, "default_hierarchy")
	}
	if err := top.allow(append([]string{"version", "defaults"}, hierarchies...)...); err != nil {
		return nil, err
	}
	d, err := parseDefaults(top)
	if err != nil {
		return nil, err
	}

	var levels []*level
	if top.At("hierarchy") == nil {
		if d.backend.function == "" {
			return nil, diag.Errorf(top.PosOf("defaults"), "the defaults name no data_hash, lookup_key or data_dig")
		}
		levels = append(levels, defaultLevel(d))
	}
	for _, hierarchy := range hierarchies {
		parsed, err := parseHierarchy(top, hierarchy, func(s section) (*level, error) { return parseLevel(s, d) })
		if err != nil {
			return nil, err
		}
		// Only Bolt reads plan_hierarchy.
		if hierarchy != "plan_hierarchy" {
			levels = append(levels, parsed...)
		}
	}
	return levels, nil
}

func parseDefaults(top section) (defaults, error) {
	if top.At("defaults") == nil {
		return defaults{datadir: "data", backend: yamlData()}, nil
	}
	s, err := asSection(top.At("defaults"), top.PosOf("defaults"), "defaults")
	if err != nil {
		return defaults{}, err
	}
	if err := s.allow("datadir", "options", "data_hash", "lookup_key", "data_dig"); err != nil {
		return defaults{}, err
	}
	return defaults{datadir: "data"}.overriddenBy(s)
}

func parseHierarchy(top section, key string, parse func(section) (*level, error)) ([]*level, error) {
	if top.At(key) == nil {
		return nil, nil
	}
	list, isList := top.At(key).(*value.List)
	if !isList {
		return nil, diag.Errorf(top.PosOf(key), "%s must be a list of levels", key)
	}
	var levels []*level
	named := map[string]int{}
	for i, item := range list.Items {
		s, err := asSection(item, list.PosOf(i), "a level of the hierarchy")
		if err != nil {
			return nil, err
		}
		l, err := parse(s)
		if err != nil {
			return nil, err
		}
		if line, taken := named[l.name]; taken {
			return nil, diag.Errorf(s.PosOf("name"), "the level at line %d has the name %q too", line, l.name)
		}
		named[l.name] = s.Pos.Line
		l.hierarchy, l.pos = key, s.Pos
		levels = append(levels, l)
	}
	return levels, nil
}

func parseVersion4(top section) ([]*level, error) {
	if err := top.allow("version", "datadir", "hierarchy"); err != nil {
		return nil, err
	}
	d, err := defaults{datadir: "data", backend: yamlData()}.overriddenBy(top)
	if err != nil {
		return nil, err
	}
	if top.At("hierarchy") == nil {
		return []*level{defaultLevel(d)}, nil
	}
	return parseHierarchy(top, "hierarchy", func(s section) (*level, error) {
		if err := s.allow("name", "backend", "datadir", "path", "paths"); err != nil {
			return nil, err
		}
		format, _ := s.At("backend").(string)
		extension := map[string]string{"yaml": ".yaml", "json": ".json", "hocon": ".conf"}[format]
		if extension == "" {
			return nil, diag.Errorf(cmp.Or(s.PosOf("backend"), s.Pos), "a level of version 4 needs the backend yaml, json or hocon")
		}
		s.Delete("backend")
		s.Set("data_hash", format+"_data")
		if !s.Has("path") && !s.Has("paths") {
			s.Set("path", s.At("name"))
			s.SetPos("path", s.PosOf("name"))
		}
		l, err := parseLevel(s, d)
		if err != nil {
			return nil, err
		}
		for i, location := range l.locations {
			l.locations[i] = strings.TrimSuffix(location, extension) + extension
		}
		return l, nil
	})
}

// checkVersion3 catches above all a file of version 5 that does not say so.
func checkVersion3(top section) error {
	const hint = "A hiera.yaml with no `version: 5` is read as version 3."
	isNoPath := func(v any) bool { return v != nil && value.TypeName(v) != "str" }
	if slices.ContainsFunc(value.Listify(top.At("hierarchy")), isNoPath) {
		return diag.Errorf(top.PosOf("hierarchy"), "the hierarchy must be a list of paths").WithHint(hint)
	}
	allowed := []string{"version", "backends", "hierarchy", "logger", "merge_behavior", "deep_merge_options", "yaml"}
	allowed = append(allowed, value.Strs(top.At("backends"))...)
	for _, key := range top.Keys() {
		if !slices.Contains(allowed, key) {
			return diag.Errorf(top.PosOf(key), "hiera.yaml has the unknown key %q", key).WithHint(hint)
		}
	}
	return nil
}
