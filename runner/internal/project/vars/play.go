package vars

import (
	"slices"
	"sync"
	"sync/atomic"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// Play holds the variables of one batch of a play. One goroutine changes it, and any may read.
type Play struct {
	*playbook.Play
	// Racing is set in a preview whose hosts each go at their own pace.
	Racing bool

	manager *Manager
	folders []string
	name    string
	// answers are those to vars_prompt.
	answers *value.Map
	roles   atomic.Pointer[playRoles]

	mu         sync.Mutex
	all, batch []string
	removed    map[string]bool
	hostLists  map[string]*value.List
	promises   []*Promise
}

type playRoles struct {
	all      []*playbook.Role
	exported playbook.Layers
}

// Play returns the variables of a play that has no hosts yet. answers may be nil.
func (m *Manager) Play(play *playbook.Play, answers *value.Map) *Play {
	p := &Play{Play: play, manager: m, folders: []string{play.Dir}, answers: answers, name: value.Str(play.Name)}
	p.roles.Store(&playRoles{})
	p.AddRoles(play.Roles)
	return p
}

// Renderer renders values as a play that is being loaded can: with no host.
func (m *Manager) Renderer(play *playbook.Play) playbook.Renderer {
	return func(c *playbook.Context, v any) (any, error) { return m.Play(play, nil).Render(c, v) }
}

// Render renders a value with the variables of a place in the play, and of no host.
func (p *Play) Render(c *playbook.Context, v any) (rendered any, err error) {
	scope, err := p.Scope(nil, c)
	if err != nil {
		return nil, err
	}
	templar := scope.Templar()
	templar.ForPlay(p.Pos, func() { rendered, err = templar.Resolve(v) })
	return rendered, err
}

// AddRoles records roles that the play has taken up.
func (p *Play) AddRoles(roles []*playbook.Role) {
	next := *p.roles.Load()
	for _, role := range roles {
		p.manager.Templates.NoteRole(role.Path)
		next.all = append(next.all, role)
		if role.Public {
			next.exported.Defaults = withOnTop(next.exported.Defaults, role.Exported.Defaults)
			next.exported.Vars = withOnTop(next.exported.Vars, role.Exported.Vars)
		}
	}
	p.roles.Store(&next)
}

// BorrowRoles is AddRoles until giveBack is called.
func (p *Play) BorrowRoles(roles []*playbook.Role) (giveBack func()) {
	before := p.roles.Load()
	p.AddRoles(roles)
	return func() { p.roles.Store(before) }
}

// withOnTop returns layers with more on top. A layer that is there already moves up.
func withOnTop(layers, more []*value.Map) []*value.Map {
	kept := slices.DeleteFunc(slices.Clone(layers), func(layer *value.Map) bool { return slices.Contains(more, layer) })
	return append(kept, more...)
}

// Begin names the play, all of its hosts, and those of this batch.
func (p *Play) Begin(name string, all, batch []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.name, p.all, p.batch, p.hostLists = name, all, batch, nil
}

// SetRemoved says whether a host has left the play by failing, being lost or ending.
func (p *Play) SetRemoved(host string, removed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.removed == nil {
		p.removed = map[string]bool{}
	}
	p.removed[host], p.hostLists = removed, nil
}

// Remaining lists the hosts that have not left the play, in every batch.
func (p *Play) Remaining() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.all), func(host string) bool { return p.removed[host] })
}

// hostList returns one of the magic lists of hosts.
func (p *Play) hostList(name string) *value.List {
	p.mu.Lock()
	defer p.mu.Unlock()
	if list, ok := p.hostLists[name]; ok {
		return list
	}
	hosts := p.all
	if name == "ansible_play_batch" || name == "play_hosts" || name == "ansible_current_hosts" {
		hosts = p.batch
	}
	list := value.NewList()
	for _, host := range hosts {
		if name == "ansible_play_hosts_all" || p.removed[host] == (name == "ansible_failed_hosts") {
			list.Items = append(list.Items, host)
		}
	}
	if p.hostLists == nil {
		p.hostLists = map[string]*value.List{}
	}
	p.hostLists[name] = list
	return list
}

func (p *Play) roleNames(own, dependencies bool) *value.List {
	var names []string
	for _, role := range p.roles.Load().all {
		if own && (!dependencies || !slices.Contains(names, role.FullName())) {
			names = append(names, role.FullName())
		}
		for _, dependency := range role.AllDependencies() {
			if dependencies && !slices.Contains(names, dependency.FullName()) {
				names = append(names, dependency.FullName())
			}
		}
	}
	return value.Strings(names)
}
