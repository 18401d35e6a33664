// Package testinfra runs a pytest-testinfra suite against an inventory.
//
// testinfra learns the inventory from ansible-inventory and runs modules with ansible. So the suite is given a PATH in which
// those names lead to hoist, with the options of this run already added.
package testinfra

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/shell"
)

const pluginName = "hoist_verify"

//go:embed hoist_verify.py
var plugin []byte

// Suite is one run of pytest.
type Suite struct {
	// Python runs pytest. FindPython gives one.
	Python string
	// Hoist is the path of this program, and Options are the flags that choose its inventory and variables.
	Hoist   string
	Options []string
	// Excluded are the inventory's hosts that are not tested, even by a file that names them in testinfra_hosts.
	Excluded []string
	// Args are pytest's.
	Args []string
}

// FindPython returns the first Python that has pytest and testinfra: the named one, else that of the virtual environment, else one in PATH.
func FindPython(ctx context.Context, named string) (string, error) {
	candidates := []string{named}
	if named == "" {
		dirs := append(filepath.SplitList(os.Getenv("PATH")), "/usr/bin")
		if environment := os.Getenv("VIRTUAL_ENV"); environment != "" {
			dirs = slices.Insert(dirs, 0, filepath.Join(environment, "bin"))
		}
		candidates = nil
		for _, dir := range dirs {
			if python, err := exec.LookPath(filepath.Join(dir, "python3")); err == nil && !slices.Contains(candidates, python) {
				candidates = append(candidates, python)
			}
		}
	}
	const probe = "import importlib.util as u, sys; sys.exit(not (u.find_spec('pytest') and u.find_spec('testinfra')))"
	for _, python := range candidates {
		if exec.CommandContext(ctx, python, "-c", probe).Run() == nil {
			return python, nil
		}
	}
	return "", diag.Errorf(diag.Pos{}, "No Python with pytest and testinfra was found (tried: %s)", cmp.Or(strings.Join(candidates, ", "), "none is installed")).
		WithHint("Install them with 'apt-get install python3-testinfra' or 'pip install pytest-testinfra', or name a Python with --python.")
}

// Run returns pytest's exit status.
func (s Suite) Run(ctx context.Context) (int, error) {
	dir, err := os.MkdirTemp("", "hoist-verify-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := s.writeHelpers(dir); err != nil {
		return 0, err
	}
	pytest := exec.CommandContext(ctx, s.Python, append([]string{"-m", "pytest", "-p", pluginName}, s.Args...)...)
	pytest.Stdin, pytest.Stdout, pytest.Stderr = os.Stdin, os.Stdout, os.Stderr
	pytest.Env = append(os.Environ(), prepended("PATH", dir), prepended("PYTHONPATH", dir))
	pytest.Cancel = func() error { return pytest.Process.Signal(os.Interrupt) }
	err = pytest.Run()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}

func prepended(variable, dir string) string {
	return strings.TrimSuffix(variable+"="+dir+":"+os.Getenv(variable), ":")
}

func (s Suite) writeHelpers(dir string) error {
	wrapper := func(command string) []byte {
		return fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$@\"\n", shell.Join(append([]string{s.Hoist, command}, s.Options...)))
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "ansible"), wrapper("adhoc"), 0o700),
		os.WriteFile(filepath.Join(dir, "ansible-inventory"), wrapper("inventory"), 0o700),
		os.WriteFile(filepath.Join(dir, "ansible-playbook"), wrapper("playbook"), 0o700),
		os.WriteFile(filepath.Join(dir, pluginName+".py"), plugin, 0o600),
		os.WriteFile(filepath.Join(dir, "excluded"), []byte(strings.Join(s.Excluded, "\n")), 0o600),
	)
}
