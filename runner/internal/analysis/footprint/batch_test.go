package footprint_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	_ "hoist/runner/internal/run/action/all"
)

var projectFiles = map[string]string{
	"files/motd":         "hello",
	"templates/site.j2":  "{{ ansible_managed }} {{ url }}",
	"templates/outer.j2": "{% include 'site.j2' %}",
	"vars/late.yml":      "late: '{{ port }}'",
	"host_vars/a.yml":    "mirror: near",
	"host_vars/b.yml":    "mirror: far",
}

const playVars = "{port: 80, url: 'http://x:{{ port }}', bridge: localhost, checkout: /srv/checkout}"

// stepsOf describes tasks, given as the items of a YAML list, for the hosts a and b.
func stepsOf(t *testing.T, tasks string) (*footprint.Batch, []*footprint.Step) {
	t.Helper()
	dir := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	for name, text := range projectFiles {
		write(name, text)
	}
	write("play.yml", "- {hosts: all, vars: "+playVars+", tasks: ["+tasks+"]}")
	events := event.Discard
	p, err := project.Open(t.Context(), project.Options{Config: config.Default(), Events: events, Inventory: []string{"a,b,"}})
	require.NoError(t, err)
	manager := &vars.Manager{
		Config: p.Config, Inventory: p.Inventory, Files: p.Loader, Templates: p.Templates, Events: events, Extra: value.NewMap("forced", 1),
	}
	loader := &playbook.Loader{Files: p.Loader, Config: p.Config, Events: events, Renderer: manager.Renderer}
	book, err := loader.Load(filepath.Join(dir, "play.yml"))
	require.NoError(t, err)

	play := book.Plays[0]
	batch := &footprint.Batch{Vars: manager, Play: manager.Play(play, nil), Hosts: []*vars.Host{manager.Host("a"), manager.Host("b")}, Connection: "ssh"}
	var steps []*footprint.Step
	play.Body.Walk(func(task *playbook.Task) {
		if !task.Implicit {
			step := batch.Next(task)
			batch.Add(step)
			steps = append(steps, step)
		}
	})
	return batch, steps
}

func lastStep(t *testing.T, tasks string) *footprint.Step {
	t.Helper()
	_, steps := stepsOf(t, tasks)
	return steps[len(steps)-1]
}
