package vars

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"hoist/runner/internal/diag"
	"hoist/runner/internal/event"
	"hoist/runner/internal/playbook"
	"hoist/runner/internal/template"
	"hoist/runner/internal/value"
)

// staticFiles remembers the entries of vars_files that were found under a plain name, which every host shares.
type staticFiles struct{ byName sync.Map }

// loadFiles adds the play's vars_files to a scope. Each name may use the variables of the files before it.
func (s *Scope) loadFiles() error {
	for _, entry := range s.play.VarsFiles {
		name, plain := entry.(string)
		if known, ok := s.play.files.byName.Load(name); plain && ok {
			layer, _ := known.(*value.Map)
			s.files = append(s.files, layer)
			continue
		}
		layer, err := s.loadFile(entry)
		if err != nil {
			return err
		}
		if layer != nil && plain {
			s.play.files.byName.Store(name, layer)
		}
		s.files = append(s.files, layer)
	}
	return nil
}

// FilesLoaded reports whether every entry of vars_files gave a file. One that did not may do so once there are facts.
func (s *Scope) FilesLoaded() bool { return !slices.Contains(s.files, nil) }

// loadFile reads the first of an entry's alternatives that exists.
func (s *Scope) loadFile(entry any) (*value.Map, error) {
	naming := *s
	naming.context, naming.locals = &playbook.Context{}, nil
	templar := naming.Templar()
	var missing error
	for _, alternative := range value.Listify(entry) {
		rendered, err := templar.Resolve(alternative)
		if template.IsUndefined(err) && (s.host == nil || !s.host.Gathered()) {
			return nil, nil // the name may need facts that are yet to come
		} else if err != nil {
			return nil, err
		}
		name, ok := rendered.(string)
		if !ok {
			return nil, diag.Syntaxf(s.play.Pos, "an entry of vars_files must be a file's name or a list of them, not a %s", value.TypeName(rendered))
		}
		path, err := templar.FindFile("vars", name)
		if errors.Is(err, fs.ErrNotExist) {
			missing = err
			continue
		} else if err != nil {
			return nil, err
		}
		return s.manager.readVariables(filepath.Clean(path))
	}
	if missing != nil && s.host != nil {
		s.manager.Events.Emit(&event.Warning{Pos: s.play.Pos, Text: "An entry of vars_files is left out: " + diag.Line(missing)})
	}
	return nil, nil
}

func (m *Manager) readVariables(path string) (*value.Map, error) {
	data, err := m.Files.LoadFile(path)
	if layer, ok := data.(*value.Map); ok || err != nil {
		return layer, err
	}
	layer, ok := playbook.MergedMaps(value.Listify(data))
	if !ok {
		return nil, diag.Syntaxf(diag.Pos{File: path, Line: 1}, "%s must hold a mapping of variables, not a %s", path, value.TypeName(data))
	}
	return layer, nil
}
