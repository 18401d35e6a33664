package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
)

const (
	oldestMinor = 14
	askTimeout  = 30 * time.Second
)

// Core is the user's ansible-core.
type Core struct {
	// Python is the interpreter that it is installed for, and Dir its `ansible` package.
	Python, Dir string
	Version     string
	Minor       int
	// Sites are that interpreter's import path, where collections may be too.
	Sites []string
}

var errNoCore = errors.New("it is not installed")

// Core returns ansible-core, or an error that says that what is named needs it. It may start Python to find it.
func (c *Catalog) Core(what string) (*Core, error) {
	core, err := c.asked()
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "%s needs ansible-core on the controller, and %w", what, err).
			WithHint("Install ansible-core 2.14 to 2.20, as with `pipx install ansible-core`, or set HOIST_PYTHON to a Python that has it.")
	}
	return core, nil
}

// installed returns ansible-core if it is there to see, and starts no Python unless a wrapper hides it.
func (c *Catalog) installed() *Core {
	core, _ := c.located()
	return core
}

// locateCore goes from Ansible's commands to their interpreter, and from that to its packages.
func locateCore(chosen string) (*Core, error) {
	pythons, wrapped := interpreters(chosen)
	for _, python := range pythons {
		if core, err := coreIn(python, siteDirs(python)); !errors.Is(err, errNoCore) {
			return core, err
		} else if wrapped || chosen != "" {
			if core, err := ask(python); !errors.Is(err, errNoCore) {
				return core, err
			}
		}
	}
	return nil, errNoCore
}

func (c *Catalog) askForCore(chosen string) (*Core, error) {
	core, err := c.located()
	pythons, _ := interpreters(chosen)
	for _, python := range pythons {
		if errors.Is(err, errNoCore) {
			core, err = ask(python)
		}
	}
	if errors.Is(err, errNoCore) && chosen != "" {
		err = fmt.Errorf("%w for %s", err, chosen)
	}
	return core, err
}

// interpreters lists the Pythons that may have ansible-core, likeliest first.
// wrapped says that Ansible's first command is a script that does not name its own, as pyenv's shims are.
func interpreters(chosen string) (pythons []string, wrapped bool) {
	add := func(name string) {
		if path, err := exec.LookPath(name); err == nil && !slices.Contains(pythons, path) {
			pythons = append(pythons, path)
		}
	}
	if chosen != "" {
		add(chosen)
		return pythons, false
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// hoist may have taken the names of the first two, but it is no script.
		for _, command := range []string{"ansible-playbook", "ansible", "ansible-doc"} {
			head := readHead(filepath.Join(dir, command))
			if !filepath.IsAbs(dir) || !bytes.HasPrefix(head, []byte("#!")) {
				continue
			}
			if found := regexp.MustCompile(`(?:\A#!\s*(?:\S*/env\s+)?|'''exec' "?)(\S*python[\d.]*)["\s]`).FindSubmatch(head); found != nil {
				add(string(found[1]))
			} else if len(pythons) == 0 && !bytes.Contains(head, []byte("hoist")) {
				wrapped = true
				add(filepath.Join(dir, "python3"))
			}
		}
	}
	add("python3")
	return pythons, wrapped
}

func readHead(path string) []byte {
	if !pypath.IsFile(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, 1024))
	return head
}

// siteDirs guesses an interpreter's import path from where it lies.
func siteDirs(python string) []string {
	program, _ := filepath.EvalSymlinks(python)
	series := "python3*"
	if name := filepath.Base(program); strings.HasPrefix(name, "python3.") {
		series = name
	}
	prefix := filepath.Dir(filepath.Dir(python))
	prefixes := []string{prefix}
	if settings, err := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg")); err != nil {
		prefixes = nil
	} else if !bytes.Contains(settings, []byte("include-system-site-packages = true")) {
		program = ""
	}
	if program != "" {
		home, _ := os.UserHomeDir()
		system := filepath.Dir(filepath.Dir(program))
		prefixes = append(prefixes, filepath.Join(home, ".local"), filepath.Join(system, "local"), system)
	}
	sites := filepath.SplitList(os.Getenv("PYTHONPATH"))
	for _, prefix := range prefixes {
		for _, pattern := range []string{"lib/" + series + "/*-packages", "lib64/" + series + "/site-packages", "lib/python3/dist-packages"} {
			found, _ := filepath.Glob(filepath.Join(prefix, pattern))
			sites = append(sites, found...)
		}
	}
	return sites
}

// ask has an interpreter tell its import path, which finds the installs that siteDirs cannot guess.
func ask(python string) (*Core, error) {
	const script = `import sys; sys.path = [p for p in sys.path if p]; import importlib.util as u, os; s = u.find_spec("ansible"); ` +
		`print("\n".join([os.path.dirname(os.path.dirname(s.origin))] + sys.path))`
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	out, err := exec.CommandContext(ctx, python, "-c", script).Output()
	if err != nil {
		return nil, errNoCore
	}
	return coreIn(python, strings.Split(strings.TrimSpace(string(out)), "\n"))
}

func coreIn(python string, sites []string) (*Core, error) {
	for _, site := range sites {
		dir, _ := filepath.Abs(filepath.Join(site, "ansible"))
		release, _ := os.ReadFile(filepath.Join(dir, "release.py"))
		if len(release) == 0 {
			continue
		}
		found := regexp.MustCompile(`__version__ = ['"](2\.(\d+)[^'"]*)`).FindSubmatch(release)
		if found == nil {
			continue
		}
		core := &Core{Python: python, Dir: dir, Version: string(found[1]), Sites: sites}
		core.Minor, _ = strconv.Atoi(string(found[2]))
		if core.Minor < oldestMinor {
			return nil, fmt.Errorf("the one in %s is %s, which is too old", dir, core.Version)
		}
		return core, nil
	}
	return nil, errNoCore
}
