package mirror

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// sshd starts to drop connections when ten have yet to log in.
	connections = 8
	// git daemon queues five, and a connection beyond those waits a second to try again.
	daemonConnections = 5
	httpConnections   = 24

	listTimeout  = 2 * time.Minute
	fetchTimeout = 30 * time.Minute
)

// program is the client that runs git.
type program struct {
	path                  string
	env                   []string
	general, daemon, http *semaphore.Weighted
	rewritesURLs          func() bool
}

func newProgram(path string, env []string) *program {
	// A hook that runs hoist has these set for its own repository.
	foreign := strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_NAMESPACE GIT_OBJECT_DIRECTORY
		GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH`)
	env = slices.DeleteFunc(slices.Concat([]string{"SSH_ASKPASS_REQUIRE=never"}, os.Environ(), env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(foreign, name)
	})
	env = append(env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_DEFAULT_REF_FORMAT=files")
	p := &program{
		path: path, env: env,
		general: semaphore.NewWeighted(connections), daemon: semaphore.NewWeighted(daemonConnections), http: semaphore.NewWeighted(httpConnections),
	}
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
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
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
