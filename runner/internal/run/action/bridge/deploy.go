// Package bridge holds the modules that the shipped Puppet roles and playbooks are made of.
package bridge

import (
	"fmt"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/puppet/deploy"
	"hoist/runner/internal/puppet/hiera"
	"hoist/runner/internal/run/action"
)

const collection = "hoist.bridge"

type deployParams struct {
	Settings settings `arg:"settings,required" doc:"The variables of the role puppet-setup."`
}

type deployResult struct {
	Changed bool   `out:"changed"`
	Round   string `out:"round"`
}

type snapshotResult struct {
	Path        string `out:"path"`
	Environment string `out:"environment"`
	Commit      string `out:"commit"`
}

func init() {
	action.Define(modspec.Spec{
		Name: "puppet_deploy", Collection: collection, Summary: "Makes a snapshot of each Puppet environment that the play's hosts follow.",
		Notes:  "Use it through the role `puppet-setup`. It runs on the bridge, in check mode and in a preview too.",
		Traits: modspec.Installs | modspec.ServesPlay | modspec.ChangesController | modspec.NoAsync,
	}, deployPlay)
	action.Define(modspec.Spec{
		Name: "puppet_snapshot", Collection: collection, Summary: "Says which of those snapshots is a host's own.",
		Notes:  "Use it through the role `puppet-setup`. It writes to nothing but the bridge's cache.",
		Traits: modspec.ReadsOnly | modspec.NoAsync,
	}, findSnapshot)
}

func deployPlay(c *action.Context, p *deployParams) (*action.Outcome, error) {
	var needs []need
	for _, host := range c.Play.Hosts() {
		// Such a host fails at its own turn, unless it has what it lacks by then, as a later batch has its facts.
		args, err := c.Play.ArgumentsOf(host)
		if err != nil || args == nil {
			continue
		}
		own, err := needOf(c, host, args)
		if err != nil {
			return nil, fmt.Errorf("for %s, %w", host, err)
		}
		needs = append(needs, own)
	}
	// Every batch comes to the task by the same route.
	r := roundNamed(c, c.Task.Route)
	r.Lock()
	defer r.Unlock()
	for _, earlier := range r.made {
		_ = deploy.Touch(earlier.Dir) // a later batch may need it, and its hosts report one that has gone
	}
	changed, err := r.add(c, &p.Settings, needs)
	// After a preview the cache has the snapshots, so the real run makes none.
	changed = changed && !c.Previewing()
	return action.Done(deployResult{Changed: changed, Round: c.Task.Route}, err)
}

func needOf(c *action.Context, host string, args *value.Map) (need, error) {
	var p deployParams
	if err := c.Spec.DecodeAction(args, &p); err != nil {
		return need{}, err
	}
	if s := p.Settings; s.HieraConfig != "" {
		if err := readsOnBridge(c, s.HieraConfig); err != nil {
			return need{}, err
		}
		if err := hiera.CheckBridge(bridgeData(c, host, s.HieraData, s.HieraConfig)); err != nil {
			return need{}, err
		}
	}
	return p.Settings.need()
}

func findSnapshot(c *action.Context, p *roundParams) (*action.Outcome, error) {
	own, err := p.snapshot(c)
	if err != nil {
		return nil, err
	}
	return action.Done(snapshotResult{Path: own.Dir, Environment: own.Environment, Commit: own.Commit}, nil)
}
