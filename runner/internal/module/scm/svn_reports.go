package scm

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
)

// svnPlace is where a working copy or a URL stands, by svn info.
type svnPlace struct {
	Revision string `xml:"revision,attr"`
	URL      string `xml:"url"`
}

// revisionLine and lines give the forms that Ansible's results have.
func (p svnPlace) revisionLine() string { return "Revision: " + p.Revision }
func (p svnPlace) lines() []string      { return []string{p.revisionLine(), "URL: " + p.URL} }

// svnEntry is one path of svn status.
type svnEntry struct {
	Path   string `xml:"path,attr"`
	Status struct {
		Item         string `xml:"item,attr"`
		Revision     string `xml:"revision,attr"`
		Properties   string `xml:"props,attr"`
		TreeConflict bool   `xml:"tree-conflicted,attr"`
		Switched     bool   `xml:"switched,attr"`
		LastChange   struct {
			Revision string `xml:"revision,attr"`
		} `xml:"commit"`
	} `xml:"wc-status"`
}

func (e svnEntry) conflicted() bool {
	return e.Status.Item == "conflicted" || e.Status.Properties == "conflicted" || e.Status.TreeConflict
}

// edited is false for a path that svn lists only for its lock or its changelist, or because it is an external.
func (e svnEntry) edited() bool {
	untouched := slices.Contains([]string{"normal", "none", "external", "unversioned", "ignored"}, e.Status.Item)
	return !untouched || e.Status.Properties == "modified" || e.conflicted()
}

// checkConflicts is needed since svn exits with 0 when an unversioned file has kept it from writing a new one.
func checkConflicts(entries []svnEntry) error {
	var paths []string
	for _, entry := range entries {
		if entry.conflicted() {
			paths = append(paths, entry.Path)
		}
	}
	if len(paths) > 0 {
		return fmt.Errorf("svn left conflicts in %s", strings.Join(paths, ", "))
	}
	return nil
}

// lastChanges maps each path to the revision that it was last changed in.
func lastChanges(entries []svnEntry) map[string]string {
	revisions := map[string]string{}
	for _, entry := range entries {
		if entry.Status.LastChange.Revision != "" {
			revisions[entry.Path] = entry.Status.LastChange.Revision
		}
	}
	return revisions
}

func (w *workingCopy) report(into any, verb string, args ...string) error {
	out, err := w.svn(append([]string{verb, "--xml"}, args...)...)
	if err != nil {
		return err
	}
	if err := xml.Unmarshal([]byte(out), into); err != nil {
		return fmt.Errorf("cannot read the answer of svn %s: %w", verb, err)
	}
	return nil
}

func (w *workingCopy) info(args ...string) (svnPlace, error) {
	var info struct {
		Entry svnPlace `xml:"entry"`
	}
	err := w.report(&info, "info", args...)
	return info.Entry, err
}

func (w *workingCopy) status(option string) ([]svnEntry, error) {
	var status struct {
		// The paths of each changelist are apart from the rest.
		Groups []struct {
			Entries []svnEntry `xml:"entry"`
		} `xml:",any"`
	}
	err := w.report(&status, "status", "--quiet", option, "--", w.Dest)
	var entries []svnEntry
	for _, group := range status.Groups {
		entries = append(entries, group.Entries...)
	}
	return entries, err
}
