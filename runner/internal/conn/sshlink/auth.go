package sshlink

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"golang.org/x/crypto/ssh"
)

// signers lists the keys to offer. A host allows only a few tries, and each costs a round trip, so keys
// that were named come first. Those that need a passphrase come last.
func (h *handshake) signers() ([]ssh.Signer, error) {
	identities := h.identities()
	held := slices.Clone(h.agentKeys())
	if h.IdentitiesOnly {
		held = h.namedAmong(held, identities)
	}
	var ready, locked []ssh.Signer
	var unseen []*privateKey
	for _, key := range identities {
		inAgent := slices.DeleteFunc(slices.Clone(held), func(s ssh.Signer) bool { return !sameKey(s.PublicKey(), key.public) })
		held = slices.DeleteFunc(held, func(s ssh.Signer) bool { return sameKey(s.PublicKey(), key.public) })
		if i := slices.IndexFunc(inAgent, func(s ssh.Signer) bool { return identical(s.PublicKey(), key.public) }); i >= 0 {
			ready = slices.Concat(ready, h.certified(key, inAgent[i]), inAgent)
			continue
		}
		ready = append(ready, inAgent...)
		switch {
		case key.err != nil:
			h.leaveOut(key)
		case key.signer != nil:
			ready = append(append(ready, h.certified(key, key.signer)...), key.signer)
		case key.public != nil:
			locked = append(append(locked, h.certified(key, lockedKey{key, h})...), lockedKey{key, h})
		default:
			unseen = append(unseen, key)
		}
	}
	if h.DefaultIdentities {
		ready = append(h.allCertified(held), ready...)
	} else {
		ready = append(ready, h.allCertified(held)...)
	}
	all := h.allowed(slices.Concat(ready, locked))
	return append(all, h.allowed(h.openUnseen(unseen, len(all) == 0))...), nil
}

// namedAmong keeps those of ssh-agent's keys and certificates that the configuration names.
func (h *handshake) namedAmong(held []ssh.Signer, identities []*privateKey) []ssh.Signer {
	named := h.certificatesOf(nil)
	for _, key := range identities {
		named = append(append(named, key.public), h.certificatesOf(key)...)
	}
	return slices.DeleteFunc(held, func(s ssh.Signer) bool {
		return !slices.ContainsFunc(named, func(key ssh.PublicKey) bool { return identical(key, s.PublicKey()) })
	})
}

func (h *handshake) allowed(signers []ssh.Signer) (kept []ssh.Signer) {
	for _, signer := range signers {
		if restricted, err := h.restrict(signer); err != nil {
			h.note(fmt.Sprintf("the key %s was not offered: %v", describe(signer.PublicKey()), err))
		} else {
			kept = append(kept, restricted)
		}
	}
	return kept
}

func (h *handshake) note(text string) {
	if !slices.Contains(h.notes, text) {
		h.notes = append(h.notes, text)
	}
}

func (h *handshake) identities() (keys []*privateKey) {
	if h.target.Key != "" {
		keys = append(keys, h.inlineKey(h.target.Key))
		if h.DefaultIdentities {
			return keys
		}
	}
	for _, path := range h.IdentityFiles {
		key := h.keyFile(path)
		if h.DefaultIdentities || !key.isCertificate() {
			keys = append(keys, key)
		}
	}
	return keys
}

func (h *handshake) leaveOut(key *privateKey) {
	h.foreignKey = h.foreignKey || errors.Is(key.err, errForeignKey)
	if !h.DefaultIdentities || !errors.Is(key.err, fs.ErrNotExist) {
		h.note(fmt.Sprintf("the key %s cannot be used: %v", key.name, key.err))
	}
}

// openUnseen opens keys that cannot be offered while they are encrypted, if that troubles nobody without need.
func (h *handshake) openUnseen(keys []*privateKey, needed bool) (signers []ssh.Signer) {
	for _, key := range keys {
		if !needed && h.DefaultIdentities && h.target.Passphrase == "" {
			continue
		}
		if signer, err := h.unlock(key); err != nil {
			h.note(err.Error())
		} else {
			signers = append(append(signers, h.certified(key, signer)...), signer)
		}
	}
	return signers
}

func identical(a, b ssh.PublicKey) bool {
	return a != nil && b != nil && bytes.Equal(a.Marshal(), b.Marshal())
}

// sameKey looks past certificates.
func sameKey(a, b ssh.PublicKey) bool { return identical(plainKey(a), plainKey(b)) }

// certificatesOf returns the certificates that may be a key's, and nil for a file that is not there. The key may be nil.
// ssh also takes one as an IdentityFile, as in `-i signed-cert.pub -i key`.
func (h *handshake) certificatesOf(key *privateKey) (certificates []ssh.PublicKey) {
	paths := h.CertificateFiles
	if key != nil && len(paths) == 0 {
		paths = []string{key.name + "-cert", key.name + "-cert.pub"}
	}
	for _, path := range paths {
		certificates = append(certificates, publicKeyFile(path))
	}
	if h.DefaultIdentities {
		return certificates
	}
	for _, path := range h.IdentityFiles {
		named := h.keyFile(path)
		if named.isCertificate() && !slices.Contains(paths, path) {
			certificates = append(certificates, named.public)
		}
	}
	return certificates
}

// certified returns the signer under each certificate that there is for it. The key may be nil.
func (h *handshake) certified(key *privateKey, signer ssh.Signer) (signers []ssh.Signer) {
	for _, public := range h.certificatesOf(key) {
		if certificate, ok := public.(*ssh.Certificate); ok {
			if certified, err := ssh.NewCertSigner(certificate, signer); err == nil {
				signers = append(signers, certified)
			}
		}
	}
	return signers
}

func (h *handshake) allCertified(held []ssh.Signer) (signers []ssh.Signer) {
	for _, signer := range held {
		signers = append(append(signers, h.certified(nil, signer)...), signer)
	}
	return signers
}
