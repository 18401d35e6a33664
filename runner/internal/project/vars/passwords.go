package vars

import "hoist/runner/internal/base/secret"

// ResolvePasswords tells secrets what the scope's password variables render to, unless that takes a lookup that acts.
func (s *Scope) ResolvePasswords(secrets *secret.Set) {
	templar := s.Templar()
	for _, name := range secrets.UnresolvedPasswords() {
		written, defined := s.Defined(name)
		if !defined || !templar.Trace(written).Harmless() {
			continue
		}
		if password, err := templar.Resolve(written); err == nil {
			secrets.AddPasswordValue(password)
		}
	}
}
