package playbook

import (
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/keyvalue"
	"hoist/runner/internal/protocol/modspec"
)

// importing is what a chain of import_playbook entries hands down to the plays.
type importing struct {
	// context holds the entries' conditions and tags, and the files that led here.
	context *Context
	vars    *value.Map
}

// Load reads a playbook, named by its path or as namespace.collection.name.
func (l *Loader) Load(name string) (*Playbook, error) {
	path, err := l.FindPlaybook(".", name, diag.Pos{})
	if err != nil {
		return nil, err
	}
	plays, err := l.plays(path, importing{context: &Context{}})
	return &Playbook{Path: name, File: path, Plays: plays}, err
}

// LoadPlay reads one play that was built in memory, as if it stood in a playbook in dir.
func (l *Loader) LoadPlay(entry *value.Map, dir string) (*Play, error) {
	return l.play(entry, under(dir, "."), importing{context: &Context{}})
}

// FindPlaybook returns the absolute path of a playbook that is named from folder.
func (l *Loader) FindPlaybook(folder, name string, pos diag.Pos) (string, error) {
	if path := under(folder, name); isFile(path) {
		return path, nil
	}
	if root, _, rest := l.inCollection(folder, name); root != "" {
		for _, extension := range []string{"", ".yml", ".yaml"} {
			if path := filepath.Join(root, "playbooks", rest+extension); isFile(path) {
				return path, nil
			}
		}
	}
	err := notFound(pos, "the playbook", name, []string{folder})
	if !pos.Known() {
		err.Msg = "the playbook: " + name + " could not be found"
	}
	return "", err
}

func (l *Loader) plays(path string, from importing) ([]*Play, error) {
	data, err := l.Files.LoadFile(path)
	if err != nil {
		return nil, err
	}
	if !value.Truthy(data) {
		return nil, diag.Syntaxf(diag.Pos{File: path}, "the playbook %s is empty: it has no plays", path)
	}
	list, err := entries(data, "play", diag.Pos{File: path, Line: 1})
	if err != nil {
		return nil, err
	}
	if l.Modules != nil {
		l.Modules.AddPlaybookDir(filepath.Dir(path))
	}
	var plays []*Play
	for _, entry := range list {
		more, err := l.playsOf(entry, path, from)
		if err = l.recoverFrom(err); err != nil {
			return nil, err
		}
		plays = append(plays, more...)
	}
	return plays, nil
}

func (l *Loader) playsOf(entry *value.Map, path string, from importing) ([]*Play, error) {
	for key := range entry.Fields() {
		if name := fqcn.Short(key); name == "import_playbook" || name == "include" {
			return l.importPlaybook(entry, key, path, from)
		}
	}
	play, err := l.play(entry, filepath.Dir(path), from)
	if err != nil {
		return nil, err
	}
	return []*Play{play}, nil
}

func (l *Loader) importPlaybook(entry *value.Map, key, path string, from importing) ([]*Play, error) {
	pos := entry.PosOf(key)
	if err := checkKeywords(entry, "PlaybookInclude", extended(commonKeywords, "when", key)); err != nil {
		return nil, err
	}
	if fqcn.Short(key) == "include" {
		l.deprecated(pos, "`include` is an old form that ansible-core 2.20 refuses. Write import_playbook.")
	}
	holder := &Play{Dir: filepath.Dir(path)}
	scope := &load{Loader: l, play: holder, render: l.Renderer(holder)}
	vars, err := scope.variables(entry.At("vars"), entry.PosOf("vars"))
	if err != nil {
		return nil, err
	}
	target, params, err := l.playbookParams(entry.At(key), pos)
	if err != nil {
		return nil, err
	}
	// The outermost import has the last word on a variable.
	holder.Vars = vars.Clone()
	holder.Vars.Update(params)
	holder.Vars.Update(from.vars)
	context := *from.context
	context.When = extended(context.When, conditions(entry.At("when"), entry.PosOf("when"))...)
	if err := scope.addTags(&context, entry.At("tags"), entry.PosOf("tags")); err != nil {
		return nil, err
	}
	name, err := scope.staticText(&context, target, pos)
	if err != nil {
		return nil, err
	}
	path, err = l.FindPlaybook(holder.Dir, name, pos)
	if err != nil {
		return nil, err
	}
	if slices.Contains(context.files, path) && value.Equal(holder.Vars, from.vars.Clone()) {
		return nil, diag.Errorf(pos, "the playbook %s imports itself, in a loop without end", path)
	}
	if err := descend(&context, path, pos); err != nil {
		return nil, err
	}
	return l.plays(path, importing{&context, holder.Vars})
}

// playbookParams splits off the variables that old playbooks write after the file's name.
func (l *Loader) playbookParams(v any, pos diag.Pos) (any, *value.Map, error) {
	text, ok := value.Text(v)
	if !ok || text == "" {
		return nil, nil, diag.Syntaxf(pos, "import_playbook needs the name of a file")
	}
	params, err := keyvalue.Parse(text, false, pos)
	if err != nil || params.Len() < 2 {
		return v, nil, nil //nolint:nilerr // a name that is no list of arguments is just a name
	}
	l.deprecated(pos, "Variables after the playbook's name are an old form. Put them under `vars`.")
	name, _ := params.Delete(modspec.RawParams)
	return name, params, nil
}
