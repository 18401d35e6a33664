package bridge

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/module/bridge"
	"hoist/runner/internal/puppet/eyaml"
	"hoist/runner/internal/puppet/hiera"
	"hoist/runner/internal/run/action"
)

// bridgeData describes the Hiera data that the bridge keeps, for one host.
func bridgeData(c *action.Context, host, dir, config string) hiera.Bridge {
	data := hiera.Bridge{Dir: bridgePath(dir), Config: bridgePath(config), Host: host, Groups: []string{"all"}, Decrypt: c.Loader.Decrypt}
	if listed := c.Inventory.Host(host); listed != nil {
		data.Groups = c.Inventory.GroupsByRank(listed)
	}
	data.Warn = func(text string) { c.Events.Emit(&event.Warning{Text: text}) }
	data.Read = func(path string) ([]byte, error) {
		if yaml.IsVaultFile(path) {
			_, _ = c.Loader.LoadFile(path) // this makes each value a secret as YAML reads it, and ReadFile reports any fault
		}
		return c.Loader.ReadFile(path)
	}
	return data
}

// readsOnBridge ends a task of a preview if an earlier one changes any of the files or folders.
func readsOnBridge(c *action.Context, paths ...string) error {
	if !c.Previewing() {
		return nil
	}
	for i, path := range paths {
		paths[i] = bridgePath(path)
	}
	return c.Forecast.Reads(paths...)
}

func (in *playInputs) eyamlKeys(c *action.Context, privatePath, publicPath string) (*eyaml.Keys, error) {
	if privatePath == "" && publicPath == "" {
		return nil, nil
	}
	if privatePath == "" || publicPath == "" {
		return nil, errors.New("puppet_eyaml_private_key and puppet_eyaml_public_key go together, and only one is set")
	}
	return in.keys.Get(privatePath+"\x00"+publicPath, func() (*eyaml.Keys, error) {
		private, err := readKey(c, "puppet_eyaml_private_key", privatePath)
		if err != nil {
			return nil, err
		}
		public, err := readKey(c, "puppet_eyaml_public_key", publicPath)
		if err != nil {
			return nil, err
		}
		return eyaml.LoadKeys(private, public)
	})
}

// longestPath is shorter than any key, so that no error quotes one as the name of a missing file.
const longestPath = 512

// readKey takes a file's name, or the key itself, as a vault variable may hold it.
func readKey(c *action.Context, setting, given string) ([]byte, error) {
	if len(given) > longestPath || strings.Contains(given, "\n") {
		c.Templar.Secrets().AddFile(given)
		return []byte(given), nil
	}
	key, err := c.Loader.ReadFile(bridgePath(given))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", setting, err)
	}
	return key, nil
}

// answersOf returns the values of the plan's questions. A command that is not Puppet gives none, and the system's own name stands in.
func answersOf(answers bridge.Answers, questions []string, certName string) map[string]string {
	if answers.Variables != nil {
		return answers.Variables
	}
	if certName == "" {
		certName = strings.ToLower(answers.HostName)
	}
	short := func(name string) string { return strings.SplitN(name, ".", 2)[0] }
	names := map[hiera.NameKind]string{
		hiera.Certname: certName, hiera.ShortCertname: short(certName), hiera.FQDN: answers.HostName, hiera.Hostname: short(answers.HostName),
	}
	variables := map[string]string{}
	for _, question := range questions {
		if kind, isName := hiera.IsName(question); isName {
			variables[question] = names[kind]
		}
	}
	return variables
}
