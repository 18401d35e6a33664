package packages

import (
	"fmt"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// maintain is a task that names no package.
func (a *aptRun) maintain() error {
	if err := a.fixBroken(); err != nil {
		return err
	}
	if a.Autoclean {
		if err := a.aptGet(nil, machine.Argv{"autoclean"}); err != nil {
			return err
		}
	}
	if !a.Autoremove {
		return nil
	}
	words := machine.Argv{}.If(a.Purge, "--purge").With("autoremove")
	// Ansible ends a task after its first job, so a playbook in which autoremove is the second has never removed anything.
	isSecondJob := a.Autoclean || !a.isAboutPackages() && (a.Clean || a.UpdateCache || a.CacheValidTime != 0)
	if !isSecondJob {
		return a.aptGet(&host.Transaction{Database: dpkgDatabase, Purge: a.Purge, Unlisted: true}, words)
	}
	const advice = "as in Ansible, it removes nothing beside autoclean, clean or a cache update. Give it a task of its own."
	steps, err := a.simulate(words)
	switch {
	case err != nil:
		a.leaveUndone("autoremove did not run: " + advice)
	case removedBy(steps) != "":
		a.leaveUndone(fmt.Sprintf("autoremove left %s installed: %s", removedBy(steps), advice))
	}
	return nil
}

// fixBroken is state=fixed when there is nothing to install. Ansible does nothing then, so no package may go.
func (a *aptRun) fixBroken() error {
	if a.State != "fixed" {
		return nil
	}
	words := machine.Argv{"--fix-broken", "--no-auto-remove", "install"}
	steps, err := a.simulate(a.installOptions().With(words...))
	if err != nil || steps == nil {
		return err
	}
	if toRemove := removedBy(steps); toRemove != "" {
		a.leaveUndone(fmt.Sprintf("The dependencies stay broken: to mend them, apt would remove %s. Do that with state=absent.", toRemove))
		return nil
	}
	return a.aptGet(&host.Transaction{Database: dpkgDatabase, Unlisted: true}, a.installOptions().With("--no-remove").With(words...))
}

// leaveUndone is for a removal that Ansible would not make. The play goes on as it does there, but the task is not ok.
func (a *aptRun) leaveUndone(reason string) {
	a.Warnf("%s", reason)
	a.result.Msg, a.isUnfinished = reason, true
}

// removedBy lists, for a message, the packages that the steps remove.
func removedBy(steps []aptStep) string {
	var names machine.Argv
	for _, step := range steps {
		names = names.If(step.removes(), step.name)
	}
	return strings.Join(names, ", ")
}
