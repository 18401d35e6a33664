package cli

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func TestMain(m *testing.M) {
	run := func() { os.Exit(Main()) }
	programs := map[string]func(){"hoist": run}
	for name := range ansibleCommands {
		programs[name] = run
	}
	testscript.Main(m, programs)
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS COMMAND... runs a command that must end with that status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
					ts.Fatalf("wanted exit status %s, got %v", args[0], err)
				}
			},
		},
		Setup: func(env *testscript.Env) error {
			// Nothing of this machine's own configuration applies, and no test can reach a public server.
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("ANSIBLE_CONFIG", os.DevNull)
			env.Setenv("ANSIBLE_COLLECTIONS_SCAN_SYS_PATH", "false")
			env.Setenv("ANSIBLE_GALAXY_SERVER", "none:")
			env.Setenv("ANSIBLE_ROLES_PATH", env.WorkDir+"/roles")
			env.Setenv("ANSIBLE_COLLECTIONS_PATH", env.WorkDir+"/collections")
			env.Setenv("ANSIBLE_INVENTORY", env.WorkDir+"/hosts")
			return nil
		},
	})
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		assert.NotEmpty(t, command.Example, command.CommandPath())
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit((&app{}).rootCommand("hoist"))
}
