package lookups

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	pypath "hoist/runner/internal/base/py/path"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
)

func init() {
	template.RegisterLookup("file", eachText(file), template.Acts|template.SparesPreview|template.ReadsFiles) // reading a pipe empties it
	template.RegisterLookup("unvault", eachText(func(c *call, name string) ([]any, error) {
		content, err := readFile(c, name)
		return []any{content}, err
	}), template.ReadsFiles)
	template.RegisterLookup("template", eachText(renderTemplate), template.ReadsFiles)
	template.RegisterLookup("fileglob", eachText(fileglob))
}

// readFile finds a file of the project, and decrypts it if it is a vault.
func readFile(c *call, name string) (string, error) {
	path, err := c.Templar.FindForLookup("files", name)
	var data []byte
	if err == nil {
		data, err = c.Templar.ReadFile(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("Unable to access the file '%s': No such file or directory. %w", name, err)
	} else if err != nil {
		return "", fmt.Errorf("Unable to access the file '%s': %w", name, err)
	}
	return string(data), nil
}

func file(c *call, name string) ([]any, error) {
	content, err := readFile(c, name)
	if flag(c.Options, "lstrip", false) {
		content = strings.TrimLeftFunc(content, unicode.IsSpace)
	}
	if flag(c.Options, "rstrip", true) {
		content = strings.TrimRightFunc(content, unicode.IsSpace)
	}
	return []any{content}, err
}

func renderTemplate(c *call, name string) ([]any, error) {
	path, err := c.Templar.FindForLookup("templates", name)
	if err != nil {
		return nil, fmt.Errorf("the template file %s could not be found for the lookup: %w", name, err)
	}
	vars, isDict := c.Options.At("template_vars").(*value.Map)
	if given := c.Options.At("template_vars"); given != nil && !isDict {
		return nil, fmt.Errorf("template_vars must be a dict, not %s", value.TypeName(given))
	}
	v, err := c.Templar.RenderFileValue(path, template.FileOptions{
		Name: name, Vars: vars,
		VariableStart: c.Options.StrOr("variable_start_string", ""), VariableEnd: c.Options.StrOr("variable_end_string", ""),
		CommentStart: c.Options.StrOr("comment_start_string", ""), CommentEnd: c.Options.StrOr("comment_end_string", ""),
		NoTrimBlocks: !flag(c.Options, "trim_blocks", true), KeepText: !flag(c.Options, "convert_data", true),
	})
	if jinja.IsMissing(err) {
		return []any{err}, nil
	}
	return []any{v}, err
}

// fileglob gives the matches of the first folder that has any.
func fileglob(c *call, term string) (paths []any, err error) {
	dir, pattern := pypath.Split(term)
	var folders []string
	if dir == "" {
		for _, folder := range c.Templar.LookupPath() {
			folders = append(folders, filepath.Join(folder, "files"), folder)
		}
	} else if folder, err := c.Templar.FindForLookup("files", dir); err == nil {
		folders = []string{folder}
	} else {
		c.Templar.Warn("Unable to find '"+dir+"' in expected paths", c.Pos)
	}
	for _, folder := range folders {
		c.Templar.ReadsFile(folder + "/")
		for _, name := range listFolder(folder) {
			visible := name[0] != '.' || strings.HasPrefix(pattern, ".")
			if path := pypath.Join(folder, name); visible && pyre.Fnmatch(pattern, name) && pypath.IsFile(path) {
				paths = append(paths, path)
			}
		}
		if len(paths) > 0 {
			break
		}
	}
	return paths, nil
}

// listFolder keeps the file system's order, so that a template renders the same bytes as under Ansible.
// What cannot be listed is empty.
func listFolder(path string) []string {
	folder, err := os.Open(path + "/.")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return names
}
