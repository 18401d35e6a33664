package control

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/diag"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type includeVarsParams struct {
	File          string   `arg:"file" alias:"_raw_params" use:"vars_file" doc:"The file to read, looked for under vars/ too."`
	Dir           string   `arg:"dir" use:"vars_folder" doc:"A folder whose files are read in order."`
	Name          string   `arg:"name" use:"variable_name" doc:"Put everything that is read under this one variable."`
	Depth         int      `arg:"depth" default:"0" null:"unset" doc:"How many levels of dir to read; 0 is all."`
	FilesMatching string   `arg:"files_matching" doc:"Read only the files whose names match this regular expression."`
	IgnoreFiles   any      `arg:"ignore_files" doc:"Skip the files whose names end in a match of one of these regular expressions."`
	Extensions    []string `arg:"extensions" default:"json,yaml,yml" doc:"The extensions that the files in dir may have."`
	IgnoreUnknown bool     `arg:"ignore_unknown_extensions" default:"false" null:"off" doc:"Skip files with other extensions, rather than fail."`
	HashBehaviour string   `arg:"hash_behaviour" choices:"replace,merge" null:"unset" doc:"Whether a mapping replaces an existing one or merges into it."`
}

func init() {
	var exclusive [][]string
	for _, name := range []string{"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"} {
		exclusive = append(exclusive, []string{"file", name})
	}
	action.Define(modspec.Spec{
		Name: "include_vars", Summary: "Reads variables from a file or a folder.",
		Traits: onVariables | modspec.FreeForm | modspec.SetsFacts | modspec.FilesOnly,
		Rules:  modspec.Rules{Exclusive: exclusive, OneOf: [][]string{{"file", "dir"}}},
	}, includeVars)
}

func includeVars(c *action.Context, p *includeVarsParams) (*action.Outcome, error) {
	var vars *value.Map
	files, err := p.files(c)
	if err == nil {
		vars, err = readVariables(c, files)
	}
	if err != nil {
		return action.Done(value.NewMap("message", err.Error(), "ansible_included_var_files", value.NewList(), "ansible_facts", value.NewMap()), err)
	}
	if p.Name != "" {
		vars = value.NewMap(p.Name, vars)
	}
	if p.HashBehaviour == "merge" {
		existing := value.NewMap()
		for name := range vars.Fields() {
			if v, ok := c.Templar.Scope().Lookup(name); ok {
				existing.Set(name, v)
			}
		}
		if existing.Len() > 0 {
			vars = value.Merge(existing, vars)
		}
	}
	outcome := action.NewOutcome(value.NewMap("ansible_included_var_files", value.Strings(files), "ansible_facts", vars))
	outcome.Effects = []action.Effect{action.IncludeVars{Vars: vars}}
	outcome.Unrendered = true
	outcome.Secret = slices.ContainsFunc(files, yaml.IsVaultFile)
	return outcome, nil
}

// overlay is the variables of several files, as they were when a host last read them.
type overlay struct {
	mu     sync.Mutex
	layers []*value.Map
	vars   *value.Map
}

// readVariables lays each file's variables over those before it. Hosts that read the same content get the same map.
func readVariables(c *action.Context, files []string) (*value.Map, error) {
	var layers []*value.Map
	for _, path := range files {
		data, err := c.Loader.LoadFile(path)
		if err != nil {
			return nil, err
		}
		if layer, ok := data.(*value.Map); ok {
			layers = append(layers, layer)
		} else if data != nil {
			return nil, diag.Errorf(diag.Pos{File: path, Line: 1}, "'%s' must be stored as a dictionary/hash", path)
		}
	}
	if len(layers) == 1 {
		return layers[0], nil
	}
	last, _ := c.Play.Keep("include_vars "+strings.Join(files, "\x00"), &overlay{}).(*overlay)
	return last.of(layers), nil
}

func (o *overlay) of(layers []*value.Map) *value.Map {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.vars == nil || !slices.Equal(o.layers, layers) {
		o.layers, o.vars = layers, value.NewMap()
		for _, layer := range layers {
			o.vars.Update(layer)
		}
	}
	return o.vars
}

func (p *includeVarsParams) files(c *action.Context) ([]string, error) {
	if p.Dir == "" && p.File == "" {
		return nil, errors.New("Could not find file on the controller: its name is empty")
	} else if p.Dir == "" {
		path, err := c.Templar.FindFile("vars", strings.TrimRight(p.File, "\n"))
		return []string{path}, err
	}
	root := p.root(c)
	c.Templar.ReadsFile(root)
	if info, err := os.Stat(root); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s directory does not exist", root)
	} else if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", root)
	}
	files, err := p.walk(root, 1)
	// Folders are read in the order of their whole paths, in which a-b comes before a/b.
	slices.SortStableFunc(files, func(a, b string) int { return strings.Compare(filepath.Dir(a), filepath.Dir(b)) })
	return files, err
}

// root finds dir: beside the task's file, or under its role's vars. A role that lacks vars/NAME means the playbook's.
func (p *includeVarsParams) root(c *action.Context) string {
	role, _ := c.Templar.Scope().Lookup("role_path")
	first, _, _ := strings.Cut(p.Dir, "/")
	switch {
	case filepath.IsAbs(p.Dir):
		return p.Dir
	case role == nil:
		return filepath.Join(filepath.Dir(c.Pos.File), p.Dir)
	case first != "vars":
		return filepath.Join(value.Str(role), "vars", p.Dir)
	}
	own := filepath.Join(value.Str(role), p.Dir)
	if _, err := os.Stat(own); err == nil {
		return own
	}
	return filepath.Join(c.Templar.PlaybookFolder(), p.Dir)
}

// walk lists a folder's own files, then those of its subfolders.
func (p *includeVarsParams) walk(folder string, depth int) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var own, nested []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, statErr := os.Stat(path)
		switch {
		case err != nil:
			return nil, err
		case statErr != nil: // a dangling link
		case !info.IsDir():
			var wanted bool
			wanted, err = p.wants(path)
			if wanted {
				own = append(own, path)
			}
		case p.Depth == 0 || depth < p.Depth:
			var more []string
			more, err = p.walk(path, depth+1)
			nested = append(nested, more...)
		}
	}
	return append(own, nested...), err
}

func (p *includeVarsParams) wants(path string) (bool, error) {
	name := filepath.Base(path)
	if found, err := search(p.FilesMatching, name); err != nil || !found {
		return false, err
	}
	ignored := value.Listify(p.IgnoreFiles)
	if text, ok := p.IgnoreFiles.(string); ok {
		ignored = value.Strings(strings.Fields(text)).Items
	}
	for _, pattern := range ignored {
		if found, err := search(value.Str(pattern)+"$", name); err != nil || found {
			return false, err
		}
	}
	known := slices.Contains(p.Extensions, strings.TrimPrefix(filepath.Ext(name), "."))
	if !known && !p.IgnoreUnknown {
		return false, fmt.Errorf("'%s' does not have a valid extension: %s", path, strings.Join(p.Extensions, ", "))
	}
	return known, nil
}

func search(pattern, text string) (bool, error) {
	compiled, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, fmt.Errorf("invalid regular expression %q: %w", pattern, err)
	}
	match, err := compiled.Search(text)
	return match != nil, err
}
