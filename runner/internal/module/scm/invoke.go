package scm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
)

// Locate returns the git program to run.
func (g *Program) Locate() (string, error) {
	program, err := g.call.LookPath(cmp.Or(g.Executable, "git"))
	if filepath.IsAbs(program) {
		_, err = g.call.FS.Stat(program)
	}
	if err != nil {
		return "", fmt.Errorf("this task needs git installed: %w", err)
	}
	return program, nil
}

func (g *Program) git(args ...string) (string, error) {
	out, err := g.gitIn(g.Dest, args...)
	return strings.TrimRight(out.Stdout, "\n"), err
}

func (g *Program) gitIn(folder string, args ...string) (host.Output, error) {
	command, err := g.command(folder, args)
	if err != nil {
		return host.Output{}, err
	}
	return g.call.Must(command)
}

func (g *Program) command(folder string, args []string) (host.Command, error) {
	program, err := g.Locate()
	if err != nil {
		return host.Command{}, err
	}
	argv, ssh := append([]string{program}, args...), g.sshCommand()
	if g.call.Previewing() {
		argv, ssh = slices.Insert(argv, 1, g.withoutHelpers()...), g.quietSSH(ssh)
	}
	if steps := g.preparation(); len(steps) > 0 {
		argv = append([]string{"/bin/sh", "-c", strings.Join(steps, "; ") + `; exec "$@"`, "sh"}, argv...)
	}
	// An optional lock lets git status note in the index which files a chown or chmod has only touched.
	// Without that, a forced checkout writes them afresh, and they lose their owner, mode and ACL.
	locks := "GIT_OPTIONAL_LOCKS=1"
	if g.dry() {
		locks = "GIT_OPTIONAL_LOCKS=0"
	}
	env := []string{"LC_ALL=C", "LANGUAGE=C", "GIT_TERMINAL_PROMPT=0", locks, "GIT_SSH_COMMAND=" + ssh}
	if folder != "" && folder == g.Dest {
		// If dest's repository is damaged, git must not go to work on one around it.
		env = append(env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(g.call.FS.RealPath(folder)))
	}
	command := host.Command{Argv: argv, Dir: folder, Env: env, Started: g.held.Lend}
	if isQuestion(args) {
		command = command.Asking() // askingBackend knows what the answers depend on
	}
	return command, nil
}

// preparation returns the shell commands that must come before git.
func (g *Program) preparation() (steps []string) {
	if mask, set := g.Mask(); set {
		steps = append(steps, fmt.Sprintf("umask %03o", uint32(mask)))
	}
	// A git hook that runs hoist has these set for its own repository.
	for _, name := range strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY
		GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH`) {
		if inherited, _ := g.call.Process.LookupEnv(name); inherited != "" && inherited == g.call.Getenv(name) {
			steps = append(steps, "unset "+name)
		}
	}
	return steps
}

func (g *Program) sshCommand() string {
	words := []string{cmp.Or(g.call.Getenv("GIT_SSH"), g.call.Getenv("GIT_SSH_COMMAND"), "ssh"), g.call.Getenv("GIT_SSH_OPTS"), g.SSHOptions}
	switch {
	case g.AcceptHostKey:
		words = append(words, "-o StrictHostKeyChecking=no")
	case g.AcceptNewKey:
		words = append(words, "-o StrictHostKeyChecking=accept-new")
	}
	if g.KeyFile != "" {
		words = append(words, "-i", shell.Quote(g.call.FS.RealPath(g.KeyFile)), "-o IdentitiesOnly=yes")
	}
	return strings.Join(append(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "-o BatchMode=yes"), " ")
}
