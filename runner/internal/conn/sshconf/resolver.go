// Package sshconf works out what OpenSSH would do for a host, from ssh's arguments and configuration files.
//
// It reads Host blocks and Include itself, because `ssh -G` costs milliseconds for each host.
// Anything else that applies to a host, such as Match, is left to `ssh -G`, and so is any line that ssh might refuse.
package sshconf

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/filestamp"
	"hoist/runner/internal/base/nss"
)

// Resolver resolves hosts. It is safe for concurrent use.
type Resolver struct {
	// User and Home are the controller's user's. SystemDir holds ssh_config.
	User, Home, SystemDir string
	files                 filestamp.Cache[file]
}

// NewResolver returns a resolver for this process's user. Like OpenSSH, it does not go by $HOME.
func NewResolver() *Resolver {
	r := &Resolver{User: os.Getenv("USER"), Home: os.Getenv("HOME"), SystemDir: "/etc/ssh"}
	if account, found := nss.CurrentUser(); found {
		r.User, r.Home = account.Name, account.Home
	}
	return r
}

// Resolve returns the settings that `ssh args... host` would use.
func (r *Resolver) Resolve(ctx context.Context, host string, args []string) (*Settings, error) {
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		args, host = append(slices.Clip(args), "-l", host[:at]), host[at+1:]
	}
	given, err := parseArgs(args)
	if err != nil {
		return nil, err
	}
	host = strings.Trim(host, "[]")
	if host == "" || host[0] == '-' || strings.ContainsAny(host, shellSpecial) {
		return nil, fmt.Errorf("%q is not a host's name or address", host)
	}
	o, named := given.options, given.options.word(keywordFile)
	sources := r.sources(named)
	doubt, err := r.walk(o, host, sources)
	if err != nil {
		return nil, err
	}
	doubt = cmp.Or(given.doubt(), doubt)
	if doubt == "" {
		return r.settings(o, host, named)
	}

	o, err = dump(ctx, host, args, doubt)
	if err != nil {
		return nil, err
	}
	written := append(given.directives, r.written(sources, map[string]bool{})...)
	o.dropDefaults(written)
	s, err := r.settings(o, host, named)
	if err != nil {
		return nil, err
	}
	s.Foreign = cmp.Or(o.unknown(written), o.ambiguous(), s.Foreign)
	// A dump spells out a list that was written as a change to the defaults.
	s.PrefersSystem = s.PrefersSystem && slices.ContainsFunc(written, func(d directive) bool { return leadsWithNTRU(d.text) })
	return s, nil
}

const shellSpecial = " \t\r\n'`\"$\\;&<>|(){}"

// walk adds the files' directives to the arguments', and returns why OpenSSH has to be asked, or "".
func (r *Resolver) walk(o options, host string, sources []source) (doubt string, err error) {
	w := &walker{Resolver: r, options: o, host: host}
	if err := w.read(sources, 0); err != nil {
		return "", err
	}
	if w.wantsFinal {
		o.add("hostname", "%h") // the second reading cannot change it
		w.final, w.host = true, o.hostName(host)
		err = w.read(sources, 0)
	}
	return cmp.Or(w.doubt, o.firstWith(asked)), err
}

func (r *Resolver) expandHome(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, rest, _ := strings.Cut(path[1:], "/")
	if name == "" {
		return filepath.Join(r.Home, rest)
	} else if account, found := nss.UserByName(name); found {
		return filepath.Join(account.Home, rest)
	}
	return path
}
