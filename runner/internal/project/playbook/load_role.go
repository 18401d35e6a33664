package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
)

var roleExtensions = []string{".yml", ".yaml", ".json"}

// openRole is a role whose variables and dependencies are read, and whose tasks are not yet.
type openRole struct {
	*Role
	use          roleUse
	meta         *value.Map
	context      *Context
	dependencies []*openRole
	kind         *useKind
	// putOff says that its dependencies are not open.
	putOff bool
}

func (l *load) openRole(use roleUse, c *Context) (*openRole, error) {
	if err := l.graph.countUse(use); err != nil {
		return nil, err
	}
	variations := l.graph.variations
	role := &Role{Parent: c.Role, Public: use.public, params: use.params, keywordVars: use.vars}
	if err := l.findRole(role, use, c); err != nil {
		return nil, err
	}
	if err := descend(c, role.Path, use.pos); err != nil {
		return nil, err
	}
	open := &openRole{Role: role, use: use, context: c}
	for _, part := range []struct {
		name string
		into **value.Map
	}{{"defaults", &role.defaults}, {"vars", &role.fileVars}, {"meta", &open.meta}} {
		var err error
		*part.into, err = l.roleMapping(open, part.name)
		if err != nil {
			return nil, err
		}
	}
	if err := l.describe(open); err != nil {
		return nil, err
	}
	role.stack()
	c.Role = role
	if use.included {
		c.includers = extended(c.includers, includer{folder: role.Path, role: true})
	}
	if err := l.inherit(c, use.keywords); err != nil {
		return nil, err
	}
	c.Collections = value.Strs(open.meta.At("collections"))
	if role.Collection != "" {
		c.Collections = append([]string{role.Collection}, c.Collections...)
	} else if l.Modules != nil {
		l.Modules.AddPluginRoot(role.Path)
	}
	if use.beside == "" || !l.putOff(open) {
		if err := l.openDependencies(open); err != nil {
			return nil, err
		}
		role.needed = neededBy(open.dependencies)
		l.classify(open, l.graph.variations > variations)
	}
	role.stack()
	return open, nil
}

// describe reads what decides whether a second use of the role runs.
func (l *load) describe(open *openRole) error {
	use := open.use
	if err := checkKeywords(open.meta, "RoleMetadata", extended(commonKeywords, "allow_duplicates", "dependencies", "galaxy_info", "argument_specs")); err != nil {
		return err
	}
	resolved, _ := filepath.EvalSymlinks(open.Path)
	open.Identity = value.JSON(value.NewList(
		open.FullName(), resolved, use.params.Clone(), value.NewList(value.Listify(use.keywords.At("when"))...),
		value.NewList(value.Listify(use.keywords.At("tags"))...), use.from.Clone(), use.vars.Clone(), use.included,
	), value.JSONOptions{SortKeys: true})
	if use.allowDuplicates != nil {
		open.AllowDuplicates = *use.allowDuplicates
		return nil
	}
	var err error
	open.AllowDuplicates, err = l.flag(open.context, open.meta, "allow_duplicates", false)
	return err
}

func (l *load) openDependencies(open *openRole) error {
	uses, err := l.roleUses(open.meta.At("dependencies"), open.context, open.meta.PosOf("dependencies"))
	if err != nil {
		return err
	}
	for i, use := range uses {
		use.beside = filepath.Dir(open.Path)
		dependency, err := l.openRole(use, open.context.via("needs").child(i))
		if err != nil {
			return err
		}
		open.dependencies = append(open.dependencies, dependency)
	}
	return nil
}

// roleTasks reads the tasks and handlers of a role, after those of its dependencies.
func (l *load) roleTasks(open *openRole) (*Block, error) {
	if open.putOff && open.kind.loaded && !open.kind.varies {
		return l.deferred(open)
	}
	if open.putOff {
		if err := l.openPutOff(open); err != nil {
			return nil, err
		}
	}
	variations, whole := l.graph.variations, &Block{}
	for _, dependency := range open.dependencies {
		block, err := l.roleTasks(dependency)
		if err != nil {
			return nil, err
		}
		whole.Tasks = append(whole.Tasks, block)
	}
	own, err := l.ownTasks(open)
	if err != nil {
		return nil, err
	}
	whole.Tasks = append(whole.Tasks, own)
	hasTasks := len(own.Tasks) > 0
	if hasTasks && open.AllowDuplicates || open.kind.varies {
		l.noteVariation()
	}
	open.kind.noteLoaded(open, hasTasks, l.graph.variations > variations)
	return whole, nil
}

func (l *load) ownTasks(open *openRole) (*Block, error) {
	own := &Block{Role: open.Role}
	if open.use.validate {
		entryPoint, _ := open.use.from.At("tasks").(string)
		if task, err := l.roleValidation(open.Role, open.meta, entryPoint, open.context.via("validate")); err != nil {
			return nil, err
		} else if task != nil {
			own.Tasks = []Node{task}
		}
	}
	handlers, pos, err := l.roleList(open, "handlers")
	if err == nil {
		err = l.handlers(handlers, open.context.via("handlers"), pos)
	}
	if err != nil {
		return nil, err
	}
	tasks, pos, err := l.roleList(open, "tasks")
	if err != nil {
		return nil, err
	}
	nodes, err := l.nodes(tasks, open.context.via("tasks"), pos)
	own.Tasks = append(own.Tasks, nodes...)
	return own, err
}

func (l *load) roleList(open *openRole, part string) (any, diag.Pos, error) {
	files, err := roleFiles(open, part, false)
	if err != nil || len(files) == 0 {
		return nil, diag.Pos{}, err
	}
	data, err := l.Files.LoadFile(files[0])
	if !value.Truthy(data) {
		data = nil
	}
	return data, diag.Pos{File: files[0], Line: 1}, err
}

func (l *load) roleMapping(open *openRole, part string) (*value.Map, error) {
	files, err := roleFiles(open, part, part != "meta")
	if err != nil {
		return nil, err
	}
	var merged *value.Map
	for _, path := range files {
		data, err := l.Files.LoadFile(path)
		if err != nil {
			return nil, err
		}
		switch mapping := mapAt(data); {
		case mapping == nil && value.Truthy(data):
			return nil, diag.Syntaxf(diag.Pos{File: path, Line: 1}, "%s must hold a mapping, not a %s", path, value.TypeName(data))
		case merged == nil:
			merged = mapping
		default:
			merged = l.Config.Combine(merged, mapping.Clone())
		}
	}
	return merged, nil
}

// roleFiles finds main, or the file that the use names, in one part of a role. A folder may stand for its files.
func roleFiles(open *openRole, part string, folderToo bool) ([]string, error) {
	folder := filepath.Join(open.Path, part)
	name, named := open.use.from.At(part).(string)
	extensions := append([]string{""}, roleExtensions...)
	if !named {
		name, extensions = "main", extended(roleExtensions, "")
	}
	stem := under(folder, name)
	if !strings.HasPrefix(stem, folder+"/") {
		return nil, diag.Syntaxf(open.use.pos, "Failed loading '%s' for role (%s) as it is not inside the expected role path: '%s'", name, open.Name, folder)
	}
	for _, extension := range extensions {
		if isFile(stem + extension) {
			return []string{stem + extension}, nil
		}
		if folderToo && pypath.IsDir(stem+extension) {
			return filesUnder(stem + extension)
		}
	}
	if named && (pypath.IsDir(folder) || part == "tasks" && name != "main") {
		err := notFound(open.use.pos, "Could not find specified file in role: "+part, name, []string{folder})
		err.Kind = diag.Syntax
		return nil, err
	}
	return nil, nil
}

func filesUnder(folder string) ([]string, error) {
	found, err := os.ReadDir(folder)
	var files []string
	for _, entry := range found {
		path, extension := filepath.Join(folder, entry.Name()), filepath.Ext(entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(entry.Name(), "~"):
		case pypath.IsDir(path) && extension == "":
			nested, err := filesUnder(path)
			if err != nil {
				return nil, err
			}
			files = append(files, nested...)
		case extension == "" || slices.Contains(roleExtensions, extension):
			files = append(files, path)
		}
	}
	return files, err
}
