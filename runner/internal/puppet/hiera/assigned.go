package hiera

import (
	"maps"
	"os"
	"strings"

	"hoist/runner/internal/base/once"
)

var assignment = once.Regexp(`#.*|\$(\w+)\s*=\s*(?:'([^'\n]*)'|"([^"$\n]*)"|([a-z]\w*))`)

// readAssignments returns the plain texts that manifests/ gives each variable, as in `node default { $role = 'db' }`.
// What it misses, the watch finds on the host.
func (r *Repo) readAssignments() map[string][]string {
	assigned := map[string][]string{}
	for _, m := range r.tree.glob("manifests/**/*.pp") {
		content, _ := os.ReadFile(m.path()) // Puppet reports a manifest that cannot be read
		for _, found := range assignment().FindAllStringSubmatch(string(content), -1) {
			if variable := found[1]; variable != "" {
				assigned[variable] = append(assigned[variable], found[2]+found[3]+found[4])
			}
		}
	}
	return assigned
}

// assignedFiles returns the files that a source reads where manifests/ puts a slash into its variable.
func (r *Repo) assignedFiles(s source) []match {
	var found []match
	for _, variable := range s.variables() {
		if isReserved(variable) {
			continue
		}
		for _, text := range r.assignments()[variable] {
			if strings.Contains(text, "/") {
				found = append(found, s.resolve(answers{variable: text}, unknown)...)
			}
		}
	}
	return found
}

// hiddenFacts returns the files that a source reads where a manifest's variable hides the fact of the same name.
func (d *delivery) hiddenFacts(s source) []match {
	var found []match
	for _, p := range s.variablePieces() {
		_, answered := d.answers[p.variable]
		_, isName := IsName(p.variable)
		if !answered || isName || !d.answers.manifestMaySet(p) {
			continue
		}
		for _, text := range d.repo.assignments()[p.variable] {
			hidden := maps.Clone(d.answers)
			hidden[p.variable] = text
			found = append(found, s.resolve(hidden, unknown)...)
		}
	}
	return found
}
