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
)

// Options are what a command line says about the project. Only Config must be set.
type Options struct {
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
	// Preview leaves the fact cache as it is. FlushCache then does without it.
	Preview bool
	// Plugins is called once the project has its keyring, its loader and its extra variables. It may be nil.
	Plugins func(*Project) Plugins
}

// Plugins serves the user's own filters, tests, lookups, inventory plugins and vars plugins.
type Plugins interface {
	Templates() template.Plugins
	HasInventoryPlugin(name string) bool
	ParseInventory(ctx context.Context, name, source string, earlier inventory.Listing) (*inventory.Listing, error)
	PluginVars(dir string, entity inventory.Entity, files []*value.Map) ([]*value.Map, error)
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

	// skimmed holds the folders that NotePasswordsBeside has read.
	skimmed map[string]bool
	// plugins may be nil.
	plugins Plugins
}

// Open may prompt for vault passwords, and runs password and inventory scripts.
func Open(ctx context.Context, options Options) (*Project, error) {
	p := &Project{Config: options.Config, Secrets: options.Secrets, Events: options.Events, skimmed: map[string]bool{}}
	if p.Secrets == nil {
		p.Secrets = &secret.Set{}
	}
	if p.Events == nil {
		p.Events = event.Discard
	}
	if err := p.open(ctx, options); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Project) open(ctx context.Context, options Options) (err error) {
	for _, warning := range p.Config.Warnings {
		p.warn(warning)
	}
	openCache := factcache.Open
	if options.Preview {
		openCache = factcache.OpenReadOnly
	}
	p.FactCache, err = openCache(p.Config)
	if err != nil {
		return err
	}
	if err := p.openLoader(ctx, options.Vault); err != nil {
		return err
	}
	if err := p.readExtraVars(options); err != nil {
		return err
	}
	if options.Plugins != nil {
		p.plugins = options.Plugins(p)
	}
	p.openTemplates(ctx, p.plugins)
	if err := p.openInventory(ctx, options, p.plugins); err != nil {
		return err
	}
	if options.FlushCache && options.Preview {
		p.FactCache = nil
	} else if options.FlushCache {
		if err := p.flushFactCache(); err != nil {
			return err
		}
	}
	p.notePasswords()
	return nil
}

// Fork returns the project for a run that must leave no trace in it: with its own inventory, templates and events.
// It asks for no password, and runs no script.
func (p *Project) Fork(ctx context.Context, events event.Sink) *Project {
	fork := *p
	fork.Events, fork.Inventory = events, p.Inventory.Clone()
	fork.openTemplates(ctx, p.plugins)
	return &fork
}

func (p *Project) warn(w *event.Warning) { p.Events.Emit(w) }

func (p *Project) openLoader(ctx context.Context, sources vault.Sources) (err error) {
	warn := func(text string) { p.warn(&event.Warning{Text: text}) }
	p.Keyring, err = vault.Gather(ctx, p.Config, sources.WithConfigured(p.Config), warn)
	if err != nil {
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
	return nil
}

func (p *Project) openTemplates(ctx context.Context, plugins Plugins) {
	options := template.Options{
		Context: ctx, Secrets: p.Secrets,
		Classic: p.Config.Classic(), Loader: p.Loader, Warn: p.warn, Settings: p.Config,
		Hosts: func(pattern string) ([]string, error) {
			hosts, err := p.Inventory.Match(pattern)
			return inventory.Names(hosts), err
		},
	}
	if plugins != nil {
		options.Plugins = plugins.Templates()
	}
	p.Templates = template.New(options)
}

func (p *Project) openInventory(ctx context.Context, options Options, plugins Plugins) (err error) {
	load := inventory.Options{
		Sources: options.Inventory, Limit: options.Limit, Config: p.Config, Loader: p.Loader, Warn: p.warn,
		Templates: p.Templates, ExtraVars: p.ExtraVars, FactCache: p.FactCache,
	}
	if len(load.Sources) == 0 {
		load.Sources = p.Config.HostList
	}
	if plugins != nil {
		load.Plugin, load.HasOwnPlugin, load.VarsPlugins = plugins.ParseInventory, plugins.HasInventoryPlugin, plugins.PluginVars
	}
	p.Inventory, err = inventory.Load(ctx, load)
	return err
}

func (p *Project) flushFactCache() error {
	for _, name := range append(inventory.Names(p.Inventory.Hosts()), "localhost") {
		if err := p.FactCache.Clear(name); err != nil {
			return err
		}
	}
	return nil
}
