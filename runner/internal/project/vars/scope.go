package vars

import (
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
)

// Scope is the variables of one host at one place in a play. Its values are not rendered.
type Scope struct {
	manager *Manager
	play    *Play
	context *playbook.Context
	// host and listed are nil before hosts are known.
	host   *Host
	listed *listing
	files  []*value.Map
	// hostOnly scopes are those of hostvars, which know nothing of the play but its folder.
	hostOnly bool
	// viewer is the host whose hostvars those are, and promised is what it sees there ahead of time.
	viewer            *Host
	promised          []*Promise
	searchPath        []string
	locals, setByLoop *value.Map
	fallback          func(name string) (any, bool)
	// namesFiles is set for rendering the names in vars_files.
	namesFiles bool
	// guess is nil for a task that is really run.
	guess *Guess
}

// Scope returns the variables at a place in the play. host may be nil.
func (p *Play) Scope(host *Host, c *playbook.Context) (*Scope, error) {
	return p.scope(host, c, p.folders)
}

// TaskScope is Scope for a task, whose files are also looked for in its role and beside it.
func (p *Play) TaskScope(host *Host, task *playbook.Task) (*Scope, error) {
	return p.scope(host, task.Context, task.SearchPath(p.Dir))
}

func (p *Play) scope(host *Host, c *playbook.Context, searchPath []string) (*Scope, error) {
	s := &Scope{manager: p.manager, play: p, context: c, host: host, searchPath: searchPath}
	if host != nil {
		folders := p.folders
		switch p.manager.Config.PlaybookVarsRoot {
		case "all":
			folders = searchPath
		case "bottom":
			folders = searchPath[:1]
		}
		var err error
		s.listed, err = host.listing(folders)
		if err != nil {
			return nil, err
		}
	}
	return s, s.loadFiles()
}

// With returns the scope with vars above all others, as a loop's item is.
func (s *Scope) With(vars *value.Map) *Scope {
	next := *s
	next.locals = vars
	if s.locals.Len() > 0 {
		next.locals = s.locals.Clone()
		next.locals.Update(vars)
	}
	return &next
}

// WithSetByLoop returns the scope with what the earlier items of a loop have set, above all others but those of With.
// It keeps vars, and sees later changes to it.
func (s *Scope) WithSetByLoop(vars *value.Map) *Scope {
	next := *s
	next.setByLoop = vars
	return &next
}

// WithFallback returns the scope with a source for the names that nothing defines.
func (s *Scope) WithFallback(fallback func(name string) (any, bool)) *Scope {
	next := *s
	next.fallback = fallback
	return &next
}

// SearchPath lists the folders that relative files are looked for in.
func (s *Scope) SearchPath() []string { return s.searchPath }

// Templar returns a new templar over the scope.
func (s *Scope) Templar() *template.Templar {
	if s.guess != nil {
		return s.guess.templates.For(s, s.searchPath)
	}
	return s.manager.Templates.For(s, s.searchPath).LimitedBy(s)
}

// Owner names the scope's host.
func (s *Scope) Owner() string {
	if s.host == nil {
		return "the play"
	}
	return s.host.Name
}

// Lookup returns a variable's winning value.
func (s *Scope) Lookup(name string) (any, bool) {
	if s.viewer != nil && s.play.Racing {
		s.doubtRace(name)
	}
	v, found := s.Defined(name)
	if !found && s.fallback != nil {
		return s.fallback(name)
	}
	return v, found
}

// Defined is Lookup without the fallback.
func (s *Scope) Defined(name string) (winner any, found bool) {
	if v, ok := s.locals.Get(name); ok {
		return v, true
	}
	if v, ok := s.setByLoop.Get(name); ok {
		return v, true
	}
	if v, ok := s.magic(name); ok {
		return v, true
	}
	var overridden []any
	s.eachLayer(func(_ string, layer *value.Map) bool {
		v, ok := s.read(layer, name)
		if !ok {
			return true
		}
		if found {
			overridden = append(overridden, v)
		} else {
			winner, found = v, true
		}
		return s.manager.merges() && asMap(v) != nil
	})
	if len(overridden) > 0 {
		slices.Reverse(overridden)
		base := overridden[0]
		for _, v := range append(overridden[1:], winner) {
			base = merged(base, v)
		}
		winner = base
	}
	return winner, found
}

// These stand, among the layers, for the two that change in place, which are read only under their host's lock.
var setLayer, includedLayer = value.NewMap(), value.NewMap()

func isMutable(layer *value.Map) bool { return layer == setLayer || layer == includedLayer }

// holder returns the map that a mutable layer keeps a variable in. The caller holds the host's lock.
func (h *Host) holder(layer *value.Map, name string) *value.Map {
	if layer == setLayer {
		return h.set
	}
	return h.included.holder(name)
}

func (s *Scope) read(layer *value.Map, name string) (any, bool) {
	if !isMutable(layer) {
		return layer.Get(name)
	}
	s.host.mu.RLock()
	defer s.host.mu.RUnlock()
	return s.host.holder(layer, name).Get(name)
}

func (s *Scope) position(layer *value.Map, name string) diag.Pos {
	if !isMutable(layer) {
		return layer.PosOf(name)
	}
	s.host.mu.RLock()
	defer s.host.mu.RUnlock()
	return s.host.holder(layer, name).PosOf(name)
}

// eachLayer is the order of precedence, from the highest down. It stops when visit returns false.
func (s *Scope) eachLayer(visit func(rank string, layer *value.Map) bool) {
	more := true
	down := func(rank string, layers ...*value.Map) {
		for i := len(layers) - 1; more && i >= 0; i-- {
			if !s.hides(rank) {
				more = visit(rank, layers[i])
			}
		}
	}
	var role, exported playbook.Layers
	var answers, playVars *value.Map
	if !s.hostOnly {
		exported, answers, playVars = s.play.roles.Load().exported, s.play.answers, s.play.Vars
	}
	if s.context.Role != nil {
		role = s.context.Role.Inside
	}
	var set, included []*value.Map
	for _, promise := range s.promised {
		set, included = append(set, promise.Set), append(included, promise.Included)
	}

	down(extraRank, s.manager.Extra)
	down(parameterRank, s.context.Params...)
	down("role parameter", role.Params...)
	if s.host != nil {
		down(setRank, set...)
		down(setRank, setLayer)
		down(includedRank, included...)
		down(includedRank, includedLayer)
	}
	down("task or block vars", s.context.Vars...)
	down("role vars", role.Vars...)
	down("role vars", exported.Vars...)
	down(filesRank, s.files...)
	down(promptRank, answers)
	down(playRank, playVars)
	if more && s.host != nil { // the first look at the facts reads the cache
		down(factRank, s.host.currentFacts().injected)
		down(inventoryRank, s.listed.layers...)
	}
	down(defaultRank, role.Defaults...)
	down(defaultRank, exported.Defaults...)
}

// Names lists every variable in the order of first definition, from the lowest precedence up, as Ansible's varnames does.
func (s *Scope) Names() []string {
	layers := []*value.Map{s.manager.Run, s.setByLoop, s.locals}
	s.eachLayer(func(_ string, layer *value.Map) bool {
		layers = append(layers, layer)
		return true
	})
	var names []string
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	if s.host != nil {
		s.host.mu.RLock()
	}
	for _, layer := range slices.Backward(layers) {
		parts := []*value.Map{layer}
		switch layer {
		case setLayer:
			parts[0] = s.host.set
		case includedLayer:
			parts = s.host.included.layers()
		}
		for _, part := range parts {
			for name := range part.Fields() {
				add(name)
			}
		}
	}
	if s.host != nil {
		s.host.mu.RUnlock()
	}
	for _, name := range magicNames {
		if _, ok := s.magic(name); ok && (name != "hostvars" || !s.hostOnly) {
			add(name)
		}
	}
	return names
}

// FromInventory reports whether a variable's winning value is the inventory's.
func (s *Scope) FromInventory(name string) bool {
	all := s.Definitions(name)
	return len(all) > 0 && all[0].Rank == inventoryRank
}

// OutranksFacts reports whether a variable would keep its value if a module returned a fact of that name.
func (s *Scope) OutranksFacts(name string) bool {
	all := s.Definitions(name)
	return len(all) > 0 && !slices.Contains([]string{factRank, inventoryRank, defaultRank}, all[0].Rank)
}

// The ranks that code tells apart.
const (
	magicRank     = "magic variable"
	extraRank     = "extra vars"
	parameterRank = "include parameter"
	setRank       = "set_fact or register"
	includedRank  = "include_vars"
	filesRank     = "vars_files"
	promptRank    = "vars_prompt"
	playRank      = "play vars"
	factRank      = "fact"
	inventoryRank = "inventory"
	defaultRank   = "role default"
)

// Definition is one place that sets a variable.
type Definition struct {
	// Rank names the level of precedence.
	Rank  string
	Value any
	Pos   diag.Pos
}

// Origin is what gives a variable a value.
type Origin int

const (
	// FromProject is the project's files, and the command line.
	FromProject Origin = iota
	// FromTask is a task that has run, or an include.
	FromTask
	// FromRun is hoist itself, or a host's facts.
	FromRun
)

// Origin says what has made the definition.
func (d Definition) Origin() Origin {
	switch d.Rank {
	case magicRank, factRank:
		return FromRun
	case parameterRank, setRank, includedRank:
		return FromTask
	}
	return FromProject
}

// Definitions lists where a variable is set, the winner first.
func (s *Scope) Definitions(name string) []Definition {
	var all []Definition
	if v, ok := s.magic(name); ok {
		all = append(all, Definition{Rank: magicRank, Value: v})
	}
	seen := map[*value.Map]bool{}
	s.eachLayer(func(rank string, layer *value.Map) bool {
		if v, ok := s.read(layer, name); ok && !seen[layer] {
			seen[layer] = true
			all = append(all, Definition{rank, v, s.position(layer, name)})
		}
		return true
	})
	return all
}
