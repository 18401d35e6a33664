package packages

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/wire"
)

// keyNote names the note in which a preview keeps the changes to one set of keys.
type keyNote string

const rpmKeyNote keyNote = "rpm:keys"

type keyChanges struct {
	Added []notedKey
	// Removed has ids and fingerprints.
	Removed []string
}

type notedKey struct {
	ID, Fingerprint  string
	Primary, Expired bool
}

func (n keyNote) recall(h *machine.Host) (changes keyChanges, err error) {
	if h.Previewing() {
		err = h.Forecast.Recall(string(n), &changes)
	}
	return changes, err
}

func (c keyChanges) added() (keys []pgpKey) {
	for _, key := range c.Added {
		keys = append(keys, pgpKey{id: key.ID, fingerprint: key.Fingerprint, primary: key.Primary, expired: key.Expired})
	}
	return keys
}

func (c keyChanges) withoutRemoved(keys []pgpKey) []pgpKey {
	return slices.DeleteFunc(keys, func(key pgpKey) bool { return slices.ContainsFunc(c.Removed, key.is) })
}

func (n keyNote) foreseeImport(h *machine.Host, keys []pgpKey) error {
	changes, err := n.recall(h)
	if err != nil {
		return err
	}
	h.Assume("imports a signing key")
	for _, key := range keys {
		changes.Added = append(changes.Added, notedKey{key.id, key.fingerprint, key.primary, key.expired})
		name := cmp.Or(key.fingerprint, key.id)
		if key.primary {
			h.Foresee(wire.Change{Change: event.Change{Action: event.Add, Kind: "key", Name: name}, After: name})
		}
	}
	return h.Forecast.Remember(string(n), changes)
}

func (n keyNote) foreseeRemoval(h *machine.Host, id string) error {
	changes, err := n.recall(h)
	if err != nil || h.Check {
		return err
	}
	h.Assume("removes a signing key")
	h.Foresee(wire.Change{Change: event.Change{Action: event.Remove, Kind: "key", Name: id}, Before: id})
	changes.Removed = append(changes.Removed, id)
	changes.Added = slices.DeleteFunc(changes.Added, func(key notedKey) bool { return pgpKey{id: key.ID, fingerprint: key.Fingerprint}.is(id) })
	return h.Forecast.Remember(string(n), changes)
}

func (p *aptKeyParams) note() keyNote { return keyNote("apt:keys:" + p.Keyring) }

// readKeyrings lists what apt-key would, which cannot do so without temporary files.
func (p *aptKeyParams) readKeyrings(h *machine.Host) (keys []pgpKey, err error) {
	h.Varies("before", "after")
	changes, err := p.note().recall(h)
	if err != nil {
		return nil, err
	}
	paths, err := p.keyrings(h)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		data, err := h.Read(path)
		if err == nil && data == "" {
			continue
		}
		var held []pgpKey
		if err == nil {
			held, err = inspectKeys(h, data)
		}
		// apt-key passes over a file in its folder whose form does not fit its name.
		if err != nil || p.Keyring == "" && isArmored(data) != (filepath.Ext(path) == ".asc") {
			return nil, errors.Join(h.Unforeseeable("needs the keyring "+path+", which only apt-key can read"), err)
		}
		keys = append(keys, held...)
	}
	return append(changes.withoutRemoved(keys), changes.added()...), nil
}

func (p *aptKeyParams) keyrings(h *machine.Host) ([]string, error) {
	if p.Keyring != "" {
		return []string{p.Keyring}, nil
	}
	main, err := askAptPath(h, "Dir::Etc::Trusted/f")
	if err != nil {
		return nil, err
	}
	parts, err := askAptPath(h, "Dir::Etc::TrustedParts/d")
	return slices.Concat([]string{main}, h.Glob(parts+"/*.gpg"), h.Glob(parts+"/*.asc")), err
}

// foresee is change in a preview.
func (p *aptKeyParams) foresee(h *machine.Host, id string) error {
	switch {
	case h.Process.Geteuid() != 0:
		return h.Unforeseeable("runs apt-key, and not as root")
	case p.State == "absent":
		return p.note().foreseeRemoval(h, id)
	case p.Keyserver != "":
		return p.note().foreseeImport(h, []pgpKey{{id: id[max(0, len(id)-16):], primary: true}})
	}
	if err := p.load(h); err != nil {
		return err
	}
	keys, err := inspectKeys(h, p.Data)
	if err != nil {
		return err
	}
	return p.note().foreseeImport(h, keys)
}
