package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

// Target is what one run of an include asks for.
type Target struct {
	// Args are the include's arguments, rendered.
	Args *value.Map
	// Vars hold the loop's item, if there is one.
	Vars *value.Map
	// Step tells this run's route from those of the include's other items. It is empty without a loop.
	Step string
}

// Inclusion is what an include brings.
type Inclusion struct {
	// Name is the file's path, or the role's name.
	Name  string
	Block *Block
	Additions
}

// Expand loads what an include names. It reads the files as they are now.
func (l *Loader) Expand(play *Play, include *Task, target Target, render Renderer) (*Inclusion, error) {
	inclusion := &Inclusion{}
	loading := &load{Loader: l, play: play, render: render, added: &inclusion.Additions}
	// An include hands down its variables and what it is told to apply, but not its other keywords.
	c := include.outer.via("=" + target.Step)
	c.Vars, c.Params = include.Vars, layered(include.Params, target.Vars)
	if err := loading.inherit(c, include.applied); err != nil {
		return nil, err
	}
	if include.Kind == IncludesRole {
		vars := lastOwn(include.Vars, include.outer.Vars).Clone()
		vars.Update(target.Vars)
		c.Collections = include.Collections
		inclusion.Name = value.Str(target.Args.At("name"))
		block, err := loading.includedRole(target.Args, vars, c, include.Args.Pos, false)
		inclusion.Block = block
		return inclusion, err
	}
	name := value.Str(target.Args.At("file"))
	path, err := loading.findTasks(name, c, include.Pos, false)
	if err != nil {
		return nil, err
	}
	inclusion.Name = path
	c.includers = extended(c.includers, includer{folder: filepath.Dir(name)})
	inclusion.Block, err = loading.taskFile(path, c, include.Pos)
	return inclusion, err
}

// lastOwn returns the layer that an entry added to those around it, or nil.
func lastOwn(layers, outer []*value.Map) *value.Map {
	if len(layers) == len(outer) {
		return nil
	}
	return layers[len(layers)-1]
}

// taskInclusion finishes a task whose action is include_tasks, import_tasks or the old bare include.
func (l *load) taskInclusion(t *Task, entry *value.Map, action string) (Node, error) {
	if raw, ok := t.Args.Delete(modspec.RawParams); ok {
		if text, isText := value.Text(raw); isText && !isUnsafe(raw) {
			raw = value.Trust(strings.TrimSpace(text), t.Args.Pos)
		}
		t.Args.Set("file", raw)
	}
	if !value.Truthy(t.Args.At("file")) && t.ArgSets == nil {
		return nil, diag.Syntaxf(t.Pos, "No file specified for %s", t.ActionName())
	}
	switch action {
	case "include":
		return l.bareInclude(t, entry)
	case "include_tasks":
		t.Kind = IncludesTasks
		return t, l.dynamicInclude(t, entry, "TaskInclude", []string{"file", "apply"})
	}
	if err := checkImport(t, "include_tasks", []string{"file"}); err != nil {
		return nil, err
	}
	return l.importTasks(t)
}

func checkOptions(t *Task, known []string) error {
	for name := range t.Args.Fields() {
		if !slices.Contains(known, name) {
			return diag.Syntaxf(t.Args.PosOf(name), "Invalid options for %s: %s", t.ActionName(), name).WithHint(diag.Suggest(name, known))
		}
	}
	return nil
}

func checkImport(t *Task, alternative string, options []string) error {
	if t.Loop != nil {
		return diag.Syntaxf(t.Loop.Pos, "You cannot use loops on '%s' statements.", fqcn.Short(t.ActionName())).
			WithHint("Use " + alternative + ".")
	}
	return checkOptions(t, options)
}

// dynamicInclude checks an include, and sets aside what it will hand down.
func (l *load) dynamicInclude(t *Task, entry *value.Map, owner string, options []string) error {
	if err := checkOptions(t, options); err != nil {
		return err
	}
	for key := range entry.Fields() {
		if slices.Contains(taskKeywords, key) && !slices.Contains(includeKeywords, key) {
			if err := l.refuseKeyword(entry, key, owner, nil); err != nil {
				return diag.Syntaxf(entry.PosOf(key), "%w", err).WithHint("Put it under `apply`, or on a block around the include.")
			}
		}
	}
	t.Params = layered(t.Params, lastOwn(t.Vars, t.outer.Vars))
	apply, given := t.Args.Delete("apply")
	t.applied = mapAt(apply)
	if t.applied == nil && value.Truthy(apply) || given && apply == nil {
		return diag.Syntaxf(t.Pos, "Expected a dict for apply but got %s instead", value.TypeName(apply))
	}
	return checkKeywords(t.applied, "Block", blockKeywords)
}

// bareInclude is an import where the file is known and there is no loop, else an include that hands down its keywords.
func (l *load) bareInclude(t *Task, entry *value.Map) (Node, error) {
	l.deprecated(t.Pos, "`include` is an old form that ansible-core 2.20 refuses. Write include_tasks or import_tasks.")
	params := t.Args.Clone()
	file, _ := params.Delete("file")
	t.Args = value.NewMap("file", file)
	t.Params = layered(t.Params, params, lastOwn(t.Vars, t.outer.Vars))
	if name, known := file.(string); known && t.Loop == nil && entry.At("static") != false {
		if _, err := l.findTasks(name, t.Context, t.Pos, true); !isMissing(err) {
			return l.importTasks(t)
		}
	}
	t.Kind, t.applied = IncludesTasks, entry.Clone()
	t.applied.Delete("when")
	return t, nil
}

func (l *load) importTasks(t *Task) (*Block, error) {
	name, err := l.staticText(t.Context, t.Args.At("file"), t.Pos)
	if err != nil {
		return nil, err
	}
	path, err := l.findTasks(name, t.Context, t.Pos, true)
	if err != nil {
		return nil, err
	}
	l.Events.Emit(&event.Message{Text: "statically imported: " + path, Verbosity: 2})
	t.includers = extended(t.includers, includer{folder: filepath.Dir(name), static: true})
	return l.taskFile(path, t.Context, t.Pos)
}

func (l *load) taskFile(path string, c *Context, pos diag.Pos) (*Block, error) {
	if err := descend(c, path, pos); err != nil {
		return nil, err
	}
	data, err := l.Files.LoadFile(path)
	if err != nil {
		return nil, diag.At(pos, err)
	}
	c.inBlock = false
	nodes, err := l.nodes(data, c, diag.Pos{File: path, Line: 1})
	return &Block{Tasks: nodes}, err
}
