// Package python runs the user's own modules and plugins, on their own ansible-core. Nothing here starts Python before it is needed.
package python

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/vault"
	"hoist/runner/internal/run/python/catalog"
	"hoist/runner/internal/run/python/payload"
)

// Runtime serves one project. Its fields are set before a plugin needs them, and it is then safe for concurrent use.
type Runtime struct {
	Catalog *catalog.Catalog
	// Verbosity and Check are what plugins are told of the command line.
	Verbosity int
	Check     bool
	Events    event.Sink
	Keyring   *vault.Keyring
	Loader    *yaml.Loader
	ExtraVars *value.Map
	// FlushCache has inventory plugins ignore their caches.
	FlushCache bool

	config   *config.Config
	payloads payload.Builder
	workers  pool
	// functions remembers where each filter and test was found, and texts the files that were searched for them.
	functions, texts sync.Map
	// parsed holds the inventory sources that have been read once.
	parsed sync.Map
}

// New reads and starts nothing. Close ends whatever it starts later.
func New(cfg *config.Config) *Runtime {
	r := &Runtime{Catalog: catalog.New(cfg), config: cfg, Events: event.Discard}
	r.payloads.Catalog = r.Catalog
	return r
}

// AddPlaybooks takes in the plugins beside playbooks, which callbacks and the inventory need before those are loaded.
func (r *Runtime) AddPlaybooks(names []string) {
	for _, name := range names {
		path, _ := filepath.Abs(name)
		if _, err := os.Stat(path); err == nil {
			r.AddPlaybookDir(filepath.Dir(path))
		}
	}
}

// Close ends the helper process, and the interpreters that ran modules on the controller.
func (r *Runtime) Close() {
	r.workers.close()
	host.CloseInterpreters()
}

func (r *Runtime) warnOf(plugin catalog.Plugin) {
	for _, text := range plugin.Deprecations {
		r.Events.Emit(&event.Warning{Text: text, Deprecation: true})
	}
}

func (r *Runtime) warnf(format string, args ...any) {
	r.Events.Emit(&event.Warning{Text: fmt.Sprintf(format, args...)})
}
