package puppet

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
)

// Secrets are masked on the controller, and one that was cut or rewritten here would not be found there.
// So a host's text loses only the two things that are known to be the host's own: its node's name, and the environment's folder.

const onNode = " on node "

// withoutNode drops the node's name where the compiler adds it to an error. The result says whose it is.
func withoutNode(errors []string, nodeName func() string) []string {
	if !slices.ContainsFunc(errors, func(text string) bool { return strings.Contains(text, onNode) }) {
		return errors
	}
	name := nodeName()
	var plain []string
	for _, text := range errors {
		rest, named := strings.CutSuffix(text, onNode+name)
		if named {
			rest = strings.ReplaceAll(rest, " for "+name+" (", " (")
		}
		plain = append(plain, rest)
	}
	return plain
}

// relativePaths makes the paths under an environment's folder relative to it.
type relativePaths struct{ folder *strings.Replacer }

func newRelativePaths(fsys host.FS, environmentDir string) relativePaths {
	if environmentDir == "" {
		return relativePaths{strings.NewReplacer()}
	}
	pairs := []string{filepath.Clean(environmentDir) + "/", ""}
	if resolved, err := fsys.Resolve(environmentDir); err == nil {
		pairs = append(pairs, resolved+"/", "")
	}
	return relativePaths{strings.NewReplacer(pairs...)}
}

func (p relativePaths) text(text string) string { return p.folder.Replace(text) }

func (p relativePaths) resource(r *Resource) {
	r.File, r.Cause = p.text(r.File), p.text(r.Cause)
	for i := range r.Changes {
		r.Changes[i].Message = p.text(r.Changes[i].Message)
	}
}
