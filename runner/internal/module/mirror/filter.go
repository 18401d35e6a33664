package mirror

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

// filter holds the rules in force in one folder. The first that matches decides.
type filter []matcher

type matcher struct {
	Rule
	pattern *pattern
	// A rule from a folder's own file sees paths relative to that folder: without below, or with above before them.
	below, above string
}

func newFilter(rules []Rule, below, above string) (filter, error) {
	var f filter
	for _, rule := range rules {
		m := matcher{Rule: rule, below: below, above: above}
		if rule.Kind == '+' || rule.Kind == '-' {
			var err error
			m.pattern, err = compilePattern(rule.Pattern)
			if err != nil {
				return nil, fmt.Errorf("cannot read the pattern '%s': %w", rule.Pattern, err)
			}
		}
		f = append(f, m)
	}
	return f, nil
}

// atRoot returns the filter with the rules of the folders above a transfer's root, which a merge of /NAME asks for.
func (f filter) atRoot(fsys host.FS, root string) (filter, error) {
	absolute, err := filepath.Abs(root)
	for i := 0; err == nil && absolute != "/" && i < len(absolute); i++ {
		if absolute[i] == '/' {
			f, err = f.merge(fsys, absolute[:i+1], "", absolute[i+1:]+"/", true)
		}
	}
	return f, err
}

// enter returns the filter for the content of the folder at path, which the transfer calls name.
func (f filter) enter(fsys host.FS, folder, name string) (filter, error) {
	return f.merge(fsys, folder, tree.Join(name, ""), "", false)
}

// pass is enter for a folder that only leads to a source. As above the root, only a merge of /NAME reads its file.
func (f filter) pass(fsys host.FS, folder, name string) (filter, error) {
	return f.merge(fsys, folder, tree.Join(name, ""), "", true)
}

func (f filter) merge(fsys host.FS, folder, below, above string, outside bool) (filter, error) {
	for i, m := range slices.Backward(f) {
		if m.Kind != ':' || outside && !strings.HasPrefix(m.Pattern, "/") {
			continue
		}
		file := tree.Join(folder, path.Base(m.Pattern))
		text, err := fsys.ReadFile(file)
		if fsutil.Missing(err) || outside && errors.Is(err, fs.ErrPermission) {
			continue
		} else if err != nil {
			return nil, err
		}
		rules, err := ParseRules(Rule{Pattern: file, Modifiers: m.Modifiers}, string(text))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(rules, func(r Rule) bool { return r.Kind != '+' && r.Kind != '-' }) {
			return nil, fmt.Errorf("%s: only rsync knows merge and clear rules in a directory's own filter file", file)
		}
		added, err := newFilter(rules, below, above)
		if err != nil {
			return nil, err
		}
		f = slices.Concat(f[:i+1], added, f[i+1:])
	}
	return f, nil
}

// excludes reports whether the rules for which applies holds leave name out.
func (f filter) excludes(name string, isDir bool, applies func(Rule) bool) bool {
	for _, m := range f {
		if m.pattern == nil || !applies(m.Rule) {
			continue
		}
		if m.pattern.matches(m.above+strings.TrimPrefix(name, m.below), isDir) != m.has("!") {
			return m.Kind == '-'
		}
	}
	return false
}
