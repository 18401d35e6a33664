package vars_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

// levels is the order of precedence, from the lowest up, as ansible-core 2.20 has it. Each stands for its variables in files.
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
	"roles/app/tasks/included.yml":  "- {vars: <BLOCK_VARS>, block: [{meta: noop, vars: <TASK_VARS>}]}",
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

// innermost returns the place at which every level applies to the host a.
func innermost(t *testing.T, settings *config.Config) *place {
	filled := map[string]string{}
	for name, text := range files {
		for _, level := range levels {
			written := value.JSON(variablesAt(level), value.JSONOptions{})
			text = strings.NewReplacer("<"+level+">", written, "<"+level+"*>", written[1:len(written)-1]).Replace(text)
		}
		filled[name] = text
	}
	at := open(t, settings, filled)
	at.manager.Extra = variablesAt("EXTRA_VARS")
	at.play = at.manager.Play(at.play.Play, variablesAt("PROMPT"))
	at.task = tasksOf(at.expand(t, at.task).Block)[0]
	// In the opposite order, to show that the rank decides and not the time.
	host := at.manager.Host("a")
	host.Set(variablesAt("SET_FACT"))
	host.Include(variablesAt("INCLUDE_VARS"))
	host.AddFacts(variablesAt("FACTS"))
	return at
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

func TestDefinitionsListEveryLevelFromTheWinnerDown(t *testing.T) {
	scope := innermost(t, config.Default()).scope(t, "a")
	var found, ranks []string
	for _, definition := range slices.Backward(scope.Definitions("EXTRA_VARS")) {
		level, _ := value.Text(definition.Value)
		found, ranks = append(found, level), append(ranks, definition.Rank)
	}
	assert.Equal(t, levels, slices.Compact(found))
	assert.Equal(t, []string{
		"role default", "inventory", "fact", "play vars", "vars_prompt", "vars_files", "role vars", "task or block vars",
		"include_vars", "set_fact or register", "role parameter", "include parameter", "extra vars",
	}, slices.Compact(ranks))
	assert.Equal(t, "two.yml", filepath.Base(scope.Definitions("SECOND_VARS_FILE")[0].Pos.File))
}

func TestAScopeTellsWhichSideOfTheFactsAVariableIsOn(t *testing.T) {
	scope := innermost(t, config.Default()).scope(t, "a")
	for i, level := range levels {
		assert.Equal(t, i > slices.Index(levels, "FACTS"), scope.OutranksFacts(level), level)
		assert.Equal(t, strings.HasPrefix(level, "INVENTORY") || strings.HasPrefix(level, "PLAYBOOK"), scope.FromInventory(level), level)
	}
	assert.False(t, scope.OutranksFacts("undefined"))
}

func TestALoopsVariablesBeatEveryLevel(t *testing.T) {
	scope := innermost(t, config.Default()).scope(t, "a")
	carried := value.NewMap("item", "carried")
	inLoop := scope.With(value.NewMap("item", 1)).With(value.NewMap("index", 0)).WithSetByLoop(carried)
	carried.Set("EXTRA_VARS", "carried")
	assert.Equal(t, "[1, 0, 'carried']", value.Repr(evaluate(t, inLoop, "[item, index, EXTRA_VARS]")))
	assert.Equal(t, false, evaluate(t, scope, "item is defined"))
}

func TestAFallbackServesOnlyWhatNothingDefines(t *testing.T) {
	scope := innermost(t, config.Default()).scope(t, "a").WithFallback(func(string) (any, bool) { return "fallback", true })
	assert.Equal(t, "OTHER_ROLE_DEFAULTS fallback", evaluate(t, scope, "OTHER_ROLE_DEFAULTS ~ ' ' ~ unknown"))
	_, defined := scope.Defined("unknown")
	assert.False(t, defined)
}

func TestMergingStopsAtAValueThatIsNoMapping(t *testing.T) {
	settings := config.Default()
	settings.HashBehaviour = "merge"
	at := open(t, settings, map[string]string{
		"group_vars/all.yml": "{cut: {low: 1}, deep: {inner: {low: 1, list: [1]}}}",
		"play.yml":           "- {hosts: all, vars: {cut: text}, tasks: [{meta: noop, vars: {cut: {high: 2}, deep: {inner: {list: [2]}}}}]}",
	})
	assert.Equal(t, "{'high': 2}", at.show(t, "a", "cut"))
	assert.Equal(t, "{'inner': {'low': 1, 'list': [2]}}", at.show(t, "a", "deep"))
}

func TestOnlyIncludedVariablesMergeWithTheirOwnRank(t *testing.T) {
	for behaviour, included := range map[string]string{"merge": "{'one': 1, 'two': 1}", "replace": "{'two': 1}"} {
		settings := config.Default()
		settings.HashBehaviour = behaviour
		at := open(t, settings, nil)
		for _, key := range []string{"one", "two"} {
			at.manager.Host("a").Include(value.NewMap("included", value.NewMap(key, 1)))
			at.manager.Host("a").Set(value.NewMap("set", value.NewMap(key, 1)))
		}
		assert.Equal(t, included, at.show(t, "a", "included"), behaviour)
		assert.Equal(t, "{'two': 1}", at.show(t, "a", "set"), behaviour)
	}
}

func TestAFactStaysUntrustedWhenItIsMerged(t *testing.T) {
	settings := config.Default()
	settings.HashBehaviour = "merge"
	at := open(t, settings, map[string]string{"play.yml": "- {hosts: all, vars: {app: {port: 80}}, tasks: [meta: noop]}"})
	at.manager.Host("a").AddFacts(value.NewMap("app", value.NewMap("name", "{{ 6 * 7 }}")))
	templar := at.scope(t, "a").Templar()
	name, err := templar.Expression("app.name", diag.Pos{})
	require.NoError(t, err)
	assert.Equal(t, "{{ 6 * 7 }}", name)
	assert.True(t, templar.Tainted())
}
