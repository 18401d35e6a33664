package sshlink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/conn/sshconf"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

const verificationFailed = "Host key verification failed. "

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
	if err := h.checkSize(key); err != nil {
		return &diag.Error{Msg: fmt.Sprintf("%sThe key of %s (%s) is too short: %v.", verificationFailed, t.name, describe(key), err)}
	}
	// Behind a proxy there is no peer, and "localhost" is another machine.
	if h.TrustLocalhost && h.origin.peer.IsLoopback() && h.HostKeyAlias == "" {
		h.verified = key
		return nil
	}
	v := t.judge(key)
	if !v.trusted && v.revoked == nil && errors.Is(v.flaw, errLoosePrincipal) && hasSystemSSH() {
		return needsSystemError{v.flaw}
	}
	if !v.unknown() {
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
	v := t.judge(key)
	if !v.unknown() {
		return h.apply(v, t, key)
	}
	question := fmt.Sprintf("The host %s is not known. Its key is %s.\nDo you trust it (yes/no)? ", t.name, describe(key))
	if h.Strictness == sshconf.Refuse || h.Strictness == sshconf.Ask && (h.BatchMode || !confirm(h.ctx, question)) {
		message := fmt.Sprintf("%s%s is not in known_hosts. Its key is %s.", verificationFailed, t.name, describe(key))
		if v.flaw != nil {
			message += fmt.Sprintf(" Its certificate does not count: %v.", v.flaw)
		}
		return &diag.Error{
			Msg: message,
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
	release, err := fsutil.TakeTurn(host.NewCall(ctx, host.Real()), path)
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
