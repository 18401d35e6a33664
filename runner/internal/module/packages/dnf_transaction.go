package packages

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// transact runs an install, upgrade or removal, and learns what changed from rpm's database.
func (c *dnfCommand) transact(transaction *host.Transaction, words machine.Argv) error {
	if c.Check || c.DownloadOnly {
		return c.planOrDownload(words)
	}
	before, err := c.installedLabels()
	if err != nil {
		return err
	}
	_, failure := c.runDnf(transaction, host.Command{Argv: c.command("-y").With(words...)})
	after, err := c.installedLabels()
	if err == nil {
		c.report("Installed: ", without(after, before))
		c.report("Removed: ", without(before, after))
	}
	return cmp.Or(failure, err)
}

// isLockHeld knows the status with which dnf, yum and the driver of dnf 4 end when another process has the lock.
func isLockHeld(out host.Output) bool { return out.RC == 200 }

// runDnf is runManager, again for as long as the program finds its lock held.
func (d *dnfRun) runDnf(transaction *host.Transaction, command host.Command) (host.Output, error) {
	deadline := time.Now().Add(time.Duration(d.LockTimeout) * time.Second)
	for {
		out, err := runManager(d.Host, transaction, command)
		if !isLockHeld(out) || time.Now().After(deadline) {
			return out, err
		}
		if err := host.Sleep(d.Ctx, lockPoll); err != nil {
			return out, err
		}
	}
}

func (c *dnfCommand) installedLabels() (labels []string, err error) {
	packages, err := c.Packages.Installed(c.Call, c.database(), host.PackageQuery{})
	for _, p := range packages {
		labels = append(labels, p.Label)
	}
	return labels, err
}

func (c *dnfCommand) report(label string, packages []string) {
	for _, name := range packages {
		if !strings.HasPrefix(name, "gpg-pubkey-") {
			c.result.Changed = true
			c.result.Results = append(c.result.Results, label+name)
		}
	}
}

// without returns the items of a list that another lacks, in order.
func without(list, other []string) []string {
	sorted := slices.Sorted(slices.Values(other))
	return slices.DeleteFunc(slices.Sorted(slices.Values(list)), func(item string) bool {
		_, found := slices.BinarySearch(sorted, item)
		return found
	})
}

func (c *dnfCommand) planOrDownload(words machine.Argv) error {
	folder, err := c.FS.MkdirTemp(c.scratch, "plan-")
	if err != nil {
		return err
	}
	if c.isFive {
		err = c.planDnf5(words, folder)
	} else {
		err = c.planYum(words, folder)
	}
	if err != nil || c.Check || !c.result.Changed || c.State == "absent" {
		return err
	}
	destination := "--downloaddir="
	if c.isFive {
		destination = "--setopt=destdir="
	}
	_, err = c.runDnf(nil, host.Command{Argv: c.command("-y").Option(destination, c.DownloadDir).With(words...).With("--downloadonly")})
	return err
}

// planDnf5 has dnf5 store the transaction, which is the only form of it that is meant for programs.
func (c *dnfCommand) planDnf5(words machine.Argv, folder string) error {
	if _, err := c.runDnf(nil, host.Command{Argv: c.command("-y").With(words...).With("--store=" + folder)}); err != nil {
		return err
	}
	text, err := c.FS.ReadFile(filepath.Join(folder, "transaction.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // an empty transaction is not stored
	}
	var stored struct {
		RPMs []struct {
			NEVRA  string `json:"nevra"`
			Action string `json:"action"`
		} `json:"rpms"`
	}
	if err := cmp.Or(err, json.Unmarshal(text, &stored)); err != nil {
		return fmt.Errorf("cannot read the transaction that dnf5 stored: %w", err)
	}
	for _, step := range stored.RPMs {
		switch {
		case step.Action == "Reason Change":
		case step.Action == "Remove" || step.Action == "Replaced":
			c.report("Removed: ", []string{step.NEVRA})
		case c.DownloadOnly:
			c.report("Downloaded: ", []string{step.NEVRA})
		default:
			c.report("Installed: ", []string{step.NEVRA})
		}
	}
	return nil
}

// planYum declines the transaction. yum 3 then ends as it does for an error, but saves what it had resolved.
func (c *dnfCommand) planYum(words machine.Argv, folder string) error {
	_, err := c.runDnf(nil, host.Command{Argv: c.command("--assumeno", "--setopt=autosavets=True").With(words...), Env: []string{"TMPDIR=" + folder}})
	saved, _ := c.FS.Glob(filepath.Join(folder, "*.yumtx"))
	if len(saved) == 0 {
		return err
	}
	c.result.Changed = true
	return nil
}
