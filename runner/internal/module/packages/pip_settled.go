package packages

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/module/machine"
)

// isSurelySettled reports whether pip would succeed and do nothing, given that its list has what the task wants.
func (r *pipRun) isSurelySettled(program machine.Argv, wanted []string, installed map[string]string) bool {
	if r.State == "latest" || r.ExtraArgs != "" || len(r.changes.Versions) > 0 || len(wanted) == 0 || r.mayBeRefused(program[0]) || r.hasOwnSettings(program[0]) {
		return false
	}
	for _, text := range wanted {
		needed := parseRequirement(text)
		// Extras, markers, files and the rules for pre-releases are for pip to judge.
		isPlain := plainRequirement().MatchString(text) && !packageFile().MatchString(text)
		isRelease := strings.Trim(installed[needed.name], "0123456789.") == ""
		if !isPlain || len(needed.clauses) > 0 && !isRelease {
			return false
		}
	}
	if r.State == "absent" {
		return true
	}
	// pip also installs what an installed package lacks.
	_, err := r.Must(r.question(program.With("check")))
	return err == nil
}

var (
	plainRequirement = once.Regexp(`^[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?(?: *(?:[<>]=?|[=!]=) *\d+(?:\.\d+)*(?: *, *(?:[<>]=?|[=!]=) *\d+(?:\.\d+)*)*)?$`)
	packageFile      = once.Regexp(`\.(whl|zip|tar|t?gz|t?bz2?|t?xz)$`)
)

// mayBeRefused is true where the system may own its Python's packages, as PEP 668 has it.
func (r *pipRun) mayBeRefused(program string) bool {
	if r.venv != "" || r.BreakPackages {
		return false
	}
	path, err := r.LookPath(program)
	if err != nil {
		return true
	}
	prefix := filepath.Dir(filepath.Dir(path))
	if r.FS.Exists(prefix + "/pyvenv.cfg") {
		return false
	}
	isSystems := slices.Contains([]string{"/", "/usr", "/usr/local"}, prefix)
	return !isSystems || len(r.Glob("/usr/lib*/python3*/EXTERNALLY-MANAGED"))+len(r.Glob("/usr/local/lib*/python3*/EXTERNALLY-MANAGED")) > 0
}

// hasOwnSettings reports whether the environment or a configuration file tells pip more than where packages come from.
func (r *pipRun) hasOwnSettings(program string) bool {
	var settings []string
	for _, pair := range slices.Concat(r.Process.Environ(), r.Env) {
		if setting, isPips := strings.CutPrefix(pair, "PIP_"); isPips {
			settings = append(settings, setting)
		}
	}
	userFolder := cmp.Or(r.Getenv("XDG_CONFIG_HOME"), r.ExpandUser("~/.config"))
	paths := []string{"/etc/pip.conf", "/etc/xdg/pip/pip.conf", r.ExpandUser("~/.pip/pip.conf"), userFolder + "/pip/pip.conf", "/usr/pip.conf"}
	if filepath.IsAbs(program) {
		paths = append(paths, filepath.Join(program, "../../pip.conf"))
	}
	for _, path := range paths {
		text, err := r.Read(path)
		if err != nil {
			return true
		}
		settings = append(settings, machine.Lines(text)...)
	}
	harmless := []string{
		"index-url", "extra-index-url", "no-index", "find-links", "trusted-host", "proxy", "cert", "client-cert", "timeout", "default-timeout",
		"retries", "cache-dir", "no-cache-dir", "disable-pip-version-check", "root-user-action", "break-system-packages", "progress-bar",
	}
	return slices.ContainsFunc(settings, func(line string) bool {
		end := strings.IndexAny(line, "=:")
		isSetting := end > 0 && !strings.ContainsAny(line[:1], "#;[ \t")
		return isSetting && !slices.Contains(harmless, canonicalName(strings.TrimSpace(line[:end])))
	})
}
