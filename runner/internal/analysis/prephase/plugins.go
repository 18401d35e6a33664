package prephase

import (
	"slices"
	"strings"

	"hoist/runner/internal/lang/template"
)

// What hoist's own plugins touch. Any other lookup may run a program or ask a server.
var (
	pureLookups = strings.Fields("config dict env flattened indexed_items inventory_hostnames items list nested random_choice sequence " +
		"subelements together varnames vars")
	fileLookups = strings.Fields("csvfile file fileglob filetree first_found ini template unvault")
	fileFilters = strings.Fields("fileglob realpath")
	fileTests   = strings.Fields("directory exists file is_dir is_file is_link is_mount is_same_file link link_exists mount same_file vaulted_file")
)

// plugin notes what one use of a lookup, a filter or a test depends on.
func (t *tracer) plugin(use template.Use) {
	name := use.Name
	for _, prefix := range []string{"ansible.builtin.", "ansible.legacy.", "community.general."} {
		name = strings.TrimPrefix(name, prefix)
	}
	switch {
	case use.Kind == template.LookupPlugin:
		t.lookup(name, use.File)
	case use.Kind == template.TestPlugin && slices.Contains(fileTests, name):
		t.looks = "the test " + name
	case use.Kind == template.FilterPlugin && slices.Contains(fileFilters, name):
		t.looks = "the filter " + name
	case use.Kind == template.FilterPlugin && (strings.HasSuffix(name, "random") || strings.HasSuffix(name, "shuffle")):
		t.chance = "the filter " + name
	}
}

// lookup is plugin for a lookup. file is its first term, if that is plain text.
func (t *tracer) lookup(name, file string) {
	t.lookups = t.lookups || name != "env"
	switch {
	case name == "random_choice":
		t.chance = "the lookup " + name
	case name == "inventory_hostnames":
		t.name("groups")
	case slices.Contains(pureLookups, name):
	case name == "file" && file != "":
		t.files = append(t.files, t.search(t.task, "files", file))
	case slices.Contains(fileLookups, name):
		t.looks = "the lookup " + name
	default:
		t.acts = "the lookup " + name
	}
}
