package packages

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/wire"
)

// pipChanges is what a preview remembers of one Python's packages.
type pipChanges struct {
	// IsNew marks an environment that is not really there.
	IsNew bool
	// Versions has the empty one for a package that is removed. The keys are canonical names.
	Versions map[string]string
}

func (r *pipRun) noteKey() string { return "pip:" + cmp.Or(r.venv, r.Executable) }

// recall fills in what earlier tasks of a preview did.
func (r *pipRun) recall() error {
	if !r.Previewing() {
		return nil
	}
	r.changes.Versions = map[string]string{}
	return r.Forecast.Recall(r.noteKey(), &r.changes)
}

// foreseeVenv follows the command that makes an environment, which a preview has not run.
func (r *pipRun) foreseeVenv() error {
	outputVaries(r.Host)
	r.Foresee(wire.Change{Change: event.Change{Action: event.Add, Kind: "virtualenv", Name: r.venv}})
	r.Obscure(r.venv)
	r.changes = pipChanges{IsNew: true, Versions: map[string]string{"pip": host.UnknownVersion}}
	return r.Forecast.Remember(r.noteKey(), r.changes)
}

// question returns a command that leaves no cache, log or compiled file.
func (r *pipRun) question(argv machine.Argv) host.Command {
	command := r.command(argv, noVersionCheck, "PYTHONDONTWRITEBYTECODE=1", "PIP_NO_CACHE_DIR=1", "PIP_LOG=/dev/null")
	if r.venv != "" {
		return command.Asking(r.venv+"/lib", r.venv+"/pyvenv.cfg")
	}
	return command.Asking(slices.Concat(r.Glob("/usr/lib*/python3*"), r.Glob("/usr/local/lib*/python3*"), []string{r.ExpandUser("~/.local/lib")})...)
}

// foresee is ensure in a preview, which goes by the installed packages and asks no index.
func (r *pipRun) foresee(program, argv machine.Argv, wanted []string) error {
	outputVaries(r.Host)
	r.result.Record(host.Output{})
	wanted, err := r.withRequirementsFile(wanted)
	if err != nil {
		return err
	}
	installed, err := r.listInPreview(program)
	if err != nil {
		return err
	}
	if hasPipOption(argv, "--dry-run") {
		r.Assume("runs pip")
		return nil
	}
	isForced := r.State == "forcereinstall" || hasPipOption(argv[len(program):], "--force-reinstall", "--ignore-installed", "-I")
	if hasPipOption(argv[len(program):], "--target", "-t", "--prefix", "--root", "--python") {
		return r.Unforeseeable("has pip install into a folder of its own")
	}
	for _, text := range wanted {
		needed := parseRequirement(text)
		if needed.name == "" || r.Editable {
			return r.Unforeseeable("has pip install from a path or an address")
		}
		r.foreseeOne(needed, installed, isForced)
	}
	if !r.result.Changed && !r.isSurelySettled(program, wanted, installed) {
		r.Assume("runs pip, which may find more to do than its list of packages shows")
	}
	if !r.result.Changed {
		return nil
	}
	r.Assume("changes Python packages")
	return r.Forecast.Remember(r.noteKey(), r.changes)
}

func (r *pipRun) foreseeOne(needed requirement, installed map[string]string, isForced bool) {
	before := installed[needed.name]
	change := wire.Change{Change: event.Change{Kind: "python package", Name: needed.name}, Before: before}
	isMet := before == host.UnknownVersion || before != "" && needed.isMet([]string{needed.name + "==" + before})
	// The pip of a new environment is seldom the latest.
	isOldPip := r.changes.IsNew && needed.name == "pip" && r.State == "latest" && r.result.Changed
	switch {
	case r.State == "absent" && before == "":
		return
	case r.State == "absent":
		change.Action, change.Detail = event.Remove, before
	case isMet && !isForced && !isOldPip:
		return
	default:
		change.Action, change.Detail, change.After = event.Add, strings.Join(needed.clauses, ","), needed.exactVersion()
		if before != "" {
			change.Action = event.Modify
		}
	}
	r.Foresee(change)
	installed[needed.name], r.changes.Versions[needed.name] = change.After, change.After
	r.result.Changed = true
}

func (r requirement) exactVersion() string {
	for _, clause := range r.clauses {
		if version, isExact := strings.CutPrefix(clause, "=="); isExact && !strings.ContainsAny(version, "*=") {
			return version
		}
	}
	return host.UnknownVersion
}

// withRequirementsFile adds the lines of the task's file, if they are all plain requirements.
func (r *pipRun) withRequirementsFile(wanted []string) ([]string, error) {
	if r.Requirements == nil || *r.Requirements == "" {
		return wanted, nil
	}
	path := *r.Requirements
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(r.Chdir, r.FS.TempDir()), path)
	}
	text, err := r.FS.ReadFile(path)
	if err != nil {
		return nil, r.Unforeseeable("has pip read " + *r.Requirements + ", which cannot be read yet")
	}
	for _, line := range machine.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "-") || strings.HasSuffix(line, `\`) {
			return nil, r.Unforeseeable("has pip read a file with options")
		}
		if line != "" {
			wanted = append(wanted, line)
		}
	}
	return wanted, nil
}

// listInPreview returns the version of each package, by its canonical name.
func (r *pipRun) listInPreview(program machine.Argv) (map[string]string, error) {
	installed := map[string]string{}
	if !r.changes.IsNew {
		out, err := r.Must(r.question(program.With("list", "--format=freeze")))
		if err != nil {
			return nil, errors.Join(r.Unforeseeable("needs a pip that cannot list its packages"), err)
		}
		for _, line := range machine.Lines(out.Stdout) {
			name, version, _ := strings.Cut(line, "==")
			installed[canonicalName(name)] = version
		}
	}
	maps.Copy(installed, r.changes.Versions)
	return installed, nil
}
