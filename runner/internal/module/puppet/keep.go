package puppet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
)

const (
	keepTimeout = time.Minute
	reportMode  = 0o640
)

// KeepReport copies a real run's report from scratch to where the host's settings put it, which is where monitoring reads it.
// The command is the run's own, with or without ReportArguments. A failure is a warning, because the run itself is over.
func KeepReport(c *module.Call, scratch string, run module.Command) {
	report, err := os.ReadFile(filepath.Join(scratch, reportFile))
	if err != nil {
		return
	}
	// The report of a run that timed out is the one that monitoring most needs.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Ctx), keepTimeout)
	defer cancel()
	keeper := &module.Call{Ctx: ctx}
	keeper.Env = c.Env
	path, err := ownReportPath(keeper, scratch, run)
	if err == nil {
		_, err = fsutil.Update(keeper, path, report, fsutil.WriteOptions{NewMode: reportMode})
	}
	if err != nil {
		c.Warnf("Puppet's last_run_report.yaml is still that of an earlier run: %s", module.Describe(err))
	}
}

// ownReportPath asks Puppet, because packagings differ and puppet.conf may move the report.
func ownReportPath(c *module.Call, scratch string, run module.Command) (string, error) {
	section := "user"
	if slices.Index(run.Argv, "agent") == 1 {
		section = "agent"
	}
	argv := []string{run.Argv[0], "config", "print", "lastrunreport", "--section=" + section}
	for i, argument := range run.Argv {
		name, _, joined := strings.Cut(argument, "=")
		switch {
		case !movesReport(name) || argument == reportArgument(scratch):
		case joined:
			argv = append(argv, argument)
		case i+1 < len(run.Argv):
			argv = append(argv, name+"="+run.Argv[i+1])
		}
	}
	out, err := c.Must(module.Command{Argv: argv, Dir: run.Dir, Env: run.Env})
	if err != nil {
		return "", err
	}
	said := strings.TrimSpace(out.Stdout)
	path := said[strings.LastIndexByte(said, '\n')+1:]
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("Puppet gave '%s' as its lastrunreport", path)
	}
	return path, nil
}

func movesReport(option string) bool {
	return slices.Contains([]string{"--confdir", "--config", "--vardir", "--statedir", "--publicdir", "--lastrunreport", "--certname"}, option)
}
