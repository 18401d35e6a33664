package packages

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// pipReport is what pip, from 22.2 on, says that it installs.
type pipReport struct {
	Install []json.RawMessage `json:"install"`
}

func readPipReport(fsys host.FS, path string) (report pipReport, ok bool) {
	content, err := fsys.ReadFile(path)
	return report, err == nil && json.Unmarshal(content, &report) == nil
}

// hasPipOption looks for options in any of their spellings: -t DIR, -tDIR, --target=DIR.
func hasPipOption(argv []string, options ...string) bool {
	return slices.ContainsFunc(argv, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(options, name) || len(word) > 2 && slices.Contains(options, word[:2])
	})
}

// runAndCompare runs pip, and reports whether that changed what is installed.
func (r *pipRun) runAndCompare(program, argv machine.Argv, wanted []string) (changed bool, err error) {
	scratch, err := r.FS.MkdirTemp("", "hoist-pip-")
	if err != nil {
		return false, err
	}
	defer func() { _ = r.FS.RemoveAll(scratch) }()
	// pip installs from version control anew each time, so only its list of packages and their commits shows a change.
	byListAlone := len(wanted) == 0 || slices.ContainsFunc(wanted, isVersionControl)
	listing := program.If(byListAlone, "freeze", "--all").If(!byListAlone, "list", "--format=freeze")
	before, unlisted := r.run(listing, noVersionCheck)

	// An older pip ignores the variable, where it would refuse the option. The legacy resolver cannot report.
	reportPath := filepath.Join(scratch, "report.json")
	env := machine.Argv{}.If(!hasPipOption(argv, "--use-deprecated"), "PIP_REPORT="+reportPath)
	out, err := r.run(argv, env...)
	r.result.Record(out)
	if err != nil || hasPipOption(argv, "--dry-run") {
		return false, err
	}

	isUnseenByList := r.State == "forcereinstall" ||
		r.State != "absent" && hasPipOption(argv[len(program):], "--force-reinstall", "--ignore-installed", "-I", "--target", "-t", "--prefix", "--root", "--python")
	report, isReported := readPipReport(r.FS, reportPath)
	switch {
	case isReported && (!byListAlone || isUnseenByList || len(report.Install) == 0):
		return len(report.Install) > 0, nil
	case isUnseenByList || unlisted != nil:
		return true, nil
	}
	after, err := r.run(listing, noVersionCheck)
	return before.Stdout != after.Stdout, err
}
