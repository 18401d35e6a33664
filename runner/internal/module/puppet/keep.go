package puppet

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
)

const (
	keepTimeout = time.Minute
	// sameRun is the most that a run is taken to need from saving its state to saving its report.
	sameRun    = 2 * time.Second
	reportMode = 0o640
)

// keepReport copies a real run's report from scratch to where the host's settings put it, which is where monitoring reads it.
// A failure is a warning, because the run itself is over.
func keepReport(c *host.Call, scratch string, run host.Command) {
	report, err := c.FS.ReadFile(filepath.Join(scratch, reportFile))
	if err != nil {
		return
	}
	// The report of a run that timed out is the one that monitoring most needs.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Ctx), keepTimeout)
	defer cancel()
	keeper := host.NewCall(ctx, c.Host)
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
func ownReportPath(c *host.Call, scratch string, run host.Command) (string, error) {
	if path := packagedReportPath(c, scratch); path != "" && len(settingOptions(run)) == 0 {
		return path, nil
	}
	const setting = "lastrunreport"
	said, err := askSettings(c, run, setting)
	if err != nil {
		return "", err
	}
	path := said[setting]
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("Puppet gave '%s' as its lastrunreport", path)
	}
	return path, nil
}

// packagedReportPath spares the usual host a second start of Ruby, which takes most of a second. It is empty unless
// this run saved its state in a packaging's own folder, and that packaging's puppet.conf moves nothing.
func packagedReportPath(c *host.Call, scratch string) string {
	report, err := c.FS.Stat(filepath.Join(scratch, reportFile))
	if err != nil || c.Process.Getuid() != 0 {
		return ""
	}
	for _, packaging := range []struct{ settings, stateDir string }{
		{"/etc/puppetlabs/puppet/puppet.conf", "/opt/puppetlabs/puppet/cache/state"},
		{"/etc/puppet/puppet.conf", "/var/cache/puppet/state"},
	} {
		state, err := c.FS.Stat(filepath.Join(packaging.stateDir, "state.yaml"))
		if err != nil || report.ModTime().Sub(state.ModTime()).Abs() > sameRun {
			continue
		}
		settings, err := c.FS.ReadFile(packaging.settings)
		mentions := func(name string) bool { return bytes.Contains(settings, []byte(name)) }
		if err == nil && !slices.ContainsFunc([]string{"lastrunreport", "statedir", "statefile", "vardir"}, mentions) {
			return filepath.Join(packaging.stateDir, "last_run_report.yaml")
		}
	}
	return ""
}
