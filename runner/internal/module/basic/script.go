package basic

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// ScriptParams are the script module's parameters.
type ScriptParams struct {
	FreeForm string `arg:"_raw_params" use:"command,script" doc:"The script's path on the controller and its arguments, written straight after the module's name."`
	Cmd      string `arg:"cmd" use:"command,script" doc:"The script's path on the controller, and its arguments."`
	guards
	Executable string `arg:"executable" doc:"The interpreter to run the script with."`
	Decrypt    bool   `arg:"decrypt" default:"true" doc:"Decrypt a script that is a vault file."`
}

// Script is what the controller sends the script module.
type Script struct {
	Name    string
	Content []byte
	// Arguments is the rest of the line, which a shell reads.
	Arguments string
	// Problem says why the script could not be read. It matters only if the guards let the script run.
	Problem string
}

type scriptResult struct {
	module.Result
	RC     int    `out:"rc"`
	Stdout string `out:"stdout"`
	Stderr string `out:"stderr"`
}

func init() {
	sources := [][]string{{modspec.RawParams, "cmd"}}
	module.Define(modspec.Spec{
		Name: "script", Summary: "Sends a script from the controller to a host, and runs it there.",
		Traits: modspec.FreeForm | modspec.RunsCommand | modspec.NoAsync, Rules: modspec.Rules{OneOf: sources, Exclusive: sources},
	}, runScript)
}

func runScript(c *host.Call, p *ScriptParams) (any, error) {
	var script Script
	if err := wire.Unpack(c.Payload, &script); err != nil {
		return nil, fmt.Errorf("the controller sent no script: %w", err)
	}
	switch {
	case p.Creates != "" && globMatches(c.FS, p.Chdir, p.Creates):
		return module.Result{Skipped: true, Msg: p.Creates + " exists, matching creates option"}, nil
	case p.Removes != "" && !globMatches(c.FS, p.Chdir, p.Removes):
		return module.Result{Skipped: true, Msg: p.Removes + " does not exist, matching removes option"}, nil
	case p.Chdir != "" && !filepath.IsAbs(p.Chdir):
		return nil, fmt.Errorf("chdir %s must be an absolute path", p.Chdir)
	case script.Problem != "":
		return nil, errors.New(script.Problem)
	case c.Check && p.guarded():
		return module.Result{Changed: true}, nil
	case c.Check:
		return module.Result{Skipped: true, Msg: "Check mode is not supported for this task."}, nil
	}
	if err := p.checkFolder(c.FS); err != nil {
		return nil, err
	}
	if err := p.unforeseeable(c); err != nil {
		return nil, err
	}
	path, err := script.place(c)
	if err != nil {
		return nil, err
	}
	defer func() { _ = c.FS.RemoveAll(filepath.Dir(path)) }()
	line := strings.TrimSpace(p.Executable + " " + shell.Quote(path) + " " + script.Arguments)
	// Ansible gives a script a terminal, so a daemon that it starts with nohup neither holds the task nor ends with it.
	out, err := c.Exec(host.Command{Argv: []string{"/bin/sh", "-c", line}, Dir: p.Chdir, Stream: true, Detach: true})
	if err != nil {
		return nil, err
	}
	if out.RC != 0 {
		err = ErrNonZero
	}
	return scriptResult{module.Result{Changed: true}, out.RC, out.Stdout, out.Stderr}, err
}

// place writes the script into a private folder, on the first file system that lets it run.
func (s *Script) place(c *host.Call) (string, error) {
	var problems []error
	for _, parent := range []string{c.FS.TempDir(), c.ExpandUser("~"), "/var/tmp", "/dev/shm"} {
		folder, err := c.FS.MkdirTemp(parent, ".hoist-script-")
		if err == nil {
			path := filepath.Join(folder, s.Name)
			if err = writeProgram(c.FS, path, s.Content); err == nil {
				return path, nil
			}
			_ = c.FS.RemoveAll(folder)
		}
		problems = append(problems, fmt.Errorf("%s: %w", parent, err))
	}
	return "", fmt.Errorf("no folder on the host can hold a script that may run: %w", errors.Join(problems...))
}

func writeProgram(fsys host.FS, path string, content []byte) error {
	if err := fsys.WriteProgram(path, content); err != nil {
		return err
	}
	return fsys.Access(path, unix.X_OK)
}
