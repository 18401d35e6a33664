package scm

import (
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// asking marks svn info, status and propget, which write nothing once svn has no settings folder to make.
func (w *workingCopy) asking(command host.Command, verb string) host.Command {
	if !w.call.Previewing() || !slices.Contains([]string{"info", "status", "propget"}, verb) {
		return command
	}
	settings := w.call.ExpandUser("~/.subversion")
	if w.call.Shadowed(settings) || !w.call.FS.Exists(filepath.Join(settings, "config")) {
		command.Argv = slices.Insert(command.Argv, 1, "--config-dir=/dev/null")
	}
	paths := []string{settings, "/etc/subversion", "/etc/hosts", "/etc/resolv.conf"}
	if w.Dest != "" {
		paths = append(paths, w.Dest)
	}
	return command.Asking(paths...)
}

// foreseeFetch stands for a checkout or an export.
func (w *workingCopy) foreseeFetch() error {
	wanted, err := w.info("-r", w.Revision, "--", w.Repo)
	if err != nil {
		return err
	}
	w.call.Assume("downloads from a Subversion repository")
	action := event.Add
	if w.call.FS.Exists(w.Dest) {
		action = event.Modify
	}
	w.foresee(action, svnPlace{}, wanted)
	if err := w.call.FS.MkdirAll(filepath.Dir(w.Dest), 0o777); err != nil {
		return err
	}
	w.call.Obscure(w.Dest)
	w.result.Changed = true
	if !w.Export {
		w.result.After = wanted.lines()
	}
	return nil
}

// foreseeRefresh is certain only of a working copy that is wholly at the wanted revision, and has no externals.
func (w *workingCopy) foreseeRefresh(before svnPlace, edited bool) error {
	wanted, err := w.wanted()
	if err != nil {
		return err
	}
	w.result.Before, w.result.After = before.lines(), wanted.lines()
	entries, err := w.status("--verbose")
	if err != nil {
		return err
	}
	externals, err := w.svn("propget", "--recursive", "svn:externals", "--", w.Dest)
	if err != nil {
		return err
	}
	isBehind := func(entry svnEntry) bool { return entry.Status.Revision != wanted.Revision }
	if !edited && wanted == before && externals == "" && !slices.ContainsFunc(entries, isBehind) {
		return nil
	}
	w.call.Assume("updates a working copy")
	// A new revision changes nothing here if it is of another part of the repository.
	theirs, err := w.lastChange("-r", w.Revision, "--", wanted.URL)
	if err != nil {
		return err
	}
	w.result.Changed = edited || wanted.URL != before.URL || lastChanges(entries)[w.Dest] != theirs
	if w.result.Changed {
		w.foresee(event.Modify, before, wanted)
	}
	return nil
}

func (w *workingCopy) lastChange(args ...string) (string, error) {
	var info struct {
		Commit struct {
			Revision string `xml:"revision,attr"`
		} `xml:"entry>commit"`
	}
	err := w.report(&info, "info", args...)
	return info.Commit.Revision, err
}

func (w *workingCopy) foresee(action event.ChangeAction, before, after svnPlace) {
	w.call.Foresee(wire.Change{
		Change: event.Change{Action: action, Kind: "checkout", Name: w.Dest, Detail: "revision " + after.Revision},
		Before: before.URL + "@" + before.Revision, After: after.URL + "@" + after.Revision,
	})
}
