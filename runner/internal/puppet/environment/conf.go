// Package environment says which manifest and which folders of modules an environment uses.
package environment

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/once"
	pypath "hoist/runner/internal/base/py/path"
)

const confName = "environment.conf"

// Conf holds the settings of environment.conf that the bridge has to know. Puppet reads the others itself, on the host.
type Conf struct {
	dir                  string
	modulePath, manifest *setting
}

type setting struct {
	value string
	pos   diag.Pos
}

var (
	sectionLine = once.Regexp(`^\[(\w+)\]$`)
	settingLine = once.Regexp(`^(\w+)\s*=\s*["']?(.*?)\s*["']?$`)
)

// Read reads the environment in dir, which need not have the file.
func Read(dir string) (*Conf, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	text, err := root.ReadFile(confName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(diag.Pos{File: confName}, "cannot read the file: %w", err)
	}
	conf := &Conf{dir: dir}
	return conf, conf.parse(string(text))
}

// parse refuses what Puppet refuses, and like Puppet keeps the first of two settings with one name.
func (c *Conf) parse(text string) error {
	pos := diag.Pos{File: confName}
	inMain := true
	for line := range strings.Lines(text) {
		pos.Line++
		line = strings.TrimSpace(line)
		section, pair := sectionLine().FindStringSubmatch(line), settingLine().FindStringSubmatch(line)
		switch {
		case line == "" || line[0] == '#':
		case section != nil:
			inMain = section[1] == "main"
		case strings.HasPrefix(line, "\ufeff") || strings.Contains(line, "\x00"):
			return diag.Errorf(pos, "Puppet cannot read this file, which has a byte order mark or is UTF-16").
				WithHint("Save it as plain UTF-8.")
		case pair == nil:
			return diag.Errorf(pos, "this line is no setting: %s", line).WithHint("Write name = value, or start a comment with #.")
		case strings.Contains(pair[2], "{"):
			return diag.Errorf(pos, "Puppet cannot read the braces in %s", pair[1])
		case inMain && pair[1] == "environment_data_provider" && pair[2] == "hiera" && !pypath.IsFile(filepath.Join(c.dir, "hiera.yaml")):
			return diag.Errorf(pos, "hoist cannot honour environment_data_provider without a hiera.yaml").
				WithHint("Add one, of version 5.")
		case inMain && pair[1] == "modulepath" && c.modulePath == nil:
			c.modulePath = &setting{pair[2], pos}
		case inMain && pair[1] == "manifest" && c.manifest == nil:
			c.manifest = &setting{pair[2], pos}
		}
	}
	return nil
}
