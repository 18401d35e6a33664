package playbook

import (
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
)

// includer is an include or an import that led to a place.
type includer struct {
	// folder is the folder in the file's name, as that was written, or else the path of a role.
	folder string
	// static is set for import_tasks.
	static, role bool
}

// findTasks finds a file of tasks where Ansible does, which is not always beside the file that names it.
func (l *load) findTasks(name string, c *Context, pos diag.Pos, static bool) (string, error) {
	folders := l.taskFolders(c, static)
	for _, folder := range folders {
		if path := under(folder, name); isFile(path) {
			return path, nil
		}
	}
	return "", notFound(pos, "the task file", name, folders)
}

// taskFolders lists the folders for findTasks, in order. The relative ones start where the command was typed.
func (l *load) taskFolders(c *Context, static bool) (folders []string) {
	playDir, leads := l.play.Dir, leadingFolders(c, static)
	if c.Role == nil {
		for _, lead := range leads {
			folders = append(folders, under(playDir, lead))
			if isInRole(playDir) {
				folders = append(folders, filepath.Join(playDir, "tasks"))
			}
			folders = append(folders, lead, playDir)
		}
		return append(folders, playDir)
	}
	part := "tasks"
	if c.Handler {
		part = "handlers"
	}
	around := func(base string, isRole bool) []string {
		near := []string{filepath.Join(base, part)}
		if isRole {
			near = append(near, filepath.Join(base, "tasks"))
		}
		return append(near, part, base, filepath.Join(playDir, part), playDir)
	}
	for _, lead := range leads {
		base := under(filepath.Join(c.Role.Path, part), lead)
		if filepath.Base(lead) == "tasks" { // as in "{{ role_path }}/tasks/NAME"
			folders = append(folders, filepath.Join(base, part))
			base = filepath.Dir(base)
		}
		folders = append(folders, around(base, !static || isInRole(base))...)
	}
	// An include prefers the role's own folders to those that the names lead to, and an import does not.
	if static {
		return append(folders, around(c.Role.Path, true)...)
	}
	return append(around(c.Role.Path, true), folders...)
}

// leadingFolders joins the folders in the names that led to c: that of the nearest name, then of the nearest two, and so on.
func leadingFolders(c *Context, static bool) (leads []string) {
	lead, whileLoading := "", static
	for _, by := range slices.Backward(c.includers) {
		if by.role && whileLoading { // a role's own imports know nothing of what included it
			break
		}
		whileLoading = whileLoading && by.static
		switch {
		case !filepath.IsAbs(lead):
			lead = filepath.Join(by.folder, lead)
		case !static:
			lead = by.folder
		}
		leads = append(leads, lead)
	}
	return leads
}

// isInRole reports whether a folder looks like a role, or lies directly in one.
func isInRole(folder string) bool {
	for _, root := range []string{folder, filepath.Dir(folder)} {
		for _, main := range []string{"tasks/main", "meta/main"} {
			path := filepath.Join(root, main)
			if pypath.Exists(path+".yml") || pypath.Exists(path+".yaml") || pypath.Exists(path) {
				return true
			}
		}
	}
	return false
}
