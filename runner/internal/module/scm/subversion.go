package scm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type subversionParams struct {
	Repo          string `arg:"repo,required" alias:"name,repository" doc:"The repository's URL."`
	Dest          string `arg:"dest,path" doc:"The folder of the working copy. It is needed unless checkout, update and export are all false."`
	Revision      string `arg:"revision" alias:"rev,version" default:"HEAD" doc:"The revision to check out."`
	Force         bool   `arg:"force" doc:"Discard local edits, and export over what is there."`
	Username      string `arg:"username" doc:"The user for the server."`
	Password      string `arg:"password,secret" doc:"That user's password. It needs Subversion 1.10 or later."`
	Executable    string `arg:"executable,path" doc:"The svn program."`
	Export        bool   `arg:"export" doc:"Export the files, with no working copy."`
	Checkout      bool   `arg:"checkout" default:"true" doc:"Check out if dest does not exist."`
	Update        bool   `arg:"update" default:"true" doc:"Update a working copy that exists."`
	Switch        bool   `arg:"switch" default:"true" doc:"Switch the working copy to repo first."`
	InPlace       bool   `arg:"in_place" doc:"Check out over a folder that already has files."`
	ValidateCerts bool   `arg:"validate_certs" doc:"Refuse a server certificate from an unknown authority."`
}

type subversionResult struct {
	module.Result
	Before any `out:"before"`
	After  any `out:"after,omitempty"`
}

// workingCopy is one run of the subversion module.
type workingCopy struct {
	*subversionParams
	call   *host.Call
	locale string
	result subversionResult
}

func init() {
	module.Define(modspec.Spec{Name: "subversion", Summary: "Checks out, updates or exports a Subversion repository."},
		func(c *host.Call, p *subversionParams) (*subversionResult, error) {
			w := &workingCopy{subversionParams: p, call: c, locale: unicodeLocale(c)}
			return &w.result, w.run()
		})
}

// unicodeLocale returns one that the host has. In the C locale, svn cannot write a name that is not ASCII.
func unicodeLocale(c *host.Call) string {
	// A host that has no locale program, as with musl, takes any name.
	installed, _ := c.Must(host.Command{Argv: []string{"locale", "-a"}}.Asking())
	for _, name := range []string{"C.utf8", "C.UTF-8", "en_US.utf8", "en_US.UTF-8"} {
		if slices.Contains(strings.Fields(installed.Stdout), name) {
			return name
		}
	}
	return "C.UTF-8"
}

func (w *workingCopy) svn(args ...string) (string, error) {
	command := host.Command{
		Argv: []string{cmp.Or(w.Executable, "svn"), "--non-interactive", "--no-auth-cache"},
		Env:  []string{"LANG=" + w.locale, "LANGUAGE=C", "LC_MESSAGES=C"},
	}
	if !w.ValidateCerts {
		command.Argv = append(command.Argv, "--trust-server-cert")
	}
	if w.Username != "" {
		command.Argv = append(command.Argv, "--username", w.Username)
	}
	if w.Password != "" {
		command.Argv, command.Stdin = append(command.Argv, "--password-from-stdin"), strings.NewReader(w.Password+"\n")
	}
	command.Argv = append(command.Argv, args...)
	out, err := w.call.Must(w.asking(command, args[0]))
	return out.Stdout, err
}

func (w *workingCopy) run() error {
	if !w.Export && !w.Update && !w.Checkout {
		remote, err := w.info("--", w.Repo)
		w.result.After = remote.revisionLine()
		return err
	}
	switch {
	case w.Dest == "":
		return errors.New("the destination directory must be specified unless checkout=no, update=no, and export=no")
	case w.Export:
		return w.fetch("export", w.Force)
	case !w.call.FS.Exists(w.Dest) && !w.Checkout:
		return nil
	case !w.call.FS.Exists(w.Dest):
		return w.fetch("checkout", false)
	}
	before, err := w.info(w.Dest)
	switch {
	case err == nil && w.Update:
		return w.refresh(before)
	case err == nil || errors.Is(err, fs.ErrNotExist):
		return err
	case w.InPlace:
		return w.fetch("checkout", true)
	}
	return fmt.Errorf("ERROR: %s folder already exists, but its not a subversion repository.", w.Dest)
}

func (w *workingCopy) fetch(verb string, force bool) error {
	if w.call.Check {
		w.result.Changed = true
		return nil
	}
	if w.call.Previewing() {
		return w.foreseeFetch()
	}
	args := []string{verb, "-r", w.Revision}
	if force {
		args = append(args, "--force")
	}
	if _, err := w.svn(append(args, "--", w.Repo, w.Dest)...); err != nil {
		return err
	}
	w.result.Changed = true
	if w.Export {
		return nil
	}
	if force {
		if err := w.settleInPlace(); err != nil {
			return err
		}
	}
	after, err := w.info(w.Dest)
	w.result.After = after.lines()
	return err
}

// settleInPlace deals with the files that dest had before the checkout.
func (w *workingCopy) settleInPlace() error {
	if w.Force {
		_, err := w.svn("revert", "-R", w.Dest)
		return err
	}
	entries, err := w.status("--ignore-externals")
	return cmp.Or(err, checkConflicts(entries))
}

// edited also counts a folder that the user has switched, if the task's own switch would undo that.
func (w *workingCopy) edited() (bool, error) {
	entries, err := w.status("--ignore-externals")
	return slices.ContainsFunc(entries, func(entry svnEntry) bool { return entry.edited() || w.Switch && entry.Status.Switched }), err
}

// refresh looks for edits first, so that a switch never merges into them.
func (w *workingCopy) refresh(before svnPlace) error {
	edited, err := w.edited()
	if err != nil {
		return err
	}
	if edited && !w.Force {
		return errors.New("ERROR: modified files exist in the repository.")
	}
	if w.call.Check {
		wanted, err := w.wanted()
		w.result.Before, w.result.After = before.revisionLine(), wanted.revisionLine()
		w.result.Changed = err == nil && (edited || wanted != before)
		return err
	}
	if w.call.Previewing() {
		return w.foreseeRefresh(before, edited)
	}
	if edited {
		if err := w.discardEdits(); err != nil {
			return err
		}
	}
	if err := w.advance(); err != nil {
		return err
	}
	after, err := w.info(w.Dest)
	w.result.Before, w.result.After = before.lines(), after.lines()
	w.result.Changed = w.result.Changed || after.URL != before.URL
	return err
}

// wanted asks the server where a real run would lead.
func (w *workingCopy) wanted() (svnPlace, error) {
	source := w.Dest
	if w.Switch {
		source = w.Repo
	}
	return w.info("-r", w.Revision, "--", source)
}

// discardEdits first makes sure that the revision can be had.
func (w *workingCopy) discardEdits() error {
	if _, err := w.wanted(); err != nil {
		return err
	}
	_, err := w.svn("revert", "-R", w.Dest)
	w.result.Changed = err == nil
	return err
}

// advance compares the paths before and after, externals too, since svn update reports only in prose.
func (w *workingCopy) advance() error {
	before, err := w.status("--verbose")
	if err != nil {
		return err
	}
	if w.Switch {
		if _, err := w.svn("switch", "--revision", w.Revision, "--", w.Repo, w.Dest); err != nil {
			return err
		}
	}
	if _, err := w.svn("update", "--revision", w.Revision, "--", w.Dest); err != nil {
		return err
	}
	after, err := w.status("--verbose")
	if err != nil {
		return err
	}
	w.result.Changed = w.result.Changed || !maps.Equal(lastChanges(before), lastChanges(after))
	return checkConflicts(after)
}
