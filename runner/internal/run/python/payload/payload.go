// Package payload packs a module of the user's for the host, with the module_utils that it imports.
package payload

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"hoist/runner/internal/base/filestamp"
	"hoist/runner/internal/module/foreign"
	"hoist/runner/internal/run/python/catalog"
)

// baseModules are what every Python module runs on. Since 2.19 the last two are imported by a computed name.
var baseModules = []string{"basic", "_internal._json._profiles._module_legacy_c2m", "_internal._json._profiles._module_legacy_m2c"}

const respawnFile = "ansible/module_utils/common/respawn.py"

// Payload is a module that is ready to send.
type Payload struct {
	// Job lacks what depends on the host.
	Job     foreign.Job
	Shebang []string
	// Core is nil for a module that needs none.
	Core   *catalog.Core
	stamps stamps
}

// stamps tell whether files are as they were read.
type stamps map[string]filestamp.Stamp

func stampOf(path string) (filestamp.Stamp, error) {
	stamp := filestamp.Of(path)
	if stamp.Exists() {
		return stamp, nil
	}
	_, err := os.Stat(path)
	return stamp, err
}

func (s stamps) current() bool {
	for path, then := range s {
		if now, _ := stampOf(path); now != then {
			return false
		}
	}
	return true
}

// Builder builds each payload once, and again if its files change. It is safe for concurrent use.
type Builder struct {
	Catalog *catalog.Catalog

	mu       sync.Mutex
	view     *catalog.View
	base     *bundle
	baseBlob foreign.Blob
	built    map[string]*Payload
}

// Build returns the payload of a module.
func (b *Builder) Build(module catalog.Plugin) (*Payload, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if view := b.Catalog.View(); view != b.view || b.base != nil && !b.base.stamps.current() {
		b.view, b.base, b.built = view, nil, map[string]*Payload{}
	}
	if known := b.built[module.Path]; known != nil && known.stamps.current() {
		return known, nil
	}
	before, err := stampOf(module.Path)
	if err != nil {
		return nil, err
	}
	source, err := Read(module.Path)
	if err != nil {
		return nil, err
	}
	p := &Payload{Job: foreign.Job{Style: source.Style, Path: module.Path}, Shebang: source.Shebang, stamps: stamps{module.Path: before}}
	if source.Style != foreign.Python {
		p.Job.Code = foreign.NewBlob(source.text)
	} else if err := b.pack(p, module, source.text); err != nil {
		return nil, err
	}
	b.built[module.Path] = p
	return p, nil
}

func (b *Builder) newBundle(core *catalog.Core) *bundle {
	return &bundle{
		catalog: b.Catalog, core: core, below: b.base, utilDirs: append(b.view.Dirs(catalog.ModuleUtils), filepath.Join(core.Dir, "module_utils")),
		files: map[string][]byte{}, isPackage: map[string]bool{}, stamps: stamps{},
	}
}

func (b *Builder) packBase(core *catalog.Core) (err error) {
	base := b.newBundle(core)
	base.files[foreign.NoLogFile] = foreign.NoLogSource
	for _, name := range baseModules {
		if strings.HasPrefix(name, "_") && !base.inCore("_internal") {
			continue
		}
		if err := base.need(coreUtils + "." + name); err != nil {
			return err
		}
	}
	b.baseBlob, err = base.archive()
	if err == nil {
		b.base = base
	}
	return err
}

func (b *Builder) pack(p *Payload, module catalog.Plugin, source []byte) (err error) {
	p.Core, err = b.Catalog.Core("the module " + module.Path)
	if err != nil {
		return err
	}
	if b.base == nil {
		if err := b.packBase(p.Core); err != nil {
			return err
		}
	}
	collection, short := catalog.Split(module.Name)
	p.Job.Entry = "ansible.modules." + strings.ReplaceAll(short, ".", "_")
	if collection != "" && collection != catalog.Builtin {
		p.Job.Entry = "ansible_collections." + collection + ".plugins.modules." + short
	}
	own, parts := b.newBundle(p.Core), strings.Split(p.Job.Entry, ".")
	own.putPackages(parts[:len(parts)-1])
	if err := own.put(p.Job.Entry, false, source); err != nil {
		return err
	}
	p.Job.Cold = own.has(respawnFile)
	if p.Job.Cold && own.inCore("_internal") {
		if err := own.need(coreUtils + "._internal._ansiballz._loader"); err != nil {
			return err
		}
	}
	maps.Copy(p.stamps, own.stamps)
	p.Job.Base = b.baseBlob
	p.Job.Code, err = own.archive()
	return err
}
