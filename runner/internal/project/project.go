// Package project opens what every command needs: vault passwords, the loader, templates, the inventory and extra variables.
package project

import (
	"context"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/factcache"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/project/vault"
	"hoist/runner/internal/run/python"
)

// Options are what a command line says about the project. The zero value leaves everything to the configuration.
type Options struct {
	// Config is loaded if it is nil.
	Config *config.Config
	// Secrets is told what comes out of a vault. It is made if it is nil.
	Secrets *secret.Set
	// Events gets the warnings. It may be nil.
	Events event.Sink

	Inventory []string
	Limit     string
	// ExtraVars are each key=value text, JSON, YAML or @file; a later one beats an earlier one.
	ExtraVars []string
	// Vars are extra variables that need no parsing, and come before those. It may be nil.
	Vars  *value.Map
	Vault vault.Sources
	// FlushCache forgets the cached facts of every host.
	FlushCache bool
	// Python serves the user's own plugins. It is made if it is nil, and is closed with the project.
	Python *python.Runtime
}

// Project is shared by everything in a run.
type Project struct {
	Config    *config.Config
	Secrets   *secret.Set
	Events    event.Sink
	Keyring   *vault.Keyring
	Vaults    *Vaults
	Loader    *yaml.Loader
	Templates *template.Engine
	Inventory *inventory.Inventory
	ExtraVars *value.Map
	// FactCache is nil, and keeps nothing, unless facts outlive the run.
	FactCache *factcache.Cache
	Python    *python.Runtime

	// skimmed holds the folders that NotePasswordsBeside has read.
	skimmed map[string]bool
}

// Close ends the Python processes that the project has started.
func (p *Project) Close() {
	if p.Python != nil {
		p.Python.Close()
	}
}

// Open may prompt for vault passwords, and runs password and inventory scripts.
func Open(ctx context.Context, options Options) (*Project, error) {
	p := &Project{Config: options.Config, Secrets: options.Secrets, Events: options.Events, skimmed: map[string]bool{}}
	if p.Secrets == nil {
		p.Secrets = &secret.Set{}
	}
	if p.Events == nil {
		p.Events = event.SinkFunc(func(event.Event) {})
	}
	for _, step := range []func(context.Context, Options) error{p.openConfig, p.openLoader, p.readExtraVars, p.openInventory} {
		if err := step(ctx, options); err != nil {
			if options.Python == nil {
				p.Close()
			}
			return nil, err
		}
	}
	p.notePasswords()
	return p, nil
}

func (p *Project) warn(w *event.Warning) { p.Events.Emit(w) }

func (p *Project) openConfig(context.Context, Options) (err error) {
	if p.Config == nil {
		if p.Config, err = config.Load(); err != nil {
			return err
		}
	}
	for _, warning := range p.Config.Warnings {
		p.warn(warning)
	}
	p.FactCache, err = factcache.Open(p.Config)
	return err
}

func (p *Project) openLoader(ctx context.Context, options Options) (err error) {
	warn := func(text string) { p.warn(&event.Warning{Text: text}) }
	if p.Keyring, err = vault.Gather(ctx, p.Config, options.Vault.WithConfigured(p.Config), warn); err != nil {
		return err
	}
	p.Loader = &yaml.Loader{
		Decrypt:       p.Keyring.Decrypt,
		Secrets:       p.Secrets,
		Warn:          func(text string, pos diag.Pos) { p.warn(&event.Warning{Text: text, Pos: pos}) },
		DuplicateKeys: p.Config.DuplicateDictKey,
	}
	p.Vaults = &Vaults{secrets: p.Secrets}
	if len(p.Keyring.Secrets) > 0 {
		p.Vaults.quiet = &yaml.Loader{Decrypt: p.Keyring.Decrypt, Secrets: p.Secrets}
	}
	if p.Python = options.Python; p.Python == nil {
		p.Python = python.New(p.Config)
	}
	p.Python.Events, p.Python.Keyring, p.Python.Loader, p.Python.FlushCache = p.Events, p.Keyring, p.Loader, options.FlushCache
	p.Templates = template.New(template.Options{
		Plugins: p.Python.Templates(), Context: ctx, Secrets: p.Secrets,
		Classic: p.Config.Classic(), Loader: p.Loader, Warn: p.warn, Config: p.Config.Get, Settings: p.Config,
		Hosts: func(pattern string) ([]string, error) {
			hosts, err := p.Inventory.Match(pattern)
			return inventory.Names(hosts), err
		},
	})
	return nil
}

func (p *Project) openInventory(ctx context.Context, options Options) (err error) {
	sources := options.Inventory
	if len(sources) == 0 {
		sources = p.Config.HostList
	}
	p.Python.ExtraVars = p.ExtraVars
	p.Inventory, err = inventory.Load(ctx, inventory.Options{
		Plugin: p.Python.ParseInventory, HasOwnPlugin: p.Python.HasInventoryPlugin, VarsPlugins: p.Python.PluginVars,
		Sources: sources, Limit: options.Limit, Config: p.Config, Loader: p.Loader, Warn: p.warn,
		Templates: p.Templates, ExtraVars: p.ExtraVars, FactCache: p.FactCache,
	})
	if err != nil || !options.FlushCache {
		return err
	}
	for _, name := range append(inventory.Names(p.Inventory.Hosts()), "localhost") {
		if err := p.FactCache.Clear(name); err != nil {
			return err
		}
	}
	return nil
}
