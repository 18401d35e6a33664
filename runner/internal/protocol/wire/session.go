package wire

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Session tells an agent how it was started, and so which files shaped it.
type Session struct {
	// LoginUser is "" where only the system's ssh knows it.
	LoginUser     string
	SSH, Sudo, Su bool
	// Profile says that a login shell ran, as under `sudo -i` and `su -`.
	Profile bool
	// SudoLimit says that sudo was given a timeout among its flags.
	SudoLimit bool
}

func (s *Session) traits() map[string]*bool {
	return map[string]*bool{"ssh": &s.SSH, "sudo": &s.Sudo, "su": &s.Su, "profile": &s.Profile, "limit": &s.SudoLimit}
}

// String gives the session as one argument that passes through any shell.
func (s *Session) String() string {
	var names []string
	for name, set := range s.traits() {
		if *set {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return url.QueryEscape(s.LoginUser) + ":" + strings.Join(names, ",")
}

// ParseSession is the reverse of String.
func ParseSession(text string) (s Session) {
	user, names, _ := strings.Cut(text, ":")
	s.LoginUser, _ = url.QueryUnescape(user)
	for name, set := range s.traits() {
		*set = slices.Contains(strings.Split(names, ","), name)
	}
	return s
}

// Outset is what an agent found as it started. It follows Ready on the agent's first line.
type Outset struct {
	// Unchanged is how long the files that shape a session had been as they are.
	Unchanged time.Duration
	// SudoMayLimit says that sudo may end the agent after a time.
	SudoMayLimit bool
	// Unwatched is where a change may alter a new session without the agent seeing it.
	Unwatched Reach
	// System is its systemid.Own.
	System string
}

// Reach is a part of the world. Each includes those before it.
type Reach int

// The reaches.
const (
	Nowhere Reach = iota
	OnTheHost
	Anywhere
)

func (o Outset) String() string {
	return fmt.Sprintf("%d %t %d %q", o.Unchanged, o.SudoMayLimit, o.Unwatched, o.System)
}

// ParseOutset is the reverse of String.
func ParseOutset(text string) (o Outset, err error) {
	if _, err := fmt.Sscanf(text, "%d %t %d %q", &o.Unchanged, &o.SudoMayLimit, &o.Unwatched, &o.System); err != nil {
		return o, fmt.Errorf("%w: %q is not how an agent starts", ErrProtocol, text)
	}
	return o, nil
}

// HasSudoTimeout reports whether rules in the syntax of sudoers bound how long a command may run.
func HasSudoTimeout(rules string) bool {
	rules = strings.Join(strings.Fields(rules), "")
	return strings.Contains(rules, "command_timeout=") || strings.Contains(rules, "TIMEOUT=")
}
