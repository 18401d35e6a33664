// Package config reads ansible.cfg and the ANSIBLE_* and HOIST_* variables into typed settings.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	pyini "hoist/runner/internal/base/py/ini"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/keyvalue"
)

// Config holds every setting that hoist honours. It is not changed once a run starts.
type Config struct {
	Paths
	Execution
	Variables
	Connection
	Escalation
	Output
	Sources
	Vault
	Galaxy

	// File is the absolute path of the ansible.cfg in use, or "".
	File string
	// Warnings are what the user should hear about the configuration.
	Warnings []*event.Warning

	ini      pyini.File
	env      Environment
	settings []Setting
}

// Environment looks up a variable, as os.LookupEnv does.
type Environment func(name string) (string, bool)

// Setting is one setting's value, and where that came from.
type Setting struct {
	Name string
	// Value is in the data model of package value.
	Value any
	// Origin is "default", "env: NAME" or the path of the file.
	Origin string
	// Keys are the setting's places in ansible.cfg, each as section.key. Env are its variables.
	Keys, Env []string
	Type      string
	Default   string
	Choices   []string
	Secret    bool
}

// OriginDefault is the origin of a setting that nothing set.
const OriginDefault = "default"

// Load reads the first ansible.cfg that exists, and the process's environment.
func Load() (*Config, error) {
	file, warnings := findFile(os.LookupEnv)
	c, err := Read(file, os.LookupEnv)
	if err != nil {
		return nil, err
	}
	c.Warnings = append(warnings, c.Warnings...)
	return c, nil
}

// Default returns the settings that apply with no file and an empty environment.
func Default() *Config {
	c, err := Read("", func(string) (string, bool) { return "", false })
	if err != nil {
		panic("config: a default is not valid: " + err.Error())
	}
	return c
}

// Read takes the settings from one file, which may be "", and from env.
func Read(file string, env Environment) (*Config, error) {
	c := &Config{env: env}
	if file != "" {
		c.File = ExpandPath(file, "")
		data, err := os.ReadFile(c.File)
		if err != nil {
			return nil, &diag.Error{Kind: diag.Usage, Msg: "Unable to read the configuration file: " + err.Error(), Cause: err}
		}
		c.ini, err = parseINI(data, c.File)
		if err != nil {
			return nil, err
		}
	}
	if err := c.fill(); err != nil {
		return nil, err
	}
	c.warnOfUnsupported()
	return c, nil
}

// findFile follows Ansible's search order.
func findFile(env Environment) (string, []*event.Warning) {
	var warnings []*event.Warning
	warn := func(format string, args ...any) {
		warnings = append(warnings, &event.Warning{Text: fmt.Sprintf(format, args...)})
	}
	if named, _ := env("ANSIBLE_CONFIG"); named != "" {
		named = ExpandPath(named, "")
		if info, err := os.Stat(named); err == nil && info.IsDir() {
			named = filepath.Join(named, "ansible.cfg")
		} else if errors.Is(err, fs.ErrNotExist) {
			warn("ANSIBLE_CONFIG names %s, which does not exist", named)
		}
		if readable(named) {
			return named, nil
		}
	}
	if local := ExpandPath("ansible.cfg", ""); readable(local) {
		dir := filepath.Dir(local)
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o002 == 0 {
			return local, warnings
		}
		warn("%s is a world writable directory, so its ansible.cfg is ignored. Name the file in ANSIBLE_CONFIG to use it.", dir)
	}
	for _, path := range []string{ExpandPath("~/.ansible.cfg", ""), "/etc/ansible/ansible.cfg"} {
		if readable(path) {
			return path, warnings
		}
	}
	return "", warnings
}

func readable(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	// Opening a pipe would use up its writer.
	if !info.Mode().IsRegular() {
		return true
	}
	file, err := os.Open(path)
	return err == nil && file.Close() == nil
}

// Classic reports whether templates give the results of ansible-core before 2.19.
// There, jinja2_native asked for the results that are now the default.
func (c *Config) Classic() bool {
	return c.Templating == "classic" && (!c.Jinja2Native || !c.IsSet("DEFAULT_JINJA2_NATIVE"))
}

// Combine overlays low with high as hash_behaviour says, and changes neither.
func (c *Config) Combine(low, high *value.Map) *value.Map {
	if c.HashBehaviour == "merge" {
		return value.Merge(low, high)
	}
	combined := low.Clone()
	combined.Update(high)
	return combined
}

// Settings returns every setting, sorted by name.
func (c *Config) Settings() []Setting {
	return slices.SortedFunc(slices.Values(c.settings), func(a, b Setting) int { return strings.Compare(a.Name, b.Name) })
}

// Setting finds a setting by its name, such as DEFAULT_FORKS.
func (c *Config) Setting(name string) (Setting, bool) {
	if i := slices.IndexFunc(c.settings, func(s Setting) bool { return s.Name == name }); i >= 0 {
		return c.settings[i], true
	}
	return Setting{}, false
}

// Get returns a setting's value, by a name such as DEFAULT_FORKS, in the data model of package value.
func (c *Config) Get(name string) (any, bool) {
	if name == "CONFIG_FILE" {
		if c.File == "" {
			return nil, true
		}
		return c.File, true
	}
	setting, ok := c.Setting(name)
	return setting.Value, ok
}

// Origin returns "default", "env: NAME" or the path of the file.
func (c *Config) Origin(name string) string {
	setting, _ := c.Setting(name)
	return cmp.Or(setting.Origin, OriginDefault)
}

// IsSet reports whether the file or the environment gave the named setting.
func (c *Config) IsSet(name string) bool { return c.Origin(name) != OriginDefault }

// Raw returns the text of any key in ansible.cfg.
func (c *Config) Raw(section, key string) (string, bool) {
	entry, ok := c.ini.Get(section, strings.ToLower(key))
	return keyvalue.Unquote(entry.Text), ok
}

// Option returns the text of a plugin's option: from the environment variable if that is set, else from the file.
func (c *Config) Option(variable, section, key string) (string, bool) {
	if text, ok := c.env(variable); ok {
		return text, true
	}
	return c.Raw(section, key)
}
