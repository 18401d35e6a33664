package engine

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	runtask "hoist/runner/internal/run/task"
)

// The strategies.
const (
	linear     = "linear"
	free       = "free"
	hostPinned = "host_pinned"
)

// playSetup is a play with its own keywords rendered.
type playSetup struct {
	*playbook.Play
	place           playPlace
	answers         *value.Map
	name, strategy  string
	patterns, hosts []string
	batches         [][]string
	// maxFail is a percentage, or negative for none.
	maxFail float64
	// gather is gather_facts, if it is set.
	gather *bool
	body   *playbook.Block
	kept   sync.Map
}

// Outline is a play's heading, rendered.
type Outline struct {
	Name, Strategy  string
	Patterns, Hosts []string
}

func (s *playSetup) outline() Outline { return Outline{s.name, s.strategy, s.patterns, s.hosts} }

// Outline renders a play's heading, with the defaults for its prompts.
func (e *Engine) Outline(play *playbook.Play) (*Outline, error) {
	setup, err := e.prepare(play, defaultAnswers(play))
	if err != nil {
		return nil, err
	}
	outline := setup.outline()
	return &outline, nil
}

func (e *Engine) runPlay(ctx context.Context, play *playbook.Play, place playPlace) error {
	answers, err := e.ask(ctx, play)
	if err != nil {
		e.abandon([]*playbook.Play{play})
		return err
	}
	setup, err := e.prepare(play, answers)
	if err != nil {
		return err
	}
	setup.place = place
	e.hidePlayPasswords(setup)
	e.skipToStart(setup)
	if len(setup.hosts) == 0 {
		e.announcePlay(setup, nil)
		e.Events.Emit(&event.NoHostsMatched{})
	}
	for i, hosts := range setup.batches {
		e.announcePlay(setup, hosts)
		b := e.newBatch(ctx, setup, hosts)
		if err := b.run(); err != nil {
			for _, host := range slices.Concat(setup.batches[i+1:]...) {
				e.unfinished[host] = true
				e.Events.Emit(&event.HostStopped{Host: host, Reason: "its batch was never started"})
			}
			return err
		}
		if b.endsPlay {
			break
		}
	}
	return nil
}

func (e *Engine) announcePlay(setup *playSetup, hosts []string) {
	check, plain := value.ParseBool(setup.Context.Setting(playbook.CheckMode))
	e.Events.Emit(&event.PlayStart{
		Name: setup.name, Pattern: strings.Join(setup.patterns, ","), Strategy: setup.strategy, Pos: setup.Pos, Hosts: hosts, Check: check || !plain && e.Check,
		AllHosts: setup.hosts, Number: setup.place.number, Written: writtenName(setup.Play), Vars: setup.Vars, ExtraVars: e.Vars.Extra,
	})
}

// skipToStart drops the tasks before the one that --start-at-task names.
func (e *Engine) skipToStart(setup *playSetup) {
	if e.started {
		return
	}
	setup.body, e.started = setup.Body.From(func(task *playbook.Task) bool {
		return !task.Implicit && slices.ContainsFunc([]string{task.ShownName(), task.Title()}, func(name string) bool {
			return name == e.StartAt || pyre.Fnmatch(e.StartAt, name)
		})
	})
}

// prepare renders a play's own keywords, and finds its hosts.
func (e *Engine) prepare(play *playbook.Play, answers *value.Map) (*playSetup, error) {
	scope, err := e.Vars.Play(play, answers).Scope(nil, play.Context)
	if err != nil {
		return nil, err
	}
	templar := scope.Templar()
	render := func(keyword string, v any) any {
		rendered, fault := templar.Resolve(v)
		if fault != nil && err == nil && !errors.Is(fault, template.ErrOmitted) {
			err = diag.Syntaxf(play.Pos, "the play's keyword '%s' has no value: %w", keyword, fault)
		}
		return rendered
	}
	setup := &playSetup{Play: play, answers: answers, maxFail: -1, body: play.Body}
	hosts, strategy := render("hosts", play.Hosts), render("strategy", play.Strategy)
	order, serial := render("order", play.Order), render("serial", play.Serial)
	maxFail, gather := render("max_fail_percentage", play.MaxFailPercentage), render("gather_facts", play.GatherFacts)
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, pattern := range value.Listify(hosts) {
		for _, part := range value.Listify(pattern) {
			patterns = append(patterns, value.Str(part))
		}
	}
	setup.patterns = patterns
	setup.name, _ = runtask.RenderName(templar, play.Name)
	if setup.name == "" {
		setup.name = strings.Join(patterns, ",")
	}
	if setup.strategy, err = e.strategy(strategy); err == nil {
		err = setup.readLimits(maxFail, gather)
	}
	if err == nil {
		err = e.findHosts(setup, patterns, order, serial)
	}
	return setup, diag.At(play.Pos, err)
}

// CheckStrategy refuses a strategy that hoist lacks, unless a template names it.
func (e *Engine) CheckStrategy(play *playbook.Play) error {
	if _, templated := play.Strategy.(*value.Template); templated {
		return nil
	}
	_, err := e.strategy(play.Strategy)
	return diag.At(play.Pos, err)
}

// strategy returns the strategy that a play's keyword means.
func (e *Engine) strategy(keyword any) (string, error) {
	name := e.Vars.Config.Strategy
	if keyword != nil {
		name = value.Str(keyword)
	}
	known := []string{linear, free, hostPinned}
	short := name
	for _, prefix := range []string{"ansible.builtin.", "ansible.legacy.", "serverscom.mitogen.", "mitogen_"} {
		short = strings.TrimPrefix(short, prefix)
	}
	if short == "mitogen" {
		short = linear
	}
	if !slices.Contains(known, short) {
		return "", diag.Errorf(diag.Pos{}, "hoist cannot honour the strategy '%s': it has linear, free and host_pinned", name).
			WithHint(diag.Suggest(short, known))
	}
	return short, nil
}

func (s *playSetup) readLimits(maxFail, gather any) error {
	if maxFail != nil {
		var ok bool
		if s.maxFail, ok = modspec.ToFloat(strings.TrimSuffix(value.Str(maxFail), "%")); !ok {
			return diag.Syntaxf(s.Pos, "max_fail_percentage must be a number, not %s", value.Repr(maxFail))
		}
	}
	if gather != nil {
		flag, ok := value.ParseBool(gather)
		if !ok {
			return diag.Syntaxf(s.Pos, "gather_facts must be true or false, not %s", value.Repr(gather))
		}
		s.gather = &flag
	}
	return nil
}

func (e *Engine) findHosts(setup *playSetup, patterns []string, order, serial any) error {
	selected, err := e.Vars.Inventory.Select(patterns...)
	if err != nil {
		return err
	}
	hosts := inventory.Names(selected)
	orders := []string{"inventory", "reverse_inventory", "sorted", "reverse_sorted", "shuffle"}
	name := value.Str(order)
	if order != nil && !slices.Contains(orders, name) {
		return diag.Errorf(setup.Pos, "Invalid 'order' specified for inventory hosts: %s", name).WithHint(diag.Suggest(name, orders))
	}
	if strings.HasSuffix(name, "sorted") {
		slices.Sort(hosts)
	}
	if strings.HasPrefix(name, "reverse") {
		slices.Reverse(hosts)
	}
	if name == "shuffle" {
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	}
	setup.hosts = hosts
	setup.batches, err = inBatches(hosts, value.Listify(serial))
	return err
}

// inBatches cuts hosts by `serial`, whose last size repeats.
func inBatches(hosts []string, sizes []any) ([][]string, error) {
	var batches [][]string
	for rest := hosts; len(rest) > 0; {
		size := 0
		if len(sizes) > 0 {
			given := sizes[min(len(batches), len(sizes)-1)]
			number, isShare := strings.CutSuffix(strings.TrimSpace(value.Str(given)), "%")
			amount, ok := modspec.ToFloat(number)
			// As text, 0.5 is an error in Ansible too. Read as a number, it would mean all hosts at once.
			_, isText := given.(string)
			if !ok || isText && !isShare && amount != math.Trunc(amount) {
				return nil, diag.Syntaxf(diag.Pos{}, "serial takes numbers and percentages, not %s", value.Repr(given))
			}
			if size = int(amount); isShare {
				size = max(1, int(amount/100*float64(len(hosts))))
			}
		}
		if size <= 0 || size > len(rest) {
			size = len(rest)
		}
		batches, rest = append(batches, rest[:size]), rest[size:]
	}
	return batches, nil
}
