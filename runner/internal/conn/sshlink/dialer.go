package sshlink

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/filestamp"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/conn/sshconf"
)

const (
	defaultTimeout = 10 * time.Second
	// Only so many handshakes run at once, so that none times out for want of the processor.
	// One that is merely waiting for a dead host gives up its turn.
	maxHandshakes = 128
	turnLength    = 3 * time.Second
	// A host that refused for as long as was worth waiting is not waited for again so soon, as for each item of a loop.
	staysDown = 2 * time.Second
)

// Dialer opens connections, and holds what they share. It is safe for concurrent use.
type Dialer struct {
	// Changed reports whether a login to an address might go differently now than it did at a time. It may be nil.
	Changed func(address string, since time.Time) bool

	resolver   func() *sshconf.Resolver
	warn       func(text string)
	turns      *link.Turns
	keys       filestamp.Cache[*privateKey]
	knownHosts filestamp.Cache[*knownHosts]
	// console is held while a person is asked something, or known_hosts is added to.
	console sync.Mutex
	// passphrases are those that a person gave for the system's ssh, by its question. The console lock guards them.
	passphrases map[string]string
	// spawns is set once a connection has needed a process.
	spawns atomic.Bool

	mu       sync.Mutex
	bastions map[bastionKey]*bastion
	// outdated are the bastions that take no new hosts, and still carry their old ones.
	outdated   map[*bastion]struct{}
	inlineKeys map[string]*privateKey
	gaveUp     map[Target]time.Time
}

// NewDialer returns a dialer that reports warnings to warn.
func NewDialer(warn func(text string)) *Dialer {
	return &Dialer{
		resolver: sync.OnceValue(sshconf.NewResolver), warn: warn, turns: link.NewTurns(maxHandshakes, turnLength),
		bastions: map[bastionKey]*bastion{}, outdated: map[*bastion]struct{}{},
		inlineKeys: map[string]*privateKey{}, gaveUp: map[Target]time.Time{}, passphrases: map[string]string{},
	}
}

// needsSystemError is a failure that the system's ssh may not have.
type needsSystemError struct{ error }

func (e needsSystemError) Unwrap() error { return e.error }

// Dial connects and logs in. A failure is a *link.UnreachableError.
// The link calls makeRoom whenever the host refuses it one more command.
func (d *Dialer) Dial(ctx context.Context, target Target, makeRoom func(context.Context)) (link.Link, error) {
	connected, err := d.dial(ctx, target, makeRoom)
	if err == nil {
		return connected, nil
	}
	hint := diag.HintOf(err)
	if errors.Is(err, syscall.EMFILE) {
		hint = "Raise the hard limit on open files (ulimit -Hn, or LimitNOFILE in systemd), or use fewer forks."
	}
	if hint != "" {
		err = fmt.Errorf("%w\n%s", plainError{err}, hint)
	}
	return nil, link.Unreachablef("Failed to connect to the host via ssh: %w", err)
}

// plainError hides a hint that is already part of the message.
type plainError struct{ error }

func (d *Dialer) dial(ctx context.Context, target Target, makeRoom func(context.Context)) (link.Link, error) {
	args, err := target.args()
	if err != nil {
		return nil, err
	}
	from, err := d.resolve(ctx, target.Host, args)
	if wrapper := target.Program != "ssh" && target.Program != ""; wrapper {
		return d.dialSystem(ctx, target, from, false) // even with an error: the arguments may be the wrapper's own
	} else if err != nil {
		return nil, err
	}
	native, err := d.connect(ctx, &login{Dialer: d, Settings: from.settings, origin: from, target: target})
	if err == nil {
		native.makeRoom = makeRoom
		return native, nil
	}
	if _, worthTrying := errors.AsType[needsSystemError](err); !worthTrying || !hasSystemSSH() {
		return nil, err
	}
	forKey := errors.Is(err, errForeignKey)
	_, denied := errors.AsType[deniedError](err)
	carried, err := d.dialSystem(ctx, target, from, denied)
	if err != nil && forKey { // ssh does not say that it could not open one
		return nil, &diag.Error{
			Msg: err.Error(), Cause: err,
			Hint: "If the key is encrypted, add it to ssh-agent, or check its passphrase (ansible_private_key_passphrase).",
		}
	}
	return carried, err
}

func hasSystemSSH() bool {
	_, err := exec.LookPath("ssh")
	return err == nil
}

// foreignOption names an option for which the system's ssh is to carry the connection, or is "".
func (l *login) foreignOption(ctx context.Context) string {
	switch {
	case l.Foreign != "":
		return l.Foreign
	case l.ForwardedAgent != "" && l.limitsKeys(ctx, l.ForwardedAgent) && hasSystemSSH():
		return "ForwardAgent"
	case l.PrefersSystem && hasSystemSSH():
		return "KexAlgorithms"
	}
	return ""
}

// connect logs in with Go's own client.
func (d *Dialer) connect(ctx context.Context, l *login) (*client, error) {
	if option := l.foreignOption(ctx); option != "" {
		return nil, needsSystemError{fmt.Errorf("the option %s needs OpenSSH's ssh to be installed", option)}
	}
	down := d.isDown(l.target)
	connected, err := retry(ctx, max(l.target.Retries, l.Attempts-1), func() (*client, error) {
		connected, err := l.attempt(ctx)
		if fault, transient := errors.AsType[transientError](err); transient && down && fault.retryFor == retryRefused {
			err = transientError{error: fault.error}
		}
		return connected, err
	})
	d.noteOutcome(l.target, err)
	return connected, err
}

func (d *Dialer) isDown(target Target) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return time.Since(d.gaveUp[target]) < staysDown
}

func (d *Dialer) noteOutcome(target Target, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.gaveUp, target)
	if err != nil {
		d.gaveUp[target] = time.Now()
	}
}

// Spawns reports whether any connection has needed a process, which takes more open files than a socket does.
func (d *Dialer) Spawns() bool { return d.spawns.Load() }
