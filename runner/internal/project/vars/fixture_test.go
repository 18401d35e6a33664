package vars_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	_ "hoist/runner/internal/run/action/all" // a play loads only if its modules are known
)

// place is one task of a project's first play.
type place struct {
	dir      string
	manager  *vars.Manager
	loader   *playbook.Loader
	play     *vars.Play
	task     *playbook.Task
	warnings []string
}

// open writes a project, and returns the place of its first task. The files add to a small inventory and a play of one task.
func open(t *testing.T, settings *config.Config, files map[string]string) *place {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	p := &place{dir: dir}
	all := map[string]string{
		"inventory/hosts.yml": "web: {hosts: {a: , b: , c.example.org: }}",
		"play.yml":            "- {hosts: all, tasks: [meta: noop]}",
	}
	maps.Copy(all, files)
	for name, text := range all {
		p.write(t, name, text)
	}
	events := event.SinkFunc(func(e event.Event) {
		if warning, ok := e.(*event.Warning); ok {
			p.warnings = append(p.warnings, warning.Text)
		}
	})
	reader := &yaml.Loader{}
	hosts, err := inventory.Load(t.Context(), inventory.Options{
		Sources: []string{filepath.Join(dir, "inventory/hosts.yml")}, Config: settings, Loader: reader,
	})
	require.NoError(t, err)
	p.manager = &vars.Manager{Config: settings, Inventory: hosts, Files: reader, Templates: template.New(template.Options{}), Events: events}
	p.loader = &playbook.Loader{Files: reader, Config: settings, Events: events, Renderer: p.manager.Renderer}
	book, err := p.loader.Load(filepath.Join(dir, "play.yml"))
	require.NoError(t, err)
	p.play = p.manager.Play(book.Plays[0], nil)
	p.task = tasksOf(p.play.Body)[0]
	return p
}

func (p *place) write(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join(p.dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

// tasksOf lists the tasks that a user wrote.
func tasksOf(block *playbook.Block) (tasks []*playbook.Task) {
	block.Walk(func(task *playbook.Task) {
		if !task.Implicit {
			tasks = append(tasks, task)
		}
	})
	return tasks
}

func (p *place) expand(t *testing.T, include *playbook.Task) *playbook.Inclusion {
	t.Helper()
	included, err := p.loader.Expand(p.play.Play, include, playbook.Target{Args: include.Args}, p.play.Render)
	require.NoError(t, err)
	return included
}

func (p *place) scope(t *testing.T, host string) *vars.Scope {
	t.Helper()
	scope, err := p.play.TaskScope(p.manager.Host(host), p.task)
	require.NoError(t, err)
	return scope
}

func evaluate(t *testing.T, scope *vars.Scope, expression string) any {
	t.Helper()
	v, err := scope.Templar().Expression(expression, diag.Pos{})
	require.NoError(t, err)
	return v
}

func (p *place) render(t *testing.T, host, expression string) any {
	t.Helper()
	return evaluate(t, p.scope(t, host), expression)
}

// show gives an expression's value as Python writes it.
func (p *place) show(t *testing.T, host, expression string) string {
	t.Helper()
	return value.Repr(p.render(t, host, expression))
}
