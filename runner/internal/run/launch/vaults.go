package launch

import (
	"path/filepath"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// noteVaults tells the project where a play's vaults may be, before the first play runs.
func (l *Launch) noteVaults(play *playbook.Play) {
	vaults := l.Project.Vaults
	if len(l.Playbooks) == 0 || !vaults.Wanted() {
		return
	}
	l.noteVaultsAround(play.Dir)
	for _, role := range play.Roles {
		vaults.InRole(role.Path)
	}
	for _, entry := range play.VarsFiles {
		l.noteVarsFiles(play.Dir, entry)
	}
	play.Body.Walk(func(task *playbook.Task) {
		for _, param := range task.Module.Spec.ParamsFor(modspec.VarsFile) {
			l.noteVarsFiles(play.Dir, param.In(task.Args))
		}
	})
}

// noteLaterPlaybooks covers the playbooks that are loaded only after another has run. Any file beside them may be theirs.
func (l *Launch) noteLaterPlaybooks() {
	for i, name := range l.Playbooks {
		path, err := filepath.Abs(name)
		if i > 0 && err == nil && pypath.Exists(path) {
			l.noteVaultsAround(filepath.Dir(path))
			l.noteVarsFiles(filepath.Dir(path), value.NewList("{{ name }}.yml", "{{ name }}.yaml"))
		}
	}
}

// noteVaultsAround covers the usual places of a playbook's folder, where includes find what cannot be told in advance.
func (l *Launch) noteVaultsAround(dir string) {
	vaults := l.Project.Vaults
	vaults.Beside(dir)
	vaults.InRole(dir)
	vaults.InRoles(filepath.Join(dir, "roles"))
	for _, folder := range l.Project.Config.RolesPath {
		vaults.InRoles(folder)
	}
}

var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// noteVarsFiles takes a tag in a file's name to stand for anything.
func (l *Launch) noteVarsFiles(dir string, names any) {
	for _, name := range value.Listify(names) {
		text, _ := value.Text(name)
		text = strings.ReplaceAll(text, "{{ playbook_dir }}", dir)
		parts := secret.BetweenTags(text)
		if strings.Join(parts, "") == "" {
			continue // it may be any file
		}
		for i, part := range parts {
			parts[i] = globEscapes.Replace(part)
		}
		pattern := strings.Join(parts, "*")
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(globEscapes.Replace(dir), pattern)
		}
		l.Project.Vaults.Matching(pattern)
	}
}
