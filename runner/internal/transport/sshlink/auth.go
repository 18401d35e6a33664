package sshlink

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// ssh-agent may wait for a person to touch a token, but not for ever.
const agentPatience = 2 * time.Minute

func (h *handshake) authMethods() (methods []ssh.AuthMethod) {
	for _, name := range h.Methods {
		switch {
		case name == "publickey":
			methods = append(methods, ssh.PublicKeysCallback(h.signers))
		case h.target.Password == "":
		case name == "password":
			methods = append(methods, ssh.PasswordCallback(h.password))
		default:
			methods = append(methods, ssh.KeyboardInteractive(h.challenge()))
		}
	}
	return methods
}

func (h *handshake) password() (string, error) {
	if h.keyChanged {
		return "", errors.New("the password was not sent, because the host's key has changed: remove the old one with ssh-keygen -R")
	}
	h.passwordSent = true
	return h.target.Password, nil
}

// challenge gives the password to the first hidden prompt, and to no other.
func (h *handshake) challenge() ssh.KeyboardInteractiveChallenge {
	answered := false
	return func(_, _ string, questions []string, echoed []bool) ([]string, error) {
		if len(questions) == 0 {
			return nil, nil
		}
		if answered || len(questions) > 1 || echoed[0] {
			return nil, fmt.Errorf("the host asks for more than a password: %q", questions)
		}
		answered = true
		password, err := h.password()
		return []string{password}, err
	}
}

// signers lists the keys to offer. A host allows only a few tries, and each costs a round trip, so keys
// that were named come first. Those that need a passphrase come last.
func (h *handshake) signers() ([]ssh.Signer, error) {
	held := h.agentKeys()
	var ready, locked []ssh.Signer
	var unseen []*privateKey
	for _, key := range h.identities() {
		inAgent := slices.DeleteFunc(slices.Clone(held), func(s ssh.Signer) bool { return !sameKey(s.PublicKey(), key.public) })
		held = slices.DeleteFunc(held, func(s ssh.Signer) bool { return sameKey(s.PublicKey(), key.public) })
		switch {
		case len(inAgent) > 0:
			ready = slices.Concat(ready, h.certified(key, inAgent[0]), inAgent)
		case key.signer != nil:
			ready = append(append(ready, h.certified(key, key.signer)...), key.signer)
		case key.err != nil || key.foreign():
			h.leaveOut(key)
		case key.public != nil:
			locked = append(append(locked, h.certified(key, lockedKey{key, h})...), lockedKey{key, h})
		default:
			unseen = append(unseen, key)
		}
	}
	switch {
	case h.IdentitiesOnly:
	case h.DefaultIdentities:
		ready = append(h.allCertified(held), ready...)
	default:
		ready = append(ready, h.allCertified(held)...)
	}
	all := slices.Concat(ready, locked)
	return append(all, h.openUnseen(unseen, len(all) == 0)...), nil
}

func (h *handshake) identities() (keys []*privateKey) {
	if h.target.Key != "" {
		keys = append(keys, h.inlineKey(h.target.Key))
		if h.DefaultIdentities {
			return keys
		}
	}
	for _, path := range h.IdentityFiles {
		keys = append(keys, h.keyFile(path))
	}
	return keys
}

func (h *handshake) leaveOut(key *privateKey) {
	h.foreignKey = h.foreignKey || key.foreign()
	if key.err != nil && (!h.DefaultIdentities || !errors.Is(key.err, fs.ErrNotExist)) {
		h.notes = append(h.notes, fmt.Sprintf("the key %s cannot be used: %v", key.name, key.err))
	}
}

// openUnseen opens keys that cannot be offered while they are encrypted, if that troubles nobody without need.
func (h *handshake) openUnseen(keys []*privateKey, needed bool) (signers []ssh.Signer) {
	for _, key := range keys {
		if !needed && h.DefaultIdentities && h.target.Passphrase == "" {
			continue
		}
		if signer, err := h.unlock(key); err != nil {
			h.notes = append(h.notes, err.Error())
		} else {
			signers = append(append(signers, h.certified(key, signer)...), signer)
		}
	}
	return signers
}

func sameKey(a, b ssh.PublicKey) bool {
	if a == nil || b == nil {
		return false
	}
	// ssh-agent's keys are opaque until they are parsed.
	if parsed, err := ssh.ParsePublicKey(a.Marshal()); err == nil {
		a = parsed
	}
	return bytes.Equal(plainKey(a).Marshal(), plainKey(b).Marshal())
}

// certified returns the signer under each certificate that there is for it. The key may be nil.
func (h *handshake) certified(key *privateKey, signer ssh.Signer) (signers []ssh.Signer) {
	paths := h.CertificateFiles
	if key != nil && len(paths) == 0 {
		paths = []string{key.name + "-cert.pub"}
	}
	for _, path := range paths {
		if certificate, ok := publicKeyFile(path).(*ssh.Certificate); ok {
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

func (h *handshake) agentKeys() []ssh.Signer {
	if h.Agent == "" || h.agent != nil {
		return nil
	}
	var signers []ssh.Signer
	conn, err := (&net.Dialer{Timeout: h.timeout()}).DialContext(h.ctx, "unix", h.Agent)
	if err == nil {
		h.agent = conn
		_ = conn.SetDeadline(time.Now().Add(h.timeout()))
		signers, err = agent.NewClient(conn).Signers()
		_ = conn.SetDeadline(time.Now().Add(agentPatience))
	}
	if err != nil {
		h.notes = append(h.notes, "ssh-agent cannot be used: "+err.Error())
	}
	return signers
}
