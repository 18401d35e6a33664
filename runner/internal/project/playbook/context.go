package playbook

import (
	"iter"
	"slices"
	"strconv"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Keyword names a keyword whose nearest value wins.
type Keyword string

// The keywords that plays, roles, blocks and imports hand down to their tasks.
const (
	AnyErrorsFatal    Keyword = "any_errors_fatal"
	Become            Keyword = "become"
	BecomeExe         Keyword = "become_exe"
	BecomeFlags       Keyword = "become_flags"
	BecomeMethod      Keyword = "become_method"
	BecomeUser        Keyword = "become_user"
	CheckMode         Keyword = "check_mode"
	Connection        Keyword = "connection"
	DelegateFacts     Keyword = "delegate_facts"
	DelegateTo        Keyword = "delegate_to"
	Diff              Keyword = "diff"
	IgnoreErrors      Keyword = "ignore_errors"
	IgnoreUnreachable Keyword = "ignore_unreachable"
	NoLog             Keyword = "no_log"
	Notify            Keyword = "notify"
	Port              Keyword = "port"
	RemoteUser        Keyword = "remote_user"
	RunOnce           Keyword = "run_once"
	Throttle          Keyword = "throttle"
	Timeout           Keyword = "timeout"
)

// Setting is one keyword's value at one level.
type Setting struct {
	Keyword Keyword
	Value   any
	Pos     diag.Pos
}

// Context is everything that a place in a play hands down. Every list runs from the outermost level inwards.
type Context struct {
	settings    []Setting
	When        []Condition
	Environment []any
	// ModuleDefaults map a module's or a group's name to its arguments.
	ModuleDefaults []*value.Map
	Tags           []string
	Collections    []string
	// Vars are those of blocks and tasks; Params those of includes, which rank higher.
	Vars, Params []*value.Map
	Role         *Role
	// Handler is set for handlers, and for the tasks that a handler includes.
	Handler bool
	// inBlock is set inside a block of the same file.
	inBlock bool
	// Route names the place by the way that leads to it. Loading the same files the same way gives the same route.
	Route string
	// files are the task files and roles that led here.
	files     []string
	includers []includer
}

// Settings yields a keyword's values, nearest first. The later ones count when the nearer are omitted.
func (c *Context) Settings(keyword Keyword) iter.Seq[Setting] {
	return func(yield func(Setting) bool) {
		for _, setting := range slices.Backward(c.settings) {
			if setting.Keyword == keyword && !yield(setting) {
				return
			}
		}
	}
}

// Setting returns a keyword's nearest value, or nil.
func (c *Context) Setting(keyword Keyword) any {
	for setting := range c.Settings(keyword) {
		return setting.Value
	}
	return nil
}

// AllSettings lists the keywords' values at every level.
func (c *Context) AllSettings() []Setting { return c.settings }

// child returns a copy for the entry at index.
func (c *Context) child(index int) *Context { return c.via(strconv.Itoa(index)) }

func (c *Context) via(step string) *Context {
	child := *c
	child.Route += "/" + step
	return &child
}

// extended appends without touching the array that sibling contexts share.
func extended[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }

// layered adds the maps that are not empty.
func layered(layers []*value.Map, more ...*value.Map) []*value.Map {
	layers = slices.Clip(layers)
	for _, layer := range more {
		if layer.Len() > 0 {
			layers = append(layers, layer)
		}
	}
	return layers
}
