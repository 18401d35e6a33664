package footprint

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/lang/template"
)

// What hoist's own plugins touch. Any other lookup may run a program or ask a server.
var (
	pureLookups = strings.Fields("config dict env flattened indexed_items inventory_hostnames items list nested random_choice sequence " +
		"subelements together varnames vars")
	fileLookups = strings.Fields("csvfile file fileglob filetree first_found ini template unvault")
	// indirectLookups read variables that the text of their terms does not show.
	indirectLookups = strings.Fields("template varnames vars")
	fileFilters     = strings.Fields("fileglob realpath")
	fileTests       = strings.Fields("directory exists file is_dir is_file is_link is_mount is_same_file link link_exists mount same_file vaulted_file")
)

// LookupFolder returns the subfolder in which a lookup seeks use.File, or "" if it is not known to read that.
func LookupFolder(use template.Use) string {
	if use.File == "" {
		return ""
	}
	switch fqcn.Short(use.Name) {
	case "file":
		return FilesFolder
	case "template":
		return TemplatesFolder
	}
	return ""
}

// LookupActs reports whether a lookup may run a program, write a file or ask a server.
func LookupActs(name string) bool {
	name = strings.TrimPrefix(fqcn.Short(name), "community.general.")
	return !slices.Contains(pureLookups, name) && !slices.Contains(fileLookups, name)
}

// plugin notes what one use of a lookup, a filter or a test depends on.
func (t *tracer) plugin(use template.Use) {
	name := strings.TrimPrefix(fqcn.Short(use.Name), "community.general.")
	switch {
	case use.Kind == template.LookupPlugin:
		t.lookup(name, use)
	case use.Kind == template.TestPlugin && slices.Contains(fileTests, name):
		t.OtherFiles = "the test " + name
	case use.Kind == template.FilterPlugin && slices.Contains(fileFilters, name):
		t.OtherFiles = "the filter " + name
	case use.Kind == template.FilterPlugin && (strings.HasSuffix(name, "random") || strings.HasSuffix(name, "shuffle")):
		t.Random = "the filter " + name
	}
}

func (t *tracer) lookup(name string, use template.Use) {
	t.lookups = t.lookups || name != "env"
	switch {
	case name == "random_choice":
		t.Random = "the lookup " + name
	case name == "inventory_hostnames":
		t.addName("groups")
	case slices.Contains(pureLookups, name):
	case LookupFolder(use) == FilesFolder:
		t.files = append(t.files, t.batch.search(t.task, FilesFolder, use.File))
	case slices.Contains(fileLookups, name):
		t.OtherFiles = "the lookup " + name
	default:
		t.Acts = "the lookup " + name
	}
}
