package puppet

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

var (
	nodeSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m) on node (\S+)$`) })
	// temporaryName is the date, process and random part that Ruby adds to a file's name.
	temporaryName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`20\d{6}-\d+-[0-9a-z]{1,7}\b`) })
)

// withoutNode drops the node's name where the compiler adds it to any error. The result says whose it is.
func withoutNode(message string) string {
	found := nodeSuffix().FindStringSubmatch(message)
	if found == nil {
		return message
	}
	message = nodeSuffix().ReplaceAllString(message, "")
	return strings.ReplaceAll(message, " for "+found[1]+" (", " (")
}

// placeless rewrites what differs from host to host in the text of one and the same fault.
type placeless struct{ folder *strings.Replacer }

func newPlaceless(environmentDir string) placeless {
	if environmentDir == "" {
		return placeless{strings.NewReplacer()}
	}
	pairs := []string{filepath.Clean(environmentDir) + "/", ""}
	if resolved, err := filepath.EvalSymlinks(environmentDir); err == nil {
		pairs = append(pairs, resolved+"/", "")
	}
	return placeless{strings.NewReplacer(pairs...)}
}

func (p placeless) path(text string) string { return p.folder.Replace(text) }

func (p placeless) fault(text string) string {
	return temporaryName().ReplaceAllString(p.path(text), "XXXXXX")
}

func (p placeless) resource(r *Resource) {
	r.File, r.Cause = p.path(r.File), p.fault(r.Cause)
	for i := range r.Changes {
		r.Changes[i].Message = p.fault(r.Changes[i].Message)
	}
}
