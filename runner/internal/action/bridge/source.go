package bridge

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hoist/runner/internal/diag"
	"hoist/runner/internal/puppet/deploy"
	"hoist/runner/internal/puppet/mirror"
	"hoist/runner/internal/pypath"
	"hoist/runner/internal/value"
)

// sourceParams say what a host's environment is made from. Both modules take them.
type sourceParams struct {
	Repo        string `arg:"repo,required" doc:"The control repo: a git URL, or a path on the bridge."`
	Version     any    `arg:"version" default:"HEAD" doc:"Its branch, tag or commit."`
	Environment string `arg:"environment" doc:"The environment's name, in place of the branch's."`
	// Modules are read by hand, because a fault in one needs its line.
	Modules []any `arg:"modules" doc:"More modules, each with name, repo and version. They beat the Puppetfile's."`
}

func (p *sourceParams) source() (deploy.Source, error) {
	version, err := versionText("puppet_repo_version", p.Version)
	if err != nil {
		return deploy.Source{}, err
	}
	if p.Repo == "" {
		return deploy.Source{}, errors.New("puppet_repo is empty")
	}
	source := deploy.Source{Repo: repoAddress(p.Repo), Version: version, Environment: p.Environment}
	for _, entry := range p.Modules {
		module, err := readModule(entry)
		if err != nil {
			return deploy.Source{}, err
		}
		source.Modules = append(source.Modules, module)
	}
	return source, nil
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
	var err error
	module.Version, err = versionText("the version of "+module.Name, fields.At("version"))
	return module, diag.At(fields.PosOf("version"), err)
}

// versionText refuses a version whose spelling YAML has lost: 1.10 and 1.1 are one number, and two tags.
func versionText(what string, version any) (string, error) {
	switch version.(type) {
	case nil:
		return "", nil
	case float64, bool, *value.Map, *value.List:
		return "", diag.Errorf(diag.Pos{}, "%s was read as the %s %s, which may not be what was written", what, value.TypeName(version), value.Repr(version)).
			WithHint(`Put it in quotes: "1.10" in YAML, and '"1.10"' in an INI inventory.`)
	}
	return value.Str(version), nil
}

// sourceKey is the same for equal sources, and shows no password of a URL.
func sourceKey(source deploy.Source) string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q %q", source.Repo, source.Version, source.Environment)
	for _, module := range source.Modules {
		_, _ = fmt.Fprintf(hash, " %q %q %q", module.Name, module.Repo, module.Version)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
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
	path = pypath.ExpandUser(pypath.ExpandVars(path, os.LookupEnv), pypath.Home)
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
