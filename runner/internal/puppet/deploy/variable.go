package deploy

import (
	"cmp"
	"fmt"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/puppet/mirror"
	"hoist/runner/internal/puppet/puppetfile"
)

// addVariableModules puts each of puppet_modules in the place of the Puppetfile's module of its name, or else in the moduledir.
func (p *plan) addVariableModules() {
	named := map[string]*part{}
	for _, part := range p.parts {
		named[part.Name] = part
	}
	for _, given := range p.source.Modules {
		module, err := given.declaration(p.moduleDir)
		old := named[module.Name]
		switch {
		case err != nil:
			p.faults = append(p.faults, placed(module.Pos, err))
		case old == nil:
			named[module.Name] = &part{Module: module, fromVariable: true}
			p.parts = append(p.parts, named[module.Name])
		case old.fromVariable:
			p.faults = append(p.faults, placed(module.Pos, fmt.Errorf("the module %s is given twice", module.Name)))
		default:
			module.Parent = old.Parent
			*old = part{Module: module, fromVariable: true}
		}
	}
}

func (m Module) declaration(moduleDir string) (module puppetfile.Module, err error) {
	module = puppetfile.Module{Pos: m.Pos, Parent: moduleDir, Repo: m.Repo, Version: m.Version}
	if !m.Pos.Known() {
		module.Pos = diag.Pos{File: "puppet_modules"}
	}
	module.Owner, module.Name, err = puppetfile.SplitTitle(m.Name)
	switch {
	case err != nil:
	case m.Repo != "":
		module.Kind, module.Version = puppetfile.Git, cmp.Or(m.Version, mirror.Head)
	case module.Owner == "":
		err = fmt.Errorf("the module %s has no repo, and its name lacks the owner that the Forge needs", m.Name)
	case strings.TrimPrefix(m.Version, ":") == puppetfile.Latest:
		module.Version = puppetfile.Latest
	case m.Version != "" && !puppetfile.IsExactVersion(m.Version):
		err = fmt.Errorf("%q is not a version of the Forge module %s: give an exact one, such as 1.10.0, or latest", m.Version, m.Name)
	}
	return module, err
}
