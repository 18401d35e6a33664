package sshlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/conn/sshconf"
)

// A host that has sent its banner has this many times the timeout to finish logging in.
const loginFactor = 3

// login is how to reach one host, or one bastion.
type login struct {
	*Dialer
	*sshconf.Settings
	target Target
	origin origin
	// waiting lists the bastions whose connections depend on this one.
	waiting []bastionKey
}

func (l *login) address() string        { return net.JoinHostPort(l.HostName, strconv.Itoa(l.Port)) }
func (l *login) timeout() time.Duration { return cmp.Or(l.Timeout, l.target.Timeout, defaultTimeout) }

// handshake is one attempt to log in.
type handshake struct {
	*login
	ctx      context.Context //nolint:containedctx // the library's callbacks take none
	socket   *socket
	deadline *time.Timer
	timedOut atomic.Bool

	// The library calls back on two goroutines, but on one at a time.
	verified     ssh.PublicKey
	keyChanged   bool
	offered      []string // the host's ways to log in
	passwordSent bool
	foreignKey   bool     // there is a key that only the system's ssh can use
	notes        []string // why keys were left out
	agent        io.Closer
	held         []ssh.Signer // ssh-agent's keys
}

func (l *login) attemptBy(ctx context.Context, dial dialFunc) (*client, error) {
	turn, err := l.turns.Take(ctx)
	if err != nil {
		return nil, err
	}
	defer turn.End()
	conn, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	// If slow handshakes gave way to new ones, they would pile up on a shared server until they timed out.
	turn.Keep()
	h := &handshake{login: l, ctx: ctx, socket: newSocket(conn)}
	return h.run()
}

func (h *handshake) run() (*client, error) {
	hangUp := func() { _ = h.socket.Close() }
	defer context.AfterFunc(h.ctx, hangUp)()
	expire := func() {
		h.timedOut.Store(true)
		hangUp()
	}
	banner := time.AfterFunc(h.timeout(), func() {
		if !h.socket.heard.Load() {
			expire()
		}
	})
	defer banner.Stop()
	h.deadline = time.AfterFunc(loginFactor*h.timeout(), expire)
	defer h.deadline.Stop()

	conn, channels, requests, err := ssh.NewClientConn(h.socket, h.address(), h.config())
	if h.agent != nil {
		_ = h.agent.Close()
	}
	if err != nil {
		return nil, h.explain(fromLibrary(err))
	}
	forwarded := h.ForwardedAgent
	if h.keyChanged {
		forwarded = ""
	}
	connected := newClient(ssh.NewClient(conn, channels, requests), h.socket, h.Env, forwarded)
	connected.origin = h.origin
	return connected, nil
}

func (h *handshake) config() *ssh.ClientConfig {
	trust := h.trust()
	return &ssh.ClientConfig{
		Config: ssh.Config{
			KeyExchanges: keyExchanges.choose(h.KeyExchanges), Ciphers: ciphers.choose(h.Ciphers), MACs: macs.choose(h.MACs),
			RekeyThreshold: h.RekeyBytes,
		},
		User: h.User, Auth: h.authMethods(),
		HostKeyAlgorithms: trust.prefer(hostKeyAlgorithms.choose(h.HostKeyAlgorithms)),
		HostKeyCallback:   func(_ string, _ net.Addr, key ssh.PublicKey) error { return h.checkHostKey(trust, key) },
		AuthCallback: func(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
			h.offered = state.AllowedMethods
			return nil, nil
		},
	}
}

// withPerson stops the clock while a person is asked something, one question at a time.
func (h *handshake) withPerson(ask func()) {
	h.deadline.Stop()
	defer h.deadline.Reset(loginFactor * h.timeout())
	h.console.Lock()
	defer h.console.Unlock()
	ask()
}

func (h *handshake) explain(err error) error {
	refusal, refused := errors.AsType[*diag.Error](err)
	_, noAlgorithm := errors.AsType[*ssh.AlgorithmNegotiationError](err)
	foreign, isForeign := errors.AsType[needsSystemError](err)
	place := fmt.Sprintf("%s port %d", h.HostName, h.Port)
	switch {
	case h.ctx.Err() != nil:
		return h.ctx.Err()
	case isForeign:
		return foreign
	case refused:
		return refusal
	case h.timedOut.Load() && !h.socket.heard.Load():
		return transientError{error: fmt.Errorf("the connection to %s timed out during banner exchange", place)}
	case h.timedOut.Load():
		return transientError{error: fmt.Errorf("the connection to %s timed out while logging in", place)}
	case noAlgorithm:
		return needsSystemError{fmt.Errorf("unable to negotiate with %s: %w", place, err)}
	case isHangUp(err) && !h.passwordSent:
		return h.hungUp(place)
	case h.offered != nil:
		return h.denied(err)
	}
	return fmt.Errorf("%s: %w", place, err)
}

func isHangUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

func (h *handshake) hungUp(place string) error {
	if proxy, ok := h.socket.Conn.(*proxyConn); ok {
		return proxy.explain(h.ctx, place)
	}
	if h.offered != nil {
		return transientError{fmt.Errorf("the connection was closed by %s while logging in", place), retryRefused}
	}
	return transientError{&diag.Error{
		Msg:  "the connection was closed by " + place + " before logging in",
		Hint: "If its sshd is busy, raise MaxStartups there or use fewer forks.",
	}, retryBusy}
}

func (h *handshake) denied(cause error) error {
	message := fmt.Sprintf("%s@%s: Permission denied (%s).", h.User, h.HostName, strings.Join(h.offered, ","))
	hint := "Check ansible_user, and give a key with --private-key or ssh-agent, or a password with -k."
	if h.passwordSent {
		message, hint = "Invalid/incorrect password: "+message, ""
	}
	if errors.Is(cause, errTooManyKeys) {
		hint = "The host hung up before every key was tried. Name the right one with --private-key, " +
			"or try none with --ssh-common-args='-o PubkeyAuthentication=no'."
	}
	if !errors.Is(cause, errNoMethodLeft) {
		h.notes = append(h.notes, strings.TrimPrefix(cause.Error(), "ssh: handshake failed: "))
	}
	err := &diag.Error{Msg: strings.Join(append([]string{message}, h.notes...), "\n"), Hint: hint}
	if h.foreignKey {
		err.Cause = errForeignKey
	}
	// OpenSSH knows which old hosts can check more signatures than they say.
	oldHost := errors.Is(cause, errNoKeyAlgorithm)
	if !h.passwordSent && (oldHost || h.systemHasOtherWays()) {
		return needsSystemError{deniedError{err}}
	}
	return err
}

// deniedError is a refused login, after which a master that is already logged in is worth a try.
type deniedError struct{ error }

func (e deniedError) Unwrap() error { return e.error }

// systemHasOtherWays reports whether the system's ssh has a way to log in that this client lacks.
func (h *handshake) systemHasOtherWays() bool {
	foreignMethod := slices.ContainsFunc(h.ForeignMethods, func(method string) bool { return slices.Contains(h.offered, method) })
	return foreignMethod || h.foreignKey || h.Multiplexed || len(h.held) > 0 && h.limitsKeys(h.ctx, h.Agent)
}
