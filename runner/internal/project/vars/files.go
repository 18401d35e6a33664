package vars

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
)

// loadFiles adds the play's vars_files to a scope. Each name may use the variables of the files before it.
func (s *Scope) loadFiles() error {
	for _, entry := range s.play.VarsFiles {
		layer, err := s.loadFile(entry)
		if err != nil {
			return err
		}
		s.files = append(s.files, layer)
	}
	return nil
}

// FilesLoaded reports whether every entry of vars_files gave a file. One that did not may do so once there are facts.
func (s *Scope) FilesLoaded() bool { return !slices.Contains(s.files, nil) }

// loadFile reads the first of an entry's alternatives that exists. They belong to the play, whichever role is running.
func (s *Scope) loadFile(entry any) (*value.Map, error) {
	var missing string
	alternatives := value.Listify(entry)
	for _, alternative := range alternatives {
		name, err := s.fileName(alternative)
		if errors.Is(err, errUnknownName) {
			return nil, nil
		}
		if template.IsUndefined(err) && (s.host == nil || !s.host.Gathered()) {
			if s.host != nil { // the name may need facts that are yet to come
				s.manager.Events.Emit(&event.Warning{Pos: s.play.Pos, Text: "An entry of vars_files is left out until its name can be rendered: " + value.Str(alternative)})
			}
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		s.manager.Templates.NoteSearch(s.play.folders, "vars", name)
		if path, info := template.Locate(s.play.folders, "vars", name); info != nil {
			return s.manager.variablesIn(filepath.Clean(path), info)
		}
		missing = name
	}
	if len(alternatives) > 0 && s.host != nil {
		_, err := s.manager.Templates.For(nil, s.play.folders).FindFile("vars", missing)
		if errors.Is(err, fs.ErrNotExist) {
			s.manager.Events.Emit(&event.Warning{Pos: s.play.Pos, Text: "An entry of vars_files is left out: " + diag.Line(err)})
		}
	}
	return nil, nil
}

var errUnknownName = errors.New("a preview does not know the name of the file")

func (s *Scope) fileName(written any) (string, error) {
	if name, plain := written.(string); plain {
		return name, nil
	}
	naming := *s
	naming.namesFiles, naming.searchPath = true, s.play.folders
	var rendered any
	var err error
	templar := naming.Templar()
	doubt := templar.ForPlay(s.play.Pos, func() { rendered, err = templar.Resolve(written) })
	if doubt.AtLeast(value.Missing) {
		return "", errUnknownName
	}
	name, ok := rendered.(string)
	if err == nil && !ok {
		err = diag.Syntaxf(s.play.Pos, "an entry of vars_files must be a file's name or a list of them, not a %s", value.TypeName(rendered))
	}
	return name, err
}

// hides reports whether a rank is out of the scope's sight. The names in vars_files see what ranks below those files, and -e.
func (s *Scope) hides(rank string) bool {
	return s.namesFiles && !slices.Contains([]string{extraRank, filesRank, promptRank, playRank, factRank, inventoryRank, defaultRank}, rank)
}

// variablesIn gives a file's variables as they are now: a task may have rewritten it. Every task asks, so it reads only on need.
func (m *Manager) variablesIn(path string, info fs.FileInfo) (*value.Map, error) {
	return m.varsFiles.Of(path, info, func() (*value.Map, error) { return m.readVariables(path) })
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
