// Package sshconf works out what OpenSSH would do for a host, from ssh's arguments and configuration files.
//
// It reads Host blocks and Include itself, because `ssh -G` costs milliseconds for each host.
// Anything else that applies to a host, such as Match, is left to `ssh -G`.
package sshconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/filestamp"
	"hoist/runner/internal/nss"
	"hoist/runner/internal/shell"
)

const (
	maxIncludeDepth = 16
	// Match exec runs the user's own commands.
	dumpTimeout = time.Minute
)

// Resolver resolves hosts. It is safe for concurrent use.
type Resolver struct {
	// User and Home are the controller's user's. SystemDir holds ssh_config.
	User, Home, SystemDir string
	files                 filestamp.Cache[[]directive]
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
	o, err := parseArgs(args)
	if err != nil {
		return nil, err
	}
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		o.add("user", shell.Quote(host[:at]))
		args, host = append(slices.Clip(args), "-l", host[:at]), host[at+1:]
	}
	host = strings.Trim(host, "[]")
	if host == "" || host[0] == '-' || strings.ContainsAny(host, shellSpecial) {
		return nil, fmt.Errorf("%q is not a host's name or address", host)
	}
	file := o.word(keywordFile)
	if err := r.readFiles(o, host, file); err != nil {
		return nil, err
	}
	if keyword := o.unfamiliar(); keyword != "" {
		if o, err = dump(ctx, host, args, keyword); err != nil {
			return nil, err
		}
	}
	return r.settings(o, host, file)
}

const shellSpecial = " \t\r\n'`\"$\\;&<>|(){}"

func (r *Resolver) readFiles(o options, host, file string) error {
	userDir := filepath.Join(r.Home, ".ssh")
	walk := walker{Resolver: r, options: o, host: host}
	switch file {
	case "none":
		return nil
	case "":
		if err := walk.optional(filepath.Join(userDir, "config"), userDir, 0); err != nil {
			return err
		}
		return walk.optional(filepath.Join(r.SystemDir, "ssh_config"), r.SystemDir, 0)
	}
	return walk.read(r.expandHome(file), userDir, 0)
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

// directive is one line of a configuration file.
type directive struct {
	keyword, text string
	words         []string
}

func parseFile(content string, stamp filestamp.Stamp) []directive {
	var directives []directive
	if stamp.IsRegular() && stamp.Mode&0o002 != 0 {
		directives = append(directives, directive{keyword: "a file that anyone may write"})
	}
	for line := range strings.Lines(content) {
		if keyword, text := splitDirective(line); keyword != "" && keyword[0] != '#' {
			directives = append(directives, directive{keyword, text, splitWords(text)})
		}
	}
	return directives
}

// walker gathers the directives that apply to one host.
type walker struct {
	*Resolver
	options options
	host    string
}

func (w walker) optional(path, base string, depth int) error {
	if err := w.read(path, base, depth); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func (w walker) read(path, base string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s is included more than %d deep", path, maxIncludeDepth)
	}
	directives, err := w.files.Get(path, parseFile)
	if err != nil {
		return fmt.Errorf("the ssh configuration cannot be read: %w", err)
	}
	applies := true
	for _, d := range directives {
		switch {
		case d.keyword == "host":
			applies = Match(d.words, w.host)
		case d.keyword == "match":
			if applies = w.matchesAll(d.words); !applies {
				w.options.add(d.keyword, d.text)
			}
		case !applies:
		case d.keyword == "include":
			err = cmp.Or(err, w.include(d.words, base, depth))
		default:
			w.options.add(d.keyword, d.text)
		}
	}
	return err
}

// matchesAll knows the one Match that distributions ship. "final" has the files read again
// for the real host name, which changes nothing where that is the name that was given.
func (w walker) matchesAll(criteria []string) bool {
	text := strings.ToLower(strings.Join(criteria, " "))
	return text == "all" || text == "final all" && w.options.word("hostname") == ""
}

func (w walker) include(patterns []string, base string, depth int) error {
	for _, pattern := range patterns {
		if strings.ContainsAny(pattern, "%$") {
			w.options.add("include", pattern)
			continue
		}
		if pattern = w.expandHome(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(base, pattern)
		}
		paths, _ := filepath.Glob(pattern) // a bad pattern matches nothing
		for _, path := range paths {
			if info, err := os.Stat(path); err != nil || info.IsDir() {
				continue
			}
			if err := w.optional(path, base, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// dump asks OpenSSH. The keyword is why.
func dump(ctx context.Context, host string, args []string, keyword string) (options, error) {
	ctx, cancel := context.WithTimeout(ctx, dumpTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "ssh", slices.Concat([]string{"-G"}, args, []string{"--", host})...)
	cmd.WaitDelay = time.Second
	printed, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, fmt.Errorf("ssh refuses its configuration: %s", cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.String()))
	} else if err != nil {
		return nil, fmt.Errorf("the ssh configuration has %q, which needs OpenSSH's ssh to be installed: %w", keyword, err)
	}
	o := options{}
	for line := range strings.Lines(string(printed)) {
		keyword, text := splitDirective(line)
		if slices.Contains([]string{"user", "identityfile", "certificatefile", "identityagent", "setenv"}, keyword) {
			text = shell.Quote(text) // one value, which may hold spaces
		}
		o.add(keyword, text)
	}
	return o, nil
}
