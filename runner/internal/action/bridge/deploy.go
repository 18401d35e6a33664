// Package bridge holds the modules that the shipped Puppet roles and playbooks are made of.
package bridge

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"hoist/runner/internal/action"
	"hoist/runner/internal/diag"
	"hoist/runner/internal/event"
	"hoist/runner/internal/modspec"
	"hoist/runner/internal/puppet/deploy"
	"hoist/runner/internal/puppet/environment"
	"hoist/runner/internal/puppet/hiera"
	"hoist/runner/internal/value"
)

const collection = "hoist.bridge"

type deployParams struct {
	sourceParams
	CacheDir     string `arg:"cache_dir,required" doc:"The folder on the bridge for mirrors and snapshots."`
	Kept         int    `arg:"snapshots_kept" default:"5" doc:"How many of the last used snapshots are kept."`
	GraceMinutes int    `arg:"grace_minutes" default:"60" doc:"How long any snapshot is kept after its last use."`
	ForgeURL     string `arg:"forge_url" doc:"Another Forge."`
	ForgeToken   string `arg:"forge_token,secret" doc:"That Forge's token."`
	HieraConfig  string `arg:"hiera_config" doc:"A hierarchy for the bridge's data, to be checked before any host is changed."`
	HieraData    string `arg:"hieradata" doc:"The folder of that data."`
}

// deployed is what a host is to apply.
type deployed struct {
	Snapshot    string `out:"snapshot" arg:"snapshot,required" doc:"The snapshot's folder."`
	Environment string `out:"environment" arg:"environment,required" doc:"The environment in it."`
	Commit      string `out:"commit" arg:"commit" doc:"The control repo's commit."`
	ModuleDir   string `out:"module_dir" arg:"module_dir" doc:"Where its fetched modules are."`
	Source      string `out:"source" arg:"source" doc:"Stands for the settings that it was made from."`
	Fetched     int    `out:"fetched" arg:"fetched" doc:"When its fetch began, in nanoseconds since hoist started."`
}

type deployResult struct {
	Changed bool       `out:"changed"`
	Hosts   *value.Map `out:"hosts"`
}

// playDeploys are a play's snapshots by sourceKey. A later batch finds its own here, and fetches nothing.
type playDeploys struct {
	sync.Mutex
	made map[string]deployed
}

// processStart ties deployed.Fetched to a clock that nobody sets.
var processStart = time.Now()

func init() {
	action.Define(modspec.Spec{
		Name: "puppet_deploy", Collection: collection, Summary: "Makes a snapshot of each Puppet environment that the play's hosts follow.",
		Notes:  "Use it through the role `puppet-setup`. It runs on the bridge, in check mode too.",
		Traits: modspec.Installs | modspec.ServesPlay | modspec.ChangesController | modspec.NoAsync,
	}, deployPlay)
}

func deployPlay(c *action.Context, p *deployParams) (*action.Outcome, error) {
	keyOf, sources, err := playSources(c)
	if err != nil {
		return nil, err
	}
	deploys, _ := c.Play.Keep(&playDeploys{made: map[string]deployed{}}).(*playDeploys)
	deploys.Lock()
	defer deploys.Unlock()
	for _, earlier := range deploys.made {
		_ = deploy.Touch(earlier.Snapshot) // a later batch may need it, and its hosts report one that has gone
	}
	sources = slices.DeleteFunc(sources, func(source deploy.Source) bool { return deploys.made[sourceKey(source)].Snapshot != "" })
	result := deployResult{Hosts: value.NewMap()}
	if result.Changed, err = deploys.add(c, p, sources); err != nil {
		return nil, err
	}
	for host, key := range keyOf.Fields() {
		result.Hosts.Set(host, value.From(deploys.made[value.Str(key)]))
	}
	return action.Done(result, nil)
}

// playSources returns the key of each host's source, and the distinct sources.
func playSources(c *action.Context) (keyOf *value.Map, sources []deploy.Source, err error) {
	keyOf = value.NewMap()
	listed := map[string]bool{}
	for _, host := range c.Play.Hosts() {
		// Such a host fails at its own turn, unless it has what it lacks by then, as a later batch has its facts.
		args, err := c.Play.ArgumentsOf(host)
		if err != nil || args == nil {
			continue
		}
		source, err := hostSource(c, host, args)
		if err != nil {
			return nil, nil, fmt.Errorf("for %s, %w", host, err)
		}
		key := sourceKey(source)
		keyOf.Set(host, key)
		if !listed[key] {
			listed[key] = true
			sources = append(sources, source)
		}
	}
	return keyOf, sources, nil
}

func hostSource(c *action.Context, host string, args *value.Map) (deploy.Source, error) {
	var p deployParams
	if err := c.Spec.DecodeAction(args, &p); err != nil {
		return deploy.Source{}, err
	}
	if p.HieraConfig != "" {
		if err := hiera.CheckBridge(bridgeData(c, host, p.HieraData, p.HieraConfig)); err != nil {
			return deploy.Source{}, err
		}
	}
	return p.source()
}

func (d *playDeploys) add(c *action.Context, p *deployParams, sources []deploy.Source) (changed bool, err error) {
	if len(sources) == 0 {
		return false, nil
	}
	snapshots, err := deploy.Deploy(c.Ctx, p.options(c), sources)
	if err != nil {
		return false, err
	}
	for i, snapshot := range snapshots {
		key := sourceKey(sources[i])
		d.made[key] = deployed{
			Snapshot: snapshot.Dir, Environment: snapshot.Environment, Commit: snapshot.Commit, ModuleDir: snapshot.ModuleDir,
			Source: key, Fetched: int(snapshot.Fetched.Sub(processStart)),
		}
		changed = changed || snapshot.Made
	}
	return changed, nil
}

func (p *deployParams) options(c *action.Context) deploy.Options {
	return deploy.Options{
		CacheDir: bridgePath(p.CacheDir), Kept: p.Kept, Grace: time.Duration(p.GraceMinutes) * time.Minute,
		ForgeURL: p.ForgeURL, ForgeToken: p.ForgeToken, Env: c.Env, LockTimeout: c.Play.LockTimeout(),
		Progress: func(done, total int) { c.Play.Progress(fmt.Sprintf("%d of %d", done, total)) },
		Warn:     func(text string) { c.Events.Emit(&event.Warning{Text: text}) },
		Waiting: func(holder string) {
			c.Events.Emit(&event.Notice{Text: "waiting for the Puppet cache, held by " + holder})
		},
		Secret: c.Templar.Secrets().AddPassword,
		Check:  checkSnapshot,
	}
}

// checkSnapshot finds what would fail every host, while the last good snapshot is still the newest.
func checkSnapshot(_ deploy.Source, snapshot deploy.Snapshot) error {
	dir := filepath.Join(snapshot.Dir, snapshot.Environment)
	_, err := environment.Read(dir)
	if err == nil {
		_, err = hiera.OpenRepo(dir, snapshot.Environment)
	}
	if err != nil {
		return fmt.Errorf("in the environment %s: %s", snapshot.Environment, diag.Line(err))
	}
	return nil
}
