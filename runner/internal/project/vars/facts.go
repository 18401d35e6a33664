package vars

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// GatheredMark is the fact that says that a play has gathered the others.
const GatheredMark = "_ansible_facts_gathered"

// facts are a host's facts in their three forms. They are replaced, never changed.
type facts struct {
	// raw is as the modules returned them; short is ansible_facts; injected holds those that are variables too.
	raw, short, injected *value.Map
}

func (m *Manager) newFacts(raw *value.Map) *facts {
	f := &facts{raw: raw, short: value.NewMap(), injected: value.NewMap()}
	for name, v := range raw.Fields() {
		short := strings.TrimPrefix(name, "ansible_")
		if name == "ansible_local" {
			short = name
		}
		f.short.Set(short, v)
		if (m.Config.InjectFactsAsVars || name == "ansible_local") && !m.restricted(name) {
			f.injected.Set(name, value.Unsafe{Value: v})
		}
	}
	return f
}

var connectionNames = []string{
	"ansible_connection", "ansible_host", "ansible_user", "ansible_port", "ansible_password", "ansible_private_key_file",
	"ansible_private_key", "ansible_private_key_passphrase", "ansible_pipelining", "ansible_timeout", "ansible_become",
	"ansible_shell_type", "ansible_shell_executable", "ansible_module_compression", "ansible_network_os", "ansible_facts",
	"ansible_rsync_path", "ansible_playbook_python", "ansible_host_key_checking", "ansible_remote_tmp", "ansible_async_dir",
	"ansible_sudo", "ansible_su", "add_host", "add_group",
}

// pluginFamilies are the NAME in the ansible_NAME_* variables of Ansible's own connection and become plugins.
var pluginFamilies = []string{"ssh", "become", "sudo", "su", "paramiko", "local", "winrm", "psrp", "sftp", "scp"}

// restricted reports whether a fact would steer the connection, which no host may do.
func (m *Manager) restricted(name string) bool {
	rest, _ := strings.CutPrefix(name, "ansible_")
	family, _, hasFamily := strings.Cut(rest, "_")
	switch {
	case strings.HasPrefix(name, "_ansible_") || slices.Contains(connectionNames, name):
		return true
	case rest == name || strings.HasPrefix(name, "ansible_ssh_host_key_") && strings.Contains(name, "_public"):
		return false
	}
	isPlugin := slices.Contains(pluginFamilies, family) || slices.Contains(m.Connections, family)
	return strings.HasSuffix(name, "_interpreter") || hasFamily && isPlugin
}

func (h *Host) currentFacts() *facts {
	h.mu.RLock()
	known := h.facts
	h.mu.RUnlock()
	if known != nil {
		return known
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.facts == nil {
		h.facts = noFacts
		if cache := h.manager.Cache; cache != nil {
			raw, err := cache.Load(h.Name)
			h.manager.cacheFault(err)
			h.facts = h.manager.newFacts(raw)
		}
	}
	return h.facts
}

var noFacts = &facts{short: value.NewMap()}

// AddFacts stores facts, in the cache too.
func (h *Host) AddFacts(more *value.Map) {
	for name := range more.Fields() {
		if h.manager.restricted(name) && !strings.HasPrefix(name, "_") && h.manager.Config.InjectFactsAsVars {
			h.manager.Events.Emit(&event.Warning{Text: "Removed restricted key from module data: " + name})
		}
	}
	raw := h.currentFacts().raw.Clone()
	raw.Update(more)
	h.replaceFacts(h.manager.newFacts(raw))
	if cache := h.manager.Cache; cache != nil {
		h.manager.cacheFault(cache.Save(h.Name, raw))
	}
}

// ClearFacts forgets the host's facts, in the cache too.
func (h *Host) ClearFacts() {
	h.replaceFacts(noFacts)
	if cache := h.manager.Cache; cache != nil {
		h.manager.cacheFault(cache.Clear(h.Name))
	}
}

// Fact returns one of the host's facts by its name in ansible_facts, or nil.
func (h *Host) Fact(name string) any { return h.currentFacts().short.At(name) }

// Gathered reports whether a play has gathered the host's facts, in this run or a cached one.
func (h *Host) Gathered() bool {
	raw := h.currentFacts().raw
	return value.Truthy(raw.At(GatheredMark)) || value.Truthy(raw.At("module_setup"))
}

// FactVariables returns the variables that the host would have if more were added to its facts.
func (h *Host) FactVariables(more *value.Map) *value.Map {
	f := h.manager.newFacts(more)
	short := h.currentFacts().short.Clone()
	short.Update(f.short)
	f.injected.Set("ansible_facts", value.Unsafe{Value: short})
	return f.injected
}

func (h *Host) replaceFacts(f *facts) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.facts = f
}

func (m *Manager) cacheFault(err error) {
	if err != nil {
		m.Events.Emit(&event.Warning{Text: "The fact cache failed: " + err.Error()})
	}
}
