package driver

import (
	"cmp"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

// banners announces a batch's tasks.
type banners struct {
	driver   *Driver
	playVars *vars.Play
	last     *event.Task
	shared   map[bannerKey]*event.Task
}

type bannerKey struct {
	task *playbook.Task
	name string
	// stalled stands in for a name that could not be rendered in time. It is not waited for again with each host.
	stalled bool
}

func newBanners(driver *Driver, playVars *vars.Play) *banners {
	return &banners{driver: driver, playVars: playVars, shared: map[bannerKey]*event.Task{}}
}

// announce returns the banner that a host's task comes under, and tells of it if it is new.
func (b *banners) announce(host *vars.Host, t *playbook.Task, how schedule.Banner) *event.Task {
	if how == schedule.SameBanner {
		return b.last
	}
	shared, stalledKey := how == schedule.SharedBanner, bannerKey{task: t, stalled: true}
	name, stalled := t.ShownName(), false
	_, templated := t.Name.(*value.Template)
	if templated {
		if known := b.shared[stalledKey]; known != nil && shared {
			return known
		}
		if scope, err := b.playVars.TaskScope(host, t); err == nil {
			name, stalled = task.RenderName(scope.Templar(), t.Name)
		}
	}
	name = cmp.Or(name, t.ActionName())
	key := bannerKey{task: t, name: name}
	if stalled {
		key = stalledKey
	}
	if known := b.shared[key]; known != nil && shared {
		return known
	}
	b.last = b.describe(host, t, name)
	if shared {
		b.shared[key] = b.last
	} else if templated && !stalled {
		b.last.NamedFor = host.Name
	}
	b.driver.Events.Emit(&event.TaskStart{Task: b.last, Interleaved: shared})
	return b.last
}

func (b *banners) describe(host *vars.Host, t *playbook.Task, name string) *event.Task {
	d, keywords := b.driver, task.KeywordsFor(b.playVars, host, t)
	d.announced++
	hideWrittenSecrets(t, d.Secrets)
	described := &event.Task{
		ID: d.announced, Name: name, Written: t.ShownName(), Role: t.ShownRole(), Action: t.ActionName(), Resolved: t.Module.FullName(),
		Args: t.Args, Tags: t.Tags, Pos: t.Pos, Handler: t.Handler,
		Check: keywords.Flag(playbook.CheckMode, d.Check), NoLog: keywords.NoLog(d.Vars.Config.NoLog),
	}
	if t.Loop != nil {
		described.Lookup = t.Loop.Lookup
	}
	return described
}

// hideWrittenSecrets masks the passwords that stand in a task's own text, which its banner and its errors may quote.
func hideWrittenSecrets(t *playbook.Task, secrets *secret.Set) {
	secrets.NotePasswords(t.Args)
	if t.Module.Spec == nil {
		return
	}
	for _, text := range t.Module.Spec.Secrets(t.Args) {
		if !value.HasMarkers(text) {
			secrets.AddPassword(text)
		}
	}
}
