// Package facts gathers what Ansible's setup module does, from /proc, /sys and netlink, with all subsets at once.
package facts

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

type setupParams struct {
	Subsets  []string `arg:"gather_subset" default:"all" doc:"The subsets to gather, besides min. A leading ! leaves one out; '!all,!min' leaves out all but those named."`
	Timeout  int      `arg:"gather_timeout" default:"10" doc:"Seconds to wait for a mount, a name server or a system tool."`
	Filter   []string `arg:"filter" null:"checked" doc:"Return only the facts whose names match one of these globs."`
	FactPath string   `arg:"fact_path,path" default:"/etc/ansible/facts.d" doc:"The folder whose *.fact files (JSON, INI or programs) become ansible_local."`
}

type gatherParams struct {
	setupParams
	Parallel *bool `arg:"parallel" doc:"Changes nothing: the native subsets always run at once, and several fact modules in turn."`
}

const (
	defaultTimeout = 10 * time.Second
	// lateness lets a gatherer that met the timeout itself hand in what it has.
	lateness = time.Second
)

func init() {
	const notes = "The python facts are read from the interpreter's files, and are those of 3.11.0 on a host with no Python. " +
		"Facts for distributions other than Debian, and for LVM, SELinux, bonds and DMI, were tried on sample files alone."
	traits := modspec.ReadsOnly | modspec.SetsFacts | modspec.GathersFacts
	module.Define(modspec.Spec{Name: "setup", Summary: "Gathers facts about a host.", Notes: notes, Traits: traits}, setup)
	module.Define(modspec.Spec{
		Name: "gather_facts", Summary: "Gathers facts as the start of a play does.", Traits: traits, HandsTo: []string{"setup"},
	}, func(c *host.Call, p *gatherParams) (*module.Result, error) { return setup(c, &p.setupParams) })
}

func setup(c *host.Call, p *setupParams) (*module.Result, error) {
	if len(p.Subsets) == 0 {
		p.Subsets = []string{"all"}
	}
	chosen, err := choose(p.Subsets)
	if err != nil {
		return nil, err
	}
	base := probe{tree: tree{fsys: c.FS}, call: c, timeout: time.Duration(p.Timeout) * time.Second, factPath: p.FactPath}
	if base.timeout <= 0 {
		base.timeout = defaultTimeout
	}
	if len(c.Payload) > 0 {
		if err := wire.Unpack(c.Payload, &base.options); err != nil {
			return nil, err
		}
	}
	all, err := gather(base, slices.DeleteFunc(chosen, func(s subset) bool { return !mayMatch(p.Filter, s.prefix()) }))
	if err != nil {
		return nil, err
	}
	all.Update(value.NewMap("gather_subset", value.Strings(p.Subsets), "module_setup", true))
	kept := filtered(all, p.Filter)
	if c.Previewing() {
		noteVarying(c, kept)
	}
	return &module.Result{Facts: kept}, nil
}

// gathered is what one gatherer found.
type gathered struct {
	facts    *value.Map
	warnings []string
	err      error
}

func gather(base probe, chosen []subset) (*value.Map, error) {
	c := base.call
	limited, cancel := context.WithTimeout(c.Ctx, base.timeout+lateness)
	defer cancel()
	var collect []func() gathered
	for _, s := range chosen {
		ctx := limited
		if s.foreign {
			ctx = c.Ctx
		}
		for _, gatherer := range s.gatherers {
			collect = append(collect, s.start(ctx, base, gatherer))
		}
	}
	all := value.NewMap()
	for _, wait := range collect {
		found := wait()
		if found.err != nil {
			return nil, found.err
		}
		all.Update(found.facts)
		for _, warning := range found.warnings {
			c.Warnf("%s", warning)
		}
	}
	return all, c.Ctx.Err()
}

func (s subset) start(ctx context.Context, p probe, gatherer func(*probe) any) func() gathered {
	p.call = &host.Call{Ctx: ctx, Host: p.call.Host, Request: p.call.Request}
	wait := start(func() (found gathered) {
		defer func() {
			if fault := recover(); fault != nil {
				found.err = fmt.Errorf("a fault in hoist stopped the gathering of the %s facts: %v", s.name, fault)
			}
		}()
		plain, _ := value.From(gatherer(&p)).(*value.Map)
		named := value.NewMap()
		for name, v := range plain.Fields() {
			named.Set(s.prefix()+strings.ReplaceAll(name, "-", "_"), v)
		}
		return gathered{facts: named, warnings: p.warnings}
	})
	return func() gathered {
		found, finished := wait(ctx)
		if !finished {
			found.warnings = []string{"Some " + s.name + " facts are missing: they were not gathered within gather_timeout."}
		}
		return found
	}
}

// mayMatch reports whether a filter could keep a fact with this prefix. It spares running Facter for nothing.
func mayMatch(filter []string, prefix string) bool {
	return len(filter) == 0 || prefix == ansiblePrefix || slices.ContainsFunc(filter, func(pattern string) bool {
		fixed := pattern[:strings.IndexAny(pattern+"*", "*?[")]
		return strings.HasPrefix(fixed, prefix) || strings.HasPrefix(prefix, fixed)
	})
}

func filtered(all *value.Map, filter []string) *value.Map {
	if len(filter) == 0 {
		return all
	}
	kept := value.NewMap()
	for name, v := range all.Fields() {
		if slices.ContainsFunc(filter, func(pattern string) bool {
			return pattern == "" || pyre.Fnmatch(pattern, name) || pyre.Fnmatch(ansiblePrefix+pattern, name)
		}) {
			kept.Set(name, v)
		}
	}
	return kept
}
