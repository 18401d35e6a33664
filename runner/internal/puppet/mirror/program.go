package mirror

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	// sshd starts to drop connections when ten have yet to log in.
	connections     = 8
	httpConnections = 24

	listTimeout  = 2 * time.Minute
	fetchTimeout = 30 * time.Minute
)

// program is the client that runs git.
type program struct {
	path          string
	env           []string
	general, http slots
	rewritesURLs  func() bool
}

func newProgram(path string, env []string) *program {
	// A hook that runs hoist has these set for its own repository.
	foreign := strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_NAMESPACE GIT_OBJECT_DIRECTORY
		GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH`)
	env = slices.DeleteFunc(append(os.Environ(), env...), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(foreign, name)
	})
	env = append(env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_DEFAULT_REF_FORMAT=files")
	p := &program{path: path, env: env, general: make(slots, connections), http: make(slots, httpConnections)}
	p.rewritesURLs = sync.OnceValue(func() bool {
		_, err := p.run(context.Background(), command{args: []string{"config", "--get-regexp", `^url\..*\.insteadof$`}})
		return err == nil
	})
	return p
}

// A command is one run of git. It runs in / unless dir is set, so that no repository around the project has a say.
type command struct {
	args, env []string
	dir       string
	stdin     io.Reader
}

func (p *program) run(ctx context.Context, c command) ([]byte, error) {
	cmd := exec.CommandContext(ctx, p.path, append([]string{"-c", "core.hooksPath=" + os.DevNull}, c.args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = cmp.Or(c.dir, "/"), slices.Concat(p.env, c.env), c.stdin, &stderr
	// With no terminal, ssh cannot prompt, whichever ssh command the user has set.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// The master of a shared ssh connection, or a credential cache, may keep stderr open.
	cmd.WaitDelay = time.Second
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = pipe.Close() })()
	output, readErr := io.ReadAll(pipe)
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return output, readErr
	}
	// What follows an empty line is general advice.
	reason, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n\n")
	return nil, fmt.Errorf("git failed: %s", cmp.Or(strings.Join(strings.Fields(reason), " "), err.Error()))
}

// talk runs a command that reaches a remote.
func (p *program) talk(ctx context.Context, from address, limit time.Duration, args ...string) ([]byte, error) {
	pool := p.general
	if isHTTP(from.url) && !p.rewritesURLs() {
		pool = p.http
	}
	release, err := pool.take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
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

func (p *program) clone(ctx context.Context, from address, dir string) error {
	_, err := p.talk(ctx, from, fetchTimeout, "clone", "--quiet", "--mirror", "--dissociate", "--template=", "--", from.url, dir)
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
