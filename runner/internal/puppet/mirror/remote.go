package mirror

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// talk runs a command that reaches a remote.
func (p *program) talk(ctx context.Context, from address, limit time.Duration, args ...string) ([]byte, error) {
	pool := p.general
	switch {
	case strings.HasPrefix(from.url, "git://"):
		pool = p.daemon
	case isHTTP(from.url) && !p.rewritesURLs():
		pool = p.http
	}
	if err := pool.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer pool.Release(1)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("git did not finish in %.0f minutes", limit.Minutes()))
	defer cancel()
	return p.run(ctx, withPassword(from, command{args: args}))
}

// withPassword hands over a URL's password through a credential helper for that server alone.
func withPassword(from address, c command) command {
	server, err := url.Parse(from.url)
	if from.password == "" || err != nil {
		return c
	}
	helper := "credential." + server.Scheme + "://" + server.Host + `.helper=!f() { printf 'password=%s\n' "$HOIST_GIT_PASSWORD"; }; f`
	c.args = append([]string{"-c", "credential.helper=", "-c", helper}, c.args...)
	c.env = append(c.env, "HOIST_GIT_PASSWORD="+from.password)
	return c
}

func (p *program) list(ctx context.Context, from address) (Refs, error) {
	output, err := p.talk(ctx, from, listTimeout, "ls-remote", "--symref", "--", from.url)
	refs := Refs{objects: map[string]plumbing.Hash{}}
	for line := range strings.Lines(string(output)) {
		object, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		target, symbolic := strings.CutPrefix(object, "ref: ")
		switch {
		case symbolic && name == Head:
			refs.head = target
		case symbolic || strings.HasSuffix(name, "^{}"):
		case len(object) != fullID:
			return refs, errNotSHA1
		default:
			refs.objects[name] = plumbing.NewHash(object)
		}
	}
	return refs, err
}

var errNotSHA1 = errors.New("hoist cannot read a repository whose objects are named by SHA-256")

// clone does not wait for the disk, since a damaged mirror is made again. It shares no file with a repository on this machine.
func (p *program) clone(ctx context.Context, from address, dir string) error {
	// git copies the objects of a path in one process, and takes five to pack those of a file URL.
	path, isFileURL := strings.CutPrefix(from.url, "file://")
	if isFileURL && strings.HasPrefix(path, "/") && !strings.Contains(path, "%") && !p.rewritesURLs() {
		from.url = path
	}
	_, err := p.talk(ctx, from, fetchTimeout, "-c", "core.fsync=none",
		"clone", "--quiet", "--mirror", "--no-hardlinks", "--dissociate", "--template=", "--", from.url, dir)
	if err != nil {
		return err
	}
	settings, err := open(dir).Config()
	if err == nil && settings.Raw.Section("extensions").Option("objectformat") == "sha256" {
		return errNotSHA1
	}
	return err
}

// fetch keeps what it gets as one pack, which appears whole or not at all. It tidies in the foreground, while nobody reads.
func (p *program) fetch(ctx context.Context, from address, dir, refspec string) error {
	_, err := p.talk(ctx, from, fetchTimeout, "--git-dir="+dir,
		"-c", "fetch.unpackLimit=1", "-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false",
		"fetch", "--quiet", "--prune", "--recurse-submodules=no", "--", from.url, refspec)
	return err
}
