package bridge

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/puppet/deploy"
	"hoist/runner/internal/puppet/mirror"
)

// settings are one host's variables of the role puppet-setup.
type settings struct {
	Repo        string `arg:"repo,required" doc:"The control repo: a git URL, or a path on the bridge."`
	Version     any    `arg:"version" doc:"Its branch, tag or commit."`
	Environment string `arg:"environment" doc:"The environment's name, in place of the branch's."`
	// Modules are read by hand, because a fault in one needs its line.
	Modules       []any  `arg:"modules" doc:"More modules, each with name, repo and version. They beat the Puppetfile's."`
	CacheDir      string `arg:"cache_dir,required" doc:"The folder on the bridge for mirrors and snapshots."`
	Kept          int    `arg:"snapshots_kept" doc:"How many of the last used snapshots are kept."`
	GraceMinutes  int    `arg:"grace_minutes" doc:"How long any snapshot is kept after its last use."`
	ForgeURL      string `arg:"forge_url" doc:"Another Forge."`
	ForgeToken    string `arg:"forge_token" doc:"That Forge's token."`
	HieraData     string `arg:"hieradata" doc:"The folder of the bridge's Hiera data."`
	HieraConfig   string `arg:"hiera_config" doc:"A hierarchy for that data."`
	OwnManifest   bool   `arg:"own_manifest" doc:"The host does not use environment.conf's manifest."`
	OwnModulePath bool   `arg:"own_modulepath" doc:"The host does not use environment.conf's modulepath."`
}

func (s *settings) need() (need, error) {
	version, err := versionText("puppet_repo_version", s.Version)
	if err != nil {
		return need{}, err
	}
	if s.Repo == "" {
		return need{}, errors.New("puppet_repo is empty")
	}
	source := deploy.Source{Repo: repoAddress(s.Repo), Version: version, Environment: s.Environment}
	for _, entry := range s.Modules {
		module, err := readModule(entry)
		if err != nil {
			return need{}, err
		}
		source.Modules = append(source.Modules, module)
	}
	return need{source: source, manifest: !s.OwnManifest, modulePath: !s.OwnModulePath}, nil
}

func readModule(entry any) (deploy.Module, error) {
	fields, ok := entry.(*value.Map)
	if !ok || !value.Truthy(fields.At("name")) {
		return deploy.Module{}, fmt.Errorf("each entry of puppet_modules is a mapping with a name, which %s is not", value.Repr(entry))
	}
	module := deploy.Module{Name: value.Str(fields.At("name")), Pos: fields.Pos}
	for name := range fields.Fields() {
		if name != "name" && name != "repo" && name != "version" {
			return module, diag.Errorf(fields.PosOf(name), "the module %s has the key %s: puppet_modules knows name, repo and version", module.Name, name)
		}
	}
	if repo := fields.At("repo"); value.Truthy(repo) {
		module.Repo = repoAddress(value.Str(repo))
	}
	if !fields.Has("version") {
		return module, nil
	}
	var err error
	module.Version, err = versionText("the version of "+module.Name, fields.At("version"))
	return module, diag.At(fields.PosOf("version"), err)
}

// versionText refuses a version whose spelling YAML has lost: 1.10 and 1.1 are one number, and two tags.
func versionText(what string, version any) (string, error) {
	// An empty one is what a variable that nobody set leaves, and must not pass for HEAD.
	if version == nil || version == "" {
		return "", fmt.Errorf("%s is empty", what)
	}
	switch version.(type) {
	case float64, bool, *value.Map, *value.List:
		return "", diag.Errorf(diag.Pos{}, "%s was read as the %s %s, which may not be what was written", what, value.TypeName(version), value.Repr(version)).
			WithHint(`Put it in quotes: "1.10" in YAML, and '"1.10"' in an INI inventory.`)
	}
	return value.Str(version), nil
}

// sourceKey is the same for equal sources, wherever their modules are written.
func sourceKey(source deploy.Source) string {
	words := []string{source.Repo, source.Version, source.Environment}
	for _, module := range source.Modules {
		words = append(words, module.Name, module.Repo, module.Version)
	}
	return strings.Join(words, "\x00")
}

func repoAddress(repo string) string {
	if mirror.IsPath(repo) {
		return bridgePath(repo)
	}
	return repo
}

// bridgePath expands a setting's path, which starts at the current folder and not at the playbook's. An empty one stays empty.
func bridgePath(path string) string {
	if path == "" {
		return ""
	}
	path = pypath.Expand(path)
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
