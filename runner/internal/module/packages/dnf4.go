package packages

import (
	"bufio"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// dnf4Driver calls dnf 4's library. dnf 4 is a Python program, so a host that has it has a Python for this.
//
//go:embed dnf4/*.py
var dnf4Driver embed.FS

var (
	errNotRoot    = errors.New("This command has to be run under the root user.")
	errSomeFailed = errors.New("Failed to install some of the specified packages")
)

type dnf4Task struct {
	*dnfParams
	dnfTargets
	Check bool `json:"check"`
	// ReadOnly is for a preview: the driver has no right to write, and goes by the cache alone.
	ReadOnly bool `json:"read_only"`
}

type addedPackage struct {
	listedPackage
	// Provides has names, separated by spaces.
	Provides string `json:"provides"`
}

type dnf4Answer struct {
	Changed      bool            `json:"changed"`
	Results      []any           `json:"results"`
	Packages     []listedPackage `json:"packages"`
	Repositories []string        `json:"repositories"`
	// Added and Removed are the transaction of a task that is ReadOnly.
	Added   []addedPackage  `json:"added"`
	Removed []listedPackage `json:"removed"`
	// Failures are faults of single packages, and Error is one of the whole task.
	Failures []string `json:"failures"`
	Error    string   `json:"error"`
}

// python3Of returns the command in a script's #! line, if that is a Python that can run the driver.
// RHEL 7's optional dnf has Python 2.
func python3Of(fsys host.FS, script string) machine.Argv {
	file, err := fsys.Open(script)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	line, _, _ := bufio.NewReader(file).ReadLine()
	command, found := strings.CutPrefix(string(line), "#!")
	if !found || !strings.Contains(command, "python") || strings.Contains(command, "python2") {
		return nil
	}
	return strings.Fields(command)
}

func (d *dnfRun) changesPackages() bool {
	return d.List == "" && !d.DownloadOnly && (len(d.Name) > 0 || d.Autoremove)
}

// wholeTransaction says what the driver is meant to do. It is nil if that is to change no package.
func (d *dnfRun) wholeTransaction() *host.Transaction {
	if !d.changesPackages() {
		return nil
	}
	names := slices.Concat(d.Files, d.groups(), d.Specs)
	transaction := &host.Transaction{Database: d.database(), Unlisted: d.Autoremove}
	if d.State == "absent" {
		transaction.Remove = unresolved(names)
		return transaction
	}
	if d.State == "latest" && slices.Contains(names, "*") {
		transaction.Unlisted = true
		names = slices.DeleteFunc(names, func(name string) bool { return name == "*" })
	}
	if !d.UpdateOnly {
		transaction.Install = unresolved(names)
	}
	if d.UpdateOnly || d.State == "latest" {
		transaction.Upgrade = unresolved(names)
	}
	return transaction
}

// writeDriver puts the folder dnf4 in the scratch folder.
func (d *dnfRun) writeDriver() error {
	return fs.WalkDir(dnf4Driver, "dnf4", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return d.FS.Mkdir(filepath.Join(d.scratch, name), 0o700)
		}
		source, err := dnf4Driver.ReadFile(name)
		if err != nil {
			return err
		}
		return d.FS.WriteFile(filepath.Join(d.scratch, name), source, 0o600)
	})
}

// runLibrary does the whole task in one transaction.
func (d *dnfRun) runLibrary(python machine.Argv) error {
	if d.changesPackages() && d.Process.Geteuid() != 0 {
		return errNotRoot
	}
	answer, said, err := d.askLibrary(python)
	if err != nil {
		return err
	}
	d.result.Changed, d.result.Results = answer.Changed, answer.Results
	d.listPackages(answer.Packages)
	d.listRepositories(answer.Repositories)
	switch {
	case answer.Error != "":
		return errors.New(strings.TrimSpace(answer.Error + "\n" + said))
	case len(answer.Failures) > 0:
		d.result.Failures = &answer.Failures
		// A repository that could not be read is often why a package is missing.
		if said != "" {
			d.Warnf("dnf said: %s", said)
		}
		return errSomeFailed
	}
	return nil
}

// askLibrary also returns dnf's own warnings and errors.
func (d *dnfRun) askLibrary(python machine.Argv) (answer dnf4Answer, said string, err error) {
	task, err := json.Marshal(dnf4Task{dnfParams: d.dnfParams, dnfTargets: d.dnfTargets, Check: d.Check})
	if err != nil {
		return answer, "", err
	}
	taskFile, answerFile := filepath.Join(d.scratch, "task.json"), filepath.Join(d.scratch, "answer.json")
	if err := errors.Join(d.writeDriver(), d.FS.WriteFile(taskFile, task, 0o600)); err != nil {
		return answer, "", err
	}
	command := host.Command{Argv: python.With("-B", filepath.Join(d.scratch, "dnf4"), taskFile, answerFile)}
	out, err := d.runDnf(d.wholeTransaction(), command)
	said = strings.TrimSpace(out.Stderr)
	if isLockHeld(out) {
		return answer, said, fmt.Errorf("dnf's lock was still held after %d s (lock_timeout): %s", d.LockTimeout, said)
	}
	if err != nil {
		return answer, said, err
	}
	text, err := d.FS.ReadFile(answerFile)
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	return answer, said, err
}
