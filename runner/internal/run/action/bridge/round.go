package bridge

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/puppet/deploy"
	"hoist/runner/internal/puppet/environment"
	"hoist/runner/internal/puppet/hiera"
	"hoist/runner/internal/run/action"
)

// A round is one look at the repositories, for all hosts and batches of a play. Each puppet_deploy task has its own.
// A snapshot that is added later has the commits that the round first saw.
type round struct {
	sync.Mutex
	memory deploy.Memory
	// made and failed are by the key of a need.
	made   map[string]deploy.Snapshot
	failed map[string]error
}

// A need is a source, and the settings of environment.conf that its hosts rely on.
type need struct {
	source               deploy.Source
	manifest, modulePath bool
}

func roundNamed(c *action.Context, name string) *round {
	r, _ := c.Play.Keep("round "+name, &round{made: map[string]deploy.Snapshot{}, failed: map[string]error{}}).(*round)
	return r
}

// roundParams lead a host's task to its snapshot.
type roundParams struct {
	Round    string   `arg:"round" doc:"What puppet_deploy returned under that name."`
	Settings settings `arg:"settings,required" doc:"The variables of the role puppet-setup."`
}

// snapshot returns the host's own. It is made now if the host's settings were not known when the round began.
func (p *roundParams) snapshot(c *action.Context) (deploy.Snapshot, error) {
	own, err := p.Settings.need()
	if err != nil {
		return deploy.Snapshot{}, err
	}
	r, key := roundNamed(c, p.Round), sourceKey(own.source)
	r.Lock()
	defer r.Unlock()
	if r.failed[key] != nil {
		return deploy.Snapshot{}, r.failed[key]
	}
	_, err = r.add(c, &p.Settings, []need{own})
	if c.Ctx.Err() == nil {
		r.failed[key] = err
	}
	if err != nil {
		return deploy.Snapshot{}, err
	}
	return r.made[key], confirm(c, r.made[key])
}

// confirm holds a host to the code that was reviewed. A snapshot's name stands for the commits and releases of all its modules.
func confirm(c *action.Context, own deploy.Snapshot) error {
	if err := c.Fetched("the Puppet environment "+own.Environment, own.Commit); err != nil {
		return err
	}
	return c.Fetched("the modules of the Puppet environment "+own.Environment, filepath.Base(own.Dir))
}

// add makes the snapshots that the round lacks, and reports whether the cache lacked any too.
func (r *round) add(c *action.Context, s *settings, needs []need) (changed bool, err error) {
	c.Templar.Secrets().AddPassword(s.ForgeToken)
	var sources []deploy.Source
	byKey := map[string]need{}
	for _, n := range needs {
		key := sourceKey(n.source)
		known, listed := byKey[key]
		if _, made := r.made[key]; !made && !listed {
			sources = append(sources, n.source)
		}
		byKey[key] = need{n.source, known.manifest || n.manifest, known.modulePath || n.modulePath}
	}
	if len(sources) == 0 {
		return false, nil
	}
	options := s.options(c)
	options.Memory = &r.memory
	options.Check = func(source deploy.Source, snapshot deploy.Snapshot) error {
		return byKey[sourceKey(source)].check(snapshot)
	}
	snapshots, err := deploy.Deploy(c.Ctx, options, sources)
	if err != nil {
		return false, err
	}
	for i, snapshot := range snapshots {
		r.made[sourceKey(sources[i])] = snapshot
	}
	return slices.ContainsFunc(snapshots, func(s deploy.Snapshot) bool { return s.Made }), nil
}

func (s *settings) options(c *action.Context) deploy.Options {
	return deploy.Options{
		CacheDir: bridgePath(s.CacheDir), Kept: s.Kept, Grace: time.Duration(s.GraceMinutes) * time.Minute,
		ForgeURL: s.ForgeURL, ForgeToken: s.ForgeToken, Env: c.Env, LockTimeout: c.Play.LockTimeout(), OnlyAdds: c.Previewing(),
		Progress: func(done, total int) { c.Play.Progress(fmt.Sprintf("%d of %d", done, total)) },
		Warn:     func(text string) { c.Events.Emit(&event.Warning{Text: text}) },
		Waiting: func(holder string) {
			c.Events.Emit(&event.Notice{Text: "waiting for the Puppet cache, held by " + holder})
		},
		Secret: c.Templar.Secrets().AddPassword,
	}
}

// check finds what would fail the hosts, while the last good snapshot is still the newest.
func (n need) check(snapshot deploy.Snapshot) error {
	dir := filepath.Join(snapshot.Dir, snapshot.Environment)
	conf, err := environment.Read(dir)
	if err == nil && n.modulePath {
		_, err = conf.ModulePath(nil)
	}
	if err == nil && n.manifest && conf.SetsManifest() {
		_, err = conf.Manifest("")
	}
	if err == nil {
		_, err = hiera.OpenRepo(dir, snapshot.Environment)
	}
	if err != nil {
		return fmt.Errorf("in the environment %s: %s", snapshot.Environment, diag.Line(err))
	}
	return nil
}
