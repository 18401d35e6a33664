package template

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/base/timezone"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// FileOptions are the parameters of the template module and the template lookup. The zero value gives their defaults.
type FileOptions struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	// NoTrimBlocks is trim_blocks: false.
	NoTrimBlocks, LstripBlocks bool
	// Newline is newline_sequence: "\n", "\r" or "\r\n".
	Newline string
	// Name is the template's name as the task wrote it, and Dest is where it goes: template_path and template_destpath.
	Name, Dest string
	// Vars are added to the scope. They are not rendered.
	Vars *value.Map
	// KeepText is the lookup's convert_data=false, which matters only in the classic dialect.
	KeepText bool
}

func (o *FileOptions) syntax(s jinja.Syntax) jinja.Syntax {
	s.BlockStart, s.BlockEnd = cmp.Or(o.BlockStart, s.BlockStart), cmp.Or(o.BlockEnd, s.BlockEnd)
	s.VariableStart, s.VariableEnd = cmp.Or(o.VariableStart, s.VariableStart), cmp.Or(o.VariableEnd, s.VariableEnd)
	s.CommentStart, s.CommentEnd = cmp.Or(o.CommentStart, s.CommentStart), cmp.Or(o.CommentEnd, s.CommentEnd)
	s.TrimBlocks, s.LstripBlocks, s.Newline = !o.NoTrimBlocks, o.LstripBlocks, cmp.Or(o.Newline, s.Newline)
	return s
}

// RenderFile renders a template file as the template module does.
func (t *Templar) RenderFile(path string, options FileOptions) (string, error) {
	options.KeepText = true
	folders := append(withTemplates(t.searchPath), withTemplates([]string{filepath.Dir(path)})...)
	v, err := checkOmitted(t.attempt(diag.Pos{}, func(t *Templar) any { return t.renderFile(path, &options, folders, true) }))
	if data, ok := v.(value.Bytes); ok || v == nil {
		return string(data), err
	}
	return value.Str(v), nil
}

// RenderFileValue renders a template file as the template lookup does: a sole value keeps its type, and may be deferred.
func (t *Templar) RenderFileValue(path string, options FileOptions) (any, error) {
	v := t.renderFile(path, &options, append([]string{filepath.Dir(path)}, withTemplates(t.LookupPath())...), false)
	if u, ok := v.(*jinja.Undefined); ok {
		return nil, u
	}
	return v, nil
}

func withTemplates(folders []string) (all []string) {
	for _, folder := range folders {
		all = append(all, filepath.Join(folder, "templates"), folder)
	}
	return all
}

func (t *Templar) renderFile(path string, options *FileOptions, folders []string, asText bool) any {
	syntax := options.syntax(t.engine.syntax)
	c, err := ReadBounded(t, path, func(path string) (*compiled, error) { return t.engine.file(fileKey{path, syntax, true}) })
	if err != nil {
		return jinja.Postpone(err)
	}
	if !strings.HasPrefix(c.text, headerMark) && !slices.ContainsFunc([]string{syntax.BlockStart, syntax.VariableStart, syntax.CommentStart},
		func(mark string) bool { return strings.Contains(c.text, mark) }) && !t.classic {
		return c.text // it is not a template, so even its line ends stay as they are
	}
	scope := &fileScope{outer: t, path: path, options: options, ofTask: asText}
	inner := t.over(overlay{options.Vars, scope})
	if scope.ofTask {
		inner.templateFolder = filepath.Dir(path)
	}
	result := inner.run(c, diag.Pos{File: path}, jinja.Settings{Load: t.loader(folders, c.syntax), Convert: t.converter(!options.KeepText)})
	v := inner.inDialect(c, result, !options.KeepText)
	if _, failed := v.(*jinja.Undefined); asText && t.classic && !failed {
		v, err = jinja.Str(v)
		if err != nil {
			return jinja.Postpone(err)
		}
	}
	v = c.withNewlines(v, syntax.Newline)
	t.noteRenderedFile(c, v)
	return v
}

type fileKey struct {
	path        string
	syntax      jinja.Syntax
	allowHeader bool
}

// file compiles a file again only if its content changed.
func (e *Engine) file(key fileKey) (*compiled, error) {
	data, encrypted, err := e.options.Loader.ReadPlain(key.path)
	if err != nil {
		return nil, err
	}
	c, ok := e.files.get(key)
	if !ok || c.text != string(data) || c.encrypted != encrypted {
		origin := jinja.Origin{Pos: diag.Pos{File: key.path, Line: 1}, WholeFile: true, Secret: encrypted}
		c = e.compile(string(data), origin, key.syntax, key.allowHeader)
		c.encrypted = encrypted
		if encrypted {
			e.options.Secrets.AddTemplate(c.text)
		}
		e.options.Secrets.NoteURLs(c.text)
		e.files.put(key, c)
	}
	return c, c.err
}

// loader finds what a template includes, imports or extends.
func (t *Templar) loader(folders []string, syntax jinja.Syntax) func(string) (*jinja.Template, error) {
	syntax.RawStrings = false
	return func(name string) (*jinja.Template, error) {
		if slices.Contains(strings.Split(name, "/"), "..") {
			return nil, notFound(name, nil).WithHint("A template cannot load another from above the folders that are searched.")
		}
		for _, folder := range folders {
			t.ReadsFile(filepath.Join(folder, name))
		}
		path, err := findLoaded(name, folders)
		if err != nil {
			return nil, err
		}
		c, err := t.engine.file(fileKey{path, syntax, false})
		if err != nil {
			return nil, err
		}
		return c.Template, nil
	}
}

// fileScope adds the variables that describe a template file. Each is computed only if it is read.
type fileScope struct {
	outer   *Templar
	path    string
	options *FileOptions
	// ofTask is set for the source of a template task. Unlike the lookup, that adds its folder to the search path.
	ofTask bool
}

var fileVariables = []string{
	"template_path", "template_fullpath", "template_destpath", "template_host", "template_run_date", "template_mtime", "template_uid", "ansible_managed",
}

func (s *fileScope) Names() []string {
	return append(slices.DeleteFunc(slices.Clone(s.outer.scope.Names()), func(name string) bool { return slices.Contains(fileVariables, name) }), fileVariables...)
}

func (s *fileScope) Lookup(name string) (any, bool) {
	switch name {
	case "template_path":
		return cmp.Or(s.options.Name, s.path), true
	case "template_fullpath":
		path, err := filepath.Abs(s.path)
		return path, err == nil
	case "template_destpath":
		if s.options.Dest == "" {
			return nil, true
		}
		return s.options.Dest, true
	case "template_host":
		name, err := os.Hostname()
		return name, err == nil
	case "template_run_date":
		return jinja.Naive(s.outer.Now(diag.Pos{File: s.path})), true
	case "template_mtime":
		return jinja.Naive(s.modified()), true
	case "template_uid":
		return s.owner()
	}
	v, ok := s.outer.scope.Lookup(name)
	if !ok && name == "ansible_managed" {
		return s.managed(), true
	}
	if ok && s.ofTask && name == "ansible_search_path" {
		return value.NewList(append(slices.Clip(value.Listify(v)), s.outer.PlaybookFolder(), filepath.Dir(s.path))...), true
	}
	return v, ok
}

func (s *fileScope) modified() time.Time {
	if info, err := os.Stat(s.path); err == nil {
		return info.ModTime().In(timezone.Local())
	}
	return timezone.Now()
}

func (s *fileScope) owner() (any, bool) {
	info, err := os.Stat(s.path)
	if err != nil {
		return nil, false
	}
	uid := int(info.Sys().(*syscall.Stat_t).Uid)
	if account, found := nss.UserByID(uid); found {
		return account.Name, true
	}
	return uid, true
}

// managed expands the setting ansible_managed. The file's name goes in as a variable, so that it is never rendered.
func (s *fileScope) managed() any {
	format, ok := s.outer.Settings().Get("DEFAULT_MANAGED_STR")
	if !ok || format == nil {
		return "Ansible managed"
	}
	text, err := jinja.Format(value.Str(format), nil, value.NewMap("host", "{{ template_host }}", "uid", "{{ template_uid }}", "file", "{{ template_path }}"))
	if err != nil {
		return jinja.Postpone(fmt.Errorf("the setting ansible_managed is not valid: %w", err))
	} else if strings.Contains(text, "%") {
		text = jinja.Strftime(text, s.modified(), true)
	}
	return value.Trust(text, diag.Pos{})
}
