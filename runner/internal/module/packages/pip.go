package packages

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type pipParams struct {
	Name          []string `arg:"name" out:"name" doc:"Requirements as pip takes them: names with or without versions, paths, URLs."`
	Version       *string  `arg:"version" out:"version" doc:"The version of the one package named."`
	Requirements  *string  `arg:"requirements" out:"requirements" doc:"A requirements file on the host."`
	State         string   `arg:"state" default:"present" choices:"present,absent,latest,forcereinstall" out:"state" doc:"What should hold."`
	Virtualenv    *string  `arg:"virtualenv,path" out:"virtualenv" doc:"The environment to work in. It is made if it is missing."`
	VenvCommand   string   `arg:"virtualenv_command,path" default:"virtualenv" doc:"The command that makes it, such as 'python3 -m venv'."`
	VenvPython    string   `arg:"virtualenv_python" doc:"The Python that virtualenv makes it for."`
	SitePackages  bool     `arg:"virtualenv_site_packages" default:"false" doc:"Let a new environment see the system's packages."`
	Executable    string   `arg:"executable,path" doc:"The pip to run. By default that of ansible_python_interpreter, else of the system's python3."`
	ExtraArgs     string   `arg:"extra_args" doc:"More options for pip."`
	Editable      bool     `arg:"editable" default:"false" doc:"Install in editable mode."`
	Chdir         string   `arg:"chdir,path" doc:"The folder to run in."`
	Umask         string   `arg:"umask" doc:"The umask to run under, as quoted octal."`
	BreakPackages bool     `arg:"break_system_packages" default:"false" doc:"Let pip change a Python that the system's packages own."`
}

type pipResult struct {
	module.Result
	Command []string `out:"cmd"`
	*pipParams
	machine.Streams
}

func init() {
	machine.Define(modspec.Spec{
		Name: "pip", Summary: "Installs and removes Python packages.",
		Rules: modspec.Rules{OneOf: [][]string{{"name", "requirements"}}, Exclusive: [][]string{{"name", "requirements"}, {"executable", "virtualenv"}}},
	}, pip)
}

// noVersionCheck keeps a pip that only lists from asking its index for a newer pip.
const noVersionCheck = "PIP_DISABLE_PIP_VERSION_CHECK=1"

type pipRun struct {
	*machine.Host
	*pipParams
	result *pipResult
	// python is the host's interpreter. The module's action sends it as the payload, if a variable names it.
	python, venv string
	changes      pipChanges
}

func pip(h *machine.Host, p *pipParams) (*pipResult, error) {
	wanted, err := p.wanted()
	if err != nil {
		return nil, err
	}
	r := &pipRun{Host: h, pipParams: p, result: &pipResult{pipParams: p}, python: cmp.Or(string(h.Payload), h.FirstOf("/usr/bin/python3", "python3"))}
	if err := r.locate(); err != nil {
		return r.result, err
	}
	if r.venv != "" {
		if err := r.ensureVenv(); err != nil || r.result.Changed && h.Check {
			return r.result, err
		}
	}
	if len(wanted) == 0 && (p.Requirements == nil || *p.Requirements == "") {
		if !r.result.Changed {
			h.Warnf("No valid name or requirements file found.")
		}
		return r.result, nil
	}
	program, err := r.program()
	if err != nil {
		return r.result, err
	}
	if h.Check {
		return r.result, r.predict(program, wanted)
	}
	return r.result, r.ensure(program, wanted)
}

func (p *pipParams) wanted() ([]string, error) {
	if mask, err := strconv.ParseUint(cmp.Or(p.Umask, "0"), 8, 32); err != nil || mask > 0o777 {
		return nil, errors.New("umask must be an octal integer")
	}
	wanted := joinRequirements(p.Name)
	switch {
	case p.Version == nil || *p.Version == "" || len(wanted) == 0:
		return wanted, nil
	case p.State == "latest":
		return nil, errors.New("version is incompatible with state=latest")
	case len(wanted) > 1:
		return nil, errors.New("'version' argument is ambiguous with several packages: write each version after its name")
	case len(parseRequirement(wanted[0]).clauses) > 0:
		return nil, errors.New("the 'version' argument conflicts with the version that is written after the name")
	}
	version := strings.TrimSpace(*p.Version)
	if !startsClause(version) {
		version = "==" + version
	}
	return []string{wanted[0] + version}, nil
}

func (r *pipRun) run(argv machine.Argv, env ...string) (host.Output, error) {
	return runManager(r.Host, nil, r.command(argv, env...))
}

func (r *pipRun) command(argv machine.Argv, env ...string) host.Command {
	// Away from the login folder, where a package's name could be taken for a path.
	command := host.Command{Argv: argv, Env: env, Dir: cmp.Or(r.Chdir, r.FS.TempDir())}
	if r.Umask != "" {
		command.Argv = machine.Argv{"sh", "-c", `umask "$0" && exec "$@"`, r.Umask}.With(argv...)
	}
	if r.venv != "" {
		command.Env = append(command.Env, "PATH="+r.venv+"/bin:"+r.Getenv("PATH"))
	}
	if r.BreakPackages {
		command.Env = append(command.Env, "PIP_BREAK_SYSTEM_PACKAGES=1")
	}
	return command
}

// locate finds out which environment the task is about.
func (r *pipRun) locate() (err error) {
	if r.Virtualenv != nil {
		r.venv = *r.Virtualenv
	}
	if r.venv != "" && !filepath.IsAbs(r.venv) {
		r.venv, err = filepath.Abs(filepath.Join(r.Chdir, r.venv))
		if err != nil {
			return err
		}
	}
	return r.recall()
}

func (r *pipRun) ensureVenv() error {
	if r.changes.IsNew || r.FS.Exists(r.venv+"/bin/activate") {
		return nil
	}
	words, err := shell.Split(r.VenvCommand)
	if err != nil || len(words) == 0 {
		return fmt.Errorf("%q is not a command, which 'virtualenv_command' must be", r.VenvCommand)
	}
	isVenv := filepath.Base(words[0]) == "pyvenv" || slices.Contains(words[1:], "venv") || slices.Contains(words, "-mvenv")
	if isVenv && r.VenvPython != "" {
		return errors.New("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	}
	python := cmp.Or(r.VenvPython, r.python)
	r.result.Command = machine.Argv(words).If(r.SitePackages, "--system-site-packages").If(!isVenv && python != "", "-p"+python).With(r.venv)
	if !r.Check {
		command := r.command(r.result.Command)
		command.Effect = "makes a Python environment"
		var out host.Output
		out, err = runManager(r.Host, nil, command)
		r.result.Record(out)
	}
	if err == nil && r.Previewing() && !r.Check {
		err = r.foreseeVenv()
	}
	r.result.Changed = err == nil
	return err
}

func (r *pipRun) program() (machine.Argv, error) {
	candidates := []string{"pip3"}
	switch {
	case strings.Contains(r.Executable, "/"):
		return machine.Argv{r.Executable}, nil
	case r.Executable != "":
		candidates = []string{r.Executable}
	case r.changes.IsNew:
		return machine.Argv{r.venv + "/bin/pip3"}, nil
	case r.venv != "":
		candidates = []string{r.venv + "/bin/pip3", r.venv + "/bin/pip"}
	case r.python != "":
		words, _ := shell.Split(r.python)
		probe := host.Command{Argv: machine.Argv(words).With("-c", "import pip")}
		if r.Previewing() {
			probe = r.question(probe.Argv)
		}
		if out, err := r.Exec(probe); err == nil && out.RC == 0 {
			return machine.Argv(words).With("-m", "pip"), nil
		}
	}
	if found := r.FirstOf(candidates...); found != "" {
		return machine.Argv{found}, nil
	}
	return nil, fmt.Errorf("Unable to find any of %s to use. pip needs to be installed", strings.Join(candidates, ", "))
}

// predict errs towards a change where only running pip could tell.
func (r *pipRun) predict(program machine.Argv, wanted []string) error {
	if r.ExtraArgs != "" || len(wanted) == 0 || r.State == "latest" || r.State == "forcereinstall" {
		r.result.Changed = true
		return nil
	}
	out, err := r.list(program)
	r.result.Record(out)
	r.result.Changed = slices.ContainsFunc(wanted, func(text string) bool {
		return parseRequirement(text).isMet(machine.Lines(out.Stdout)) != (r.State == "present")
	})
	return err
}

func (r *pipRun) list(program machine.Argv) (host.Output, error) {
	if !r.Previewing() {
		return r.run(program.With("list", "--format=freeze"), noVersionCheck)
	}
	outputVaries(r.Host)
	installed, err := r.listInPreview(program)
	var out host.Output
	for name, version := range installed {
		if version != "" {
			out.Stdout += name + "==" + version + "\n"
		}
	}
	return out, err
}

func (r *pipRun) ensure(program machine.Argv, wanted []string) error {
	argv, err := r.commandLine(program, wanted)
	if err != nil {
		return err
	}
	r.result.Command = argv
	if r.Previewing() {
		return r.foresee(program, argv, wanted)
	}
	changed, err := r.runAndCompare(program, argv, wanted)
	r.result.Changed = r.result.Changed || changed
	return err
}

func (r *pipRun) commandLine(program machine.Argv, wanted []string) (machine.Argv, error) {
	extra, err := shell.Split(r.ExtraArgs)
	if err != nil {
		return nil, fmt.Errorf("cannot read 'extra_args': %w", err)
	}
	argv := program.With(map[string][]string{
		"present": {"install"}, "absent": {"uninstall", "-y"}, "latest": {"install", "-U"}, "forcereinstall": {"install", "-U", "--force-reinstall"},
	}[r.State]...).With(extra...).Option("-r", r.Requirements)
	for _, requirement := range wanted {
		argv = argv.If(r.Editable && r.State != "absent" && !slices.Contains(extra, "-e"), "-e").With(requirement)
	}
	return argv, nil
}
