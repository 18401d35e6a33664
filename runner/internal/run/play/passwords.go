package play

import (
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
)

// HidePasswords masks the passwords of all of the play's hosts before the first of them runs a task.
// A fault is left for the task that meets it.
func (s *Setup) HidePasswords(secrets *secret.Set, out []string) {
	secrets.NotePasswords(s.answers)
	seen := map[*value.Map]bool{}
	for _, name := range s.Hosts {
		host := s.manager.Inventory.Host(name)
		if host == nil {
			continue
		}
		layers, _ := s.manager.Inventory.Layers(host, []string{s.Play.Dir})
		for _, layer := range layers {
			if !seen[layer] {
				seen[layer] = true
				secrets.NotePasswords(layer)
			}
		}
	}
	if secrets.UnresolvedPasswords() == nil {
		return
	}
	playVars := s.Vars(s.Hosts, out)
	for _, name := range s.Hosts {
		if scope, err := playVars.Scope(s.manager.Host(name), s.Play.Context); err == nil {
			scope.ResolvePasswords(secrets)
		}
	}
}
