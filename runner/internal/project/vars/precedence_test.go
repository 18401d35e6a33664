package vars_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	_ "hoist/runner/internal/run/action/all"
)

// levels is the order of precedence, from the lowest up. Each stands for its variables in files.
var levels = strings.Fields(`
	OTHER_ROLE_DEFAULTS ROLE_DEFAULTS
	INVENTORY_ALL INVENTORY_PARENT INVENTORY_GROUP INVENTORY_FOLDER_ALL PLAYBOOK_FOLDER_ALL INVENTORY_FOLDER_GROUP PLAYBOOK_FOLDER_GROUP
	INVENTORY_HOST INVENTORY_FOLDER_HOST PLAYBOOK_FOLDER_HOST FACTS
	PLAY_VARS PROMPT FIRST_VARS_FILE SECOND_VARS_FILE OTHER_ROLE_VARS ROLE_VARS BLOCK_VARS TASK_VARS
	INCLUDE_VARS SET_FACT ROLE_PARAMS INCLUDE_PARAMS EXTRA_VARS`)

var files = map[string]string{
	"inventory/hosts.yml": "all: {vars: <INVENTORY_ALL>, children: {zparent: {vars: <INVENTORY_PARENT>, " +
		"children: {web: {vars: <INVENTORY_GROUP>, hosts: {a: <INVENTORY_HOST>, b: {}}}}}}}",
	"inventory/group_vars/all.yml":  "<INVENTORY_FOLDER_ALL>",
	"inventory/group_vars/web.yml":  "<INVENTORY_FOLDER_GROUP>",
	"inventory/host_vars/a.yml":     "<INVENTORY_FOLDER_HOST>",
	"group_vars/all.yml":            "<PLAYBOOK_FOLDER_ALL>",
	"group_vars/web.yml":            "<PLAYBOOK_FOLDER_GROUP>",
	"host_vars/a.yml":               "<PLAYBOOK_FOLDER_HOST>",
	"play.yml":                      "- {hosts: a, vars: <PLAY_VARS>, vars_files: [one.yml, two.yml], roles: [{role: app, <ROLE_PARAMS*>}, other]}",
	"one.yml":                       "<FIRST_VARS_FILE>",
	"two.yml":                       "<SECOND_VARS_FILE>",
	"roles/other/defaults/main.yml": "<OTHER_ROLE_DEFAULTS>",
	"roles/other/vars/main.yml":     "<OTHER_ROLE_VARS>",
	"roles/app/defaults/main.yml":   "<ROLE_DEFAULTS>",
	"roles/app/vars/main.yml":       "<ROLE_VARS>",
	"roles/app/tasks/main.yml":      "- {include_tasks: included.yml, vars: <INCLUDE_PARAMS>}",
	"roles/app/tasks/included.yml":  "- {vars: <BLOCK_VARS>, block: [{debug: , vars: <TASK_VARS>}]}",
}

// variablesAt gives a level one variable for itself and one for each level above. So each variable has its own level as the highest.
// The variable merged is a mapping to which every level adds a key.
func variablesAt(level string) *value.Map {
	variables := value.NewMap("merged", value.NewMap(level, true, "last", level))
	for _, name := range levels[slices.Index(levels, level):] {
		variables.Set(name, level)
	}
	return variables
}

type place struct {
	manager *vars.Manager
	play    *vars.Play
	task    *playbook.Task
}

func firstTask(block *playbook.Block) (first *playbook.Task) {
	block.Walk(func(task *playbook.Task) {
		if first == nil && !task.Implicit {
			first = task
		}
	})
	return first
}

// innermost returns the place at which every level applies to the host a.
func innermost(t *testing.T, settings *config.Config) place {
	dir := t.TempDir()
	for name, text := range files {
		for _, level := range levels {
			written := value.JSON(variablesAt(level), value.JSONOptions{})
			text = strings.NewReplacer("<"+level+">", written, "<"+level+"*>", written[1:len(written)-1]).Replace(text)
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	events := event.SinkFunc(func(event.Event) {})
	p, err := project.Open(t.Context(), project.Options{Config: settings, Events: events, Inventory: []string{filepath.Join(dir, "inventory/hosts.yml")}})
	require.NoError(t, err)
	manager := &vars.Manager{
		Config: p.Config, Inventory: p.Inventory, Files: p.Loader, Templates: p.Templates, Events: events, Extra: variablesAt("EXTRA_VARS"),
	}
	loader := &playbook.Loader{Files: p.Loader, Config: p.Config, Events: events, Renderer: manager.Renderer}
	book, err := loader.Load(filepath.Join(dir, "play.yml"))
	require.NoError(t, err)
	play := manager.Play(book.Plays[0], variablesAt("PROMPT"))
	include := firstTask(play.Body)
	included, err := loader.Expand(play.Play, include, playbook.Target{Args: include.Args}, play.Render)
	require.NoError(t, err)
	// In the opposite order, to show that the rank decides and not the time.
	host := manager.Host("a")
	host.Set(variablesAt("SET_FACT"))
	host.Include(variablesAt("INCLUDE_VARS"))
	host.AddFacts(variablesAt("FACTS"))
	return place{manager, play, firstTask(included.Block)}
}

func (p place) render(t *testing.T, host, expression string) any {
	scope, err := p.play.TaskScope(p.manager.Host(host), p.task)
	require.NoError(t, err)
	v, err := scope.Templar().Expression(expression, diag.Pos{})
	require.NoError(t, err)
	return v
}

func TestEachLevelBeatsAllBelowIt(t *testing.T) {
	at := innermost(t, config.Default())
	for _, level := range levels {
		assert.Equal(t, level, at.render(t, "a", level))
	}
	assert.Equal(t, 2, at.render(t, "a", "merged | length"))
}

func TestMergingTakesInEveryLevel(t *testing.T) {
	settings := config.Default()
	settings.HashBehaviour = "merge"
	at := innermost(t, settings)
	assert.Equal(t, len(levels)+1, at.render(t, "a", "merged | length"))
	assert.Equal(t, "EXTRA_VARS", at.render(t, "a", "merged.last"))
}

func TestHostvarsKnowNothingOfThePlay(t *testing.T) {
	at := innermost(t, config.Default())
	for level, want := range map[string]string{
		"ROLE_DEFAULTS": "none", "PLAYBOOK_FOLDER_HOST": "PLAYBOOK_FOLDER_HOST", "TASK_VARS": "FACTS", "INCLUDE_VARS": "INCLUDE_VARS",
		"INCLUDE_PARAMS": "SET_FACT", "EXTRA_VARS": "EXTRA_VARS",
	} {
		assert.Equal(t, want, at.render(t, "b", "hostvars.a."+level+" | default('none')"), level)
	}
}

func TestACheckpointTakesBackWhatWasSetSince(t *testing.T) {
	at := innermost(t, config.Default())
	host := at.manager.Host("a")
	restore := host.Checkpoint()
	host.Set(value.NewMap("SET_FACT", "later"))
	host.Include(value.NewMap("INCLUDE_VARS", "later"))
	host.AddFacts(value.NewMap("FACTS", "later"))
	const all = "[SET_FACT, INCLUDE_VARS, FACTS] | join(' ')"
	assert.Equal(t, "later later later", at.render(t, "a", all))
	restore()
	assert.Equal(t, "SET_FACT INCLUDE_VARS FACTS", at.render(t, "a", all))
}

func TestAPromiseShowsOnlyToThoseWhoHaveGotIt(t *testing.T) {
	at := innermost(t, config.Default())
	a, b := at.manager.Host("a"), at.manager.Host("b")
	promise := vars.NewPromise()
	promise.Set.Update(value.NewMap("SET_FACT", "promised", "EXTRA_VARS", "promised"))
	at.play.Promise(promise, []*vars.Host{a, b})
	assert.Equal(t, "SET_FACT", at.render(t, "b", "hostvars.a.SET_FACT"))
	at.play.Fulfil(promise, b)
	assert.Equal(t, "promised", at.render(t, "b", "hostvars.a.SET_FACT"))
	assert.Equal(t, "EXTRA_VARS", at.render(t, "b", "hostvars.a.EXTRA_VARS"))
	assert.Equal(t, "SET_FACT", at.render(t, "a", "hostvars.a.SET_FACT"))
}

// A task that is delegated to a host asks where that host's variables are defined, while the scheduler may be adding to them.
func TestPositionsCanBeReadWhileAHostGetsVariables(t *testing.T) {
	at := innermost(t, config.Default())
	host := at.manager.Host("a")
	scope, err := at.play.TaskScope(host, at.task)
	require.NoError(t, err)
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := range 2000 {
			more := value.NewMap(fmt.Sprint("name", i), i)
			more.SetPos(fmt.Sprint("name", i), diag.Pos{File: "vars.yml", Line: i + 1})
			host.Include(more)
		}
	})
	for range 2000 {
		require.Equal(t, "include_vars", scope.Definitions("INCLUDE_VARS")[0].Rank)
	}
	writer.Wait()
}
