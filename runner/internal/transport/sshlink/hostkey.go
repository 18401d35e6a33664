package sshlink

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"hoist/runner/internal/diag"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/shell"
	"hoist/runner/internal/transport/sshconf"
)

const verificationFailed = "Host key verification failed. "

// trust is what known_hosts says of one host.
type trust struct {
	// name is the host as known_hosts has it; principal as a certificate does.
	name, principal string
	keys            []*knownKey
	// portless are the keys of the name with no port, which vouch for any port that has none of its own.
	portless []*knownKey
}

func (l *login) trust() *trust {
	files := slices.Concat(l.UserKnownHosts, l.GlobalKnownHosts)
	t := &trust{principal: strings.ToLower(cmp.Or(l.HostKeyAlias, l.HostName))}
	if t.name = t.principal; l.Port != 22 && l.HostKeyAlias == "" {
		t.name, t.portless = fmt.Sprintf("[%s]:%d", t.principal, l.Port), l.knownKeys(files, t.principal)
	}
	t.keys = l.knownKeys(files, t.name)
	return t
}

// prefer puts first the algorithms that can be checked, or a host with several keys would show an unknown one.
func (t *trust) prefer(algorithms []string) []string {
	rank := func(algorithm string) int {
		certificate := strings.Contains(algorithm, "-cert-")
		if strings.HasPrefix(algorithm, "rsa-sha2-") {
			algorithm = ssh.KeyAlgoRSA
		}
		checks := func(k *knownKey) bool {
			return certificate && k.marker == markAuthority || !certificate && k.marker == "" && k.keyType == algorithm
		}
		switch {
		case slices.ContainsFunc(t.keys, checks):
			return 0
		case slices.ContainsFunc(t.portless, checks):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(algorithms, func(a, b string) int { return rank(a) - rank(b) })
	return algorithms
}

func findKey(keys []*knownKey, marker string, key ssh.PublicKey) *knownKey {
	blob := string(key.Marshal())
	for _, k := range keys {
		if k.marker == marker && k.blob == blob {
			return k
		}
	}
	return nil
}

// verdict is what known_hosts makes of a key. With nothing set, the host is unknown.
type verdict struct {
	trusted           bool
	revoked, conflict *knownKey
}

func (t *trust) judge(key ssh.PublicKey) verdict {
	all := slices.Concat(t.keys, t.portless)
	v := verdict{revoked: findKey(all, markRevoked, plainKey(key))}
	if certificate, ok := key.(*ssh.Certificate); ok {
		v.revoked = cmp.Or(v.revoked, findKey(all, markRevoked, certificate.SignatureKey))
		v.trusted = findKey(all, markAuthority, certificate.SignatureKey) != nil &&
			certificate.CertType == ssh.HostCert && new(ssh.CertChecker).CheckCert(t.principal, certificate) == nil
	}
	if v.trusted || findKey(t.keys, "", plainKey(key)) != nil {
		v.trusted = true
	} else if i := slices.IndexFunc(t.keys, func(k *knownKey) bool { return k.marker == "" }); i >= 0 {
		v.conflict = t.keys[i]
	} else {
		v.trusted = findKey(t.portless, "", plainKey(key)) != nil
	}
	return v
}

func plainKey(key ssh.PublicKey) ssh.PublicKey {
	if certificate, ok := key.(*ssh.Certificate); ok {
		return certificate.Key
	}
	return key
}

func describe(key ssh.PublicKey) string {
	return plainKey(key).Type() + " " + ssh.FingerprintSHA256(plainKey(key))
}

func (h *handshake) checkHostKey(t *trust, key ssh.PublicKey) (err error) {
	if h.verified != nil { // keys are exchanged again during a long connection
		if !bytes.Equal(plainKey(key).Marshal(), plainKey(h.verified).Marshal()) {
			return errors.New("the host key changed during the connection")
		}
		return nil
	}
	if h.TrustLocalhost && (h.HostName == "localhost" || net.ParseIP(h.HostName).IsLoopback()) {
		h.verified = key
		return nil
	}
	if v := t.judge(key); v != (verdict{}) {
		err = h.apply(v, t, key)
	} else {
		h.withPerson(func() { err = h.meetNewHost(key) })
	}
	if err == nil {
		h.verified = key
	}
	return err
}

func (h *handshake) apply(v verdict, t *trust, key ssh.PublicKey) error {
	switch {
	case v.revoked != nil:
		return &diag.Error{Msg: fmt.Sprintf("%sThe key of %s (%s) is revoked at %s:%d.",
			verificationFailed, t.name, describe(key), v.revoked.file, v.revoked.line)}
	case v.trusted:
		return nil
	case h.Strictness == sshconf.AcceptAny:
		h.keyChanged = true
		return nil
	}
	return &diag.Error{
		Msg: fmt.Sprintf("%sREMOTE HOST IDENTIFICATION HAS CHANGED: %s shows %s, and %s:%d has another key.",
			verificationFailed, t.name, describe(key), v.conflict.file, v.conflict.line),
		Hint: "Someone may be intercepting the connection. If the host was rebuilt, forget its old key with: " +
			shell.Join([]string{"ssh-keygen", "-f", v.conflict.file, "-R", t.name}),
	}
}

func (h *handshake) meetNewHost(key ssh.PublicKey) error {
	t := h.trust() // another connection may have met it meanwhile
	if v := t.judge(key); v != (verdict{}) {
		return h.apply(v, t, key)
	}
	question := fmt.Sprintf("The host %s is not known. Its key is %s.\nDo you trust it (yes/no)? ", t.name, describe(key))
	if h.Strictness == sshconf.Refuse || h.Strictness == sshconf.Ask && (h.BatchMode || !confirm(h.ctx, question)) {
		return &diag.Error{
			Msg: fmt.Sprintf("%s%s is not in known_hosts. Its key is %s.", verificationFailed, t.name, describe(key)),
			Hint: fmt.Sprintf("Check that fingerprint and add the key (ssh-keyscan -p %d %s >>~/.ssh/known_hosts), "+
				"or trust new hosts with --ssh-common-args='-o StrictHostKeyChecking=accept-new'.", h.Port, h.HostName),
		}
	}
	if len(h.UserKnownHosts) > 0 {
		if err := remember(h.ctx, h.UserKnownHosts[0], t.name, plainKey(key), h.HashKnownHosts); err != nil {
			h.warn("new host keys cannot be recorded: " + err.Error())
		}
	}
	return nil
}

func remember(ctx context.Context, path, name string, key ssh.PublicKey, hashed bool) error {
	if hashed {
		name = knownhosts.HashHostname(name)
	}
	if filepath.Base(filepath.Dir(path)) == ".ssh" {
		_ = os.Mkdir(filepath.Dir(path), 0o700) // opening the file reports any fault
	}
	// A known_hosts task may be about to rename its own copy over the file.
	release, err := fsutil.TakeTurn(&module.Call{Ctx: ctx}, path)
	if err != nil {
		return err
	}
	defer release()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	line, last := name+" "+string(ssh.MarshalAuthorizedKey(key)), []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		if _, err := file.ReadAt(last, info.Size()-1); err == nil && last[0] != '\n' {
			line = "\n" + line
		}
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}
