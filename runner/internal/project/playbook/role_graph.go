package playbook

import (
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// Each path through roles' dependencies is a use of its own, with that path's variables, tags and conditions, and the paths
// can be exponentially many. A host skips nearly all of them, since it has completed their roles. So of the uses that load alike,
// only the first is loaded, and the last, whose handlers hide those of the others. Those between are Deferred.

// loadedUpTo is the most uses that a repeated role may bring, itself included, and still be loaded with the play.
const loadedUpTo = 20

// maxRoleUses bounds those that one list of roles or one include loads, where the paths cannot be deferred.
const maxRoleUses = 10_000

// Deferred is a repeated use of a role and its dependencies, which is loaded only for a host that has yet to complete one of them.
// Its tasks are those of an earlier use in the play, in another Context.
type Deferred struct {
	// Roles are the identities of those that have tasks. None allows duplicates.
	Roles []string
	// StandIn is an include_role that describes it. It is never run.
	StandIn *Task

	loading *load
	open    *openRole
}

// Load returns the tasks, from the files as they were when the first use was loaded. It is not safe for concurrent use.
func (d *Deferred) Load() (*Block, error) {
	loader, loading := *d.loading.Loader, *d.loading
	loader.Events = event.Discard // the first use has said it all
	loading.Loader, loading.added = &loader, &Additions{}
	open := *d.open
	if err := loading.openPutOff(&open); err != nil {
		return nil, err
	}
	return loading.roleTasks(&open)
}

// roleGraph holds what is known of the roles under one list of roles, or one include.
type roleGraph struct {
	kinds map[useKey]*useKind
	// variations counts what was loaded that another path may load otherwise, or that counts once for each path.
	variations int
	opened     int
}

// countUse refuses one use too many.
func (g *roleGraph) countUse(use roleUse) error {
	g.opened++
	if g.opened <= maxRoleUses {
		return nil
	}
	return diag.Syntaxf(use.pos, "more than %d paths through the roles' dependencies have to be loaded, of which one leads to '%s'", maxRoleUses, use.name).
		WithHint("A role is loaded once for each path if it allows duplicates, imports a role, or has all its tasks skipped. Remove the dependencies that others imply.")
}

// useKey is equal for uses that bring the same tasks, unless their kind varies.
type useKey struct{ identity, tags string }

// useKind is what the first use with some key has shown.
type useKind struct {
	role *Role
	// uses counts those that it brings, up to just past loadedUpTo.
	uses   int
	varies bool
	// loaded says that its tasks are read, and withTasks is then Deferred.Roles.
	loaded    bool
	withTasks []string
}

// forRoles returns a load with a graph of its own, which reads each file once.
func (l *load) forRoles() *load {
	loader, loading := *l.Loader, *l
	loader.Files = filesReadOnce{l.Files, map[string]any{}}
	loading.Loader, loading.graph = &loader, &roleGraph{kinds: map[useKey]*useKind{}}
	return &loading
}

type filesReadOnce struct {
	files fileLoader
	read  map[string]any
}

func (f filesReadOnce) LoadFile(path string) (any, error) {
	if data, known := f.read[path]; known {
		return data, nil
	}
	data, err := f.files.LoadFile(path)
	if err == nil {
		f.read[path] = data
	}
	return data, err
}

// noteVariation keeps the roles that are being loaded from being deferred.
func (l *load) noteVariation() {
	if l.graph != nil {
		l.graph.variations++
	}
}

// keyOf has, of the tags that a path hands down, only what can decide whether a task is selected.
func (l *load) keyOf(open *openRole) useKey {
	tags := open.context.Tags
	deciding := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		return !slices.Contains(slices.Concat(l.Tags.Only, l.Tags.Skip, []string{"always", "never", "untagged"}), tag)
	})
	slices.Sort(deciding)
	hasOthers := len(tags) > len(deciding)
	return useKey{open.Identity, strconv.FormatBool(hasOthers) + "," + strings.Join(deciding, ",")}
}

// putOff leaves a use's dependencies unopened if an earlier use stands for them, and reports whether it has.
func (l *load) putOff(open *openRole) bool {
	kind := l.graph.kinds[l.keyOf(open)]
	if kind == nil || kind.varies || kind.uses <= loadedUpTo {
		return false
	}
	open.kind, open.putOff = kind, true
	open.needed = kind.role.needed
	return true
}

// classify gives a use whose dependencies are open its kind.
func (l *load) classify(open *openRole, varies bool) {
	key := l.keyOf(open)
	open.kind = l.graph.kinds[key]
	if open.kind != nil {
		return
	}
	uses := 1
	for _, dependency := range open.dependencies {
		uses = min(uses+dependency.kind.uses, loadedUpTo+1)
	}
	open.kind = &useKind{role: open.Role, uses: uses, varies: varies}
	l.graph.kinds[key] = open.kind
}

func (l *load) openPutOff(open *openRole) error {
	open.putOff = false
	return l.openDependencies(open)
}

// openLastUses opens the last use of each kind. later holds the kinds that come after these roles.
func (l *load) openLastUses(roles []*openRole, later map[*useKind]bool) error {
	for _, open := range slices.Backward(roles) {
		if open.putOff && !later[open.kind] {
			if err := l.openPutOff(open); err != nil {
				return err
			}
		}
		later[open.kind] = true
		if err := l.openLastUses(open.dependencies, later); err != nil {
			return err
		}
	}
	return nil
}

// noteLoaded completes a kind with what the tasks of its first use have shown.
func (k *useKind) noteLoaded(open *openRole, hasTasks, varies bool) {
	if k.loaded {
		return
	}
	k.loaded, k.varies = true, k.varies || varies
	if hasTasks {
		k.withTasks = []string{open.Identity}
	}
	for _, dependency := range open.dependencies {
		k.withTasks = append(k.withTasks, dependency.kind.withTasks...)
	}
	slices.Sort(k.withTasks)
	k.withTasks = slices.Compact(k.withTasks)
}

func (l *load) deferred(open *openRole) (*Block, error) {
	standIn, err := l.addedTask(open.context, open.FullName(), "include_role", value.NewMap("name", open.FullName()), open.use.pos)
	standIn.Kind = IncludesRole
	return &Block{Deferred: &Deferred{Roles: open.kind.withTasks, StandIn: standIn, loading: l, open: open}}, err
}
