package vars

import (
	"errors"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
)

var errNotLoaded = errors.New("no task has read this host's variables yet")

// Unknown stands for a variable that a guess does not know. A template that reads it notes the doubt.
var Unknown = value.Doubted(nil, &value.Doubt{Level: value.Missing})

// Guess is a host's variables as its coming tasks would leave them. It changes nothing of the run, and loads nothing,
// since that may warn or run a plugin. It belongs to one goroutine.
type Guess struct {
	// Promise holds what the guessed tasks have set.
	*Promise
	// ReadOthers is set once hostvars has been read, which knows nothing of what coming tasks will set.
	ReadOthers bool

	from      *Scope
	templates *template.Engine
}

// Guess begins at the scope of a task that is under way. Its scopes render with the given engine.
func (s *Scope) Guess(templates *template.Engine) *Guess {
	g := &Guess{Promise: NewPromise(), from: s, templates: templates}
	for name := range s.play.answers.Fields() { // what was typed at a prompt may be a password
		g.Set.Set(name, Unknown)
	}
	return g
}

// Scope is Play.TaskScope for a coming task. It takes vars_files to be those of the present one.
func (g *Guess) Scope(host *Host, task *playbook.Task) (*Scope, error) {
	from := g.from
	s := &Scope{
		manager: from.manager, play: from.play, context: task.Context, host: host, listed: from.listed, files: from.files,
		searchPath: task.SearchPath(from.play.Dir), guess: g,
	}
	if host == from.host {
		s.promised = []*Promise{g.Promise}
		return s, nil
	}
	s.listed = host.loaded(from.listed.folders)
	if s.listed == nil {
		return nil, errNotLoaded
	}
	return s, nil
}

// hostVariables is a host's entry in hostvars.
func (g *Guess) hostVariables(host *Host) any {
	g.ReadOthers = true
	play := g.from.play
	listed := host.loaded(play.folders)
	if listed == nil {
		return Unknown
	}
	return &Scope{
		manager: play.manager, play: play, context: noContext, host: host, listed: listed, hostOnly: true, searchPath: play.folders,
		viewer: g.from.host, guess: g,
	}
}

// loaded returns the host's listing if that and its facts are at hand, or else nil.
func (h *Host) loaded(folders []string) *listing {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if h.listed == nil || !slices.Equal(h.listed.folders, folders) || h.facts == nil && h.manager.Cache != nil {
		return nil
	}
	return h.listed
}
