package playbook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

// MaxDepth bounds how deeply playbooks, roles and task files may include each other.
const MaxDepth = 200

// Renderer renders a value with the variables that a place in a play has before any host is known.
type Renderer func(c *Context, v any) (any, error)

type fileLoader interface {
	LoadFile(path string) (any, error)
}

// Loader reads playbooks, and what their includes name.
type Loader struct {
	Files  fileLoader
	Config *config.Config
	Events event.Sink
	Tags   Selection
	// ForceHandlers is the default of the play keyword.
	ForceHandlers bool
	// Renderer returns the renderer of a play that is still being loaded.
	Renderer func(*Play) Renderer
	// ShippedRoles returns the folder that is searched for a role last, if it has that role. It may be nil.
	ShippedRoles func(name string) (string, error)
	// Modules finds those that are not native. It may be nil.
	Modules ModuleFinder
	// Recover, if set, is told each entry that does not load, which is then left out.
	Recover func(error)
}

// load is one act of loading: a play, or one include at run time.
type load struct {
	*Loader
	play   *Play
	render Renderer
	added  *Additions
	// graph is nil outside roles.
	graph *roleGraph
}

// static renders a value that must be known when it is loaded.
func (l *load) static(c *Context, v any) (any, error) {
	switch v.(type) {
	case nil, string, bool, int:
		return v, nil
	}
	if items, ok := value.Items(v); ok && !slices.ContainsFunc(items, func(item any) bool { _, plain := item.(string); return !plain }) {
		return v, nil
	}
	l.noteVariation()
	return l.render(c, v)
}

// staticText is static for the name of a file or role.
func (l *load) staticText(c *Context, v any, pos diag.Pos) (string, error) {
	rendered, err := l.static(c, v)
	if err != nil {
		return "", diag.Syntaxf(pos, "the name %s is needed before the play runs: %w", value.Repr(v), err).
			WithHint("Only play variables, role variables and extra variables are known then. An include_* can use a host's too.")
	}
	return value.Str(rendered), nil
}

func (l *Loader) deprecated(pos diag.Pos, text string) {
	l.Events.Emit(&event.Warning{Text: text, Pos: pos, Deprecation: true})
}

// recoverFrom hands err to Recover, if there is one.
func (l *Loader) recoverFrom(err error) error {
	if err != nil && l.Recover != nil {
		l.Recover(err)
		return nil
	}
	return err
}

// entries reads a list of mappings.
func entries(v any, what string, pos diag.Pos) ([]*value.Map, error) {
	list, ok := v.(*value.List)
	if v == nil {
		return nil, nil
	} else if !ok {
		return nil, diag.Syntaxf(pos, "expected a list of %ss, but found a %s", what, value.TypeName(v)).
			WithHint("Each entry of a list starts with '- '.")
	}
	var maps []*value.Map
	for i, item := range list.Items {
		entry, ok := item.(*value.Map)
		if list.PosOf(i).Known() {
			pos = list.PosOf(i)
		}
		if !ok {
			return nil, diag.Syntaxf(pos, "a %s must be a mapping of keywords, but this is %s", what, value.Repr(item))
		}
		maps = append(maps, entry)
	}
	return maps, nil
}

// descend records that loading goes on in a file or role, and refuses to do so without end.
func descend(c *Context, path string, pos diag.Pos) error {
	c.files = extended(c.files, path)
	if len(c.files) > MaxDepth {
		return diag.Errorf(pos, "%s is nested more than %d levels deep: it includes itself, in a loop without end", path, MaxDepth)
	}
	return nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// under returns name as an absolute path, taking a relative one from folder.
func under(folder, name string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
		return filepath.Join(home, name[2:])
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	path, _ := filepath.Abs(filepath.Join(folder, name))
	return path
}

// notFound names what is missing, each folder that was tried, and the nearest name there.
func notFound(pos diag.Pos, what, name string, folders []string) *diag.Error {
	var tried []string
	for _, folder := range folders {
		folder = filepath.Dir(under(folder, name))
		if !slices.Contains(tried, folder) {
			tried = append(tried, folder)
		}
	}
	err := diag.Errorf(pos, "%s '%s' was not found in %s", what, name, strings.Join(tried, ":"))
	err.Cause = fs.ErrNotExist
	return err.WithHint(diag.SuggestFile(name, tried...))
}

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
