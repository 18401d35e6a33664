package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/run/invocation"
	"hoist/runner/internal/tool/testinfra"
)

const defaultSuite = "testinfra"

type verifyFlags struct {
	sources       invocation.Sources
	junit, python string
}

func (a *app) verifyCommand() *cobra.Command {
	var f verifyFlags
	command := &cobra.Command{
		Use:   "verify [PATH...] [-- PYTEST_ARGS...]",
		Short: "Run a pytest-testinfra suite against the inventory",
		Example: `  hoist verify -i inventory
  hoist verify -l web --junit report.xml checks -- -k nginx -x`,
		Args: cobra.ArbitraryArgs,
		RunE: func(c *cobra.Command, args []string) error {
			dash := c.ArgsLenAtDash()
			if dash < 0 {
				dash = len(args)
			}
			return a.verify(c.Context(), &f, args[:dash], args[dash:])
		},
	}
	addProjectFlags(command, &f.sources)
	command.Flags().StringVar(&f.junit, "junit", "", "write a JUnit report to this `FILE`")
	command.Flags().StringVar(&f.python, "python", "", "run pytest with this `PYTHON`")
	return command
}

func (a *app) verify(ctx context.Context, f *verifyFlags, paths, pytestArgs []string) error {
	if len(paths) == 0 {
		if !pypath.Exists(defaultSuite) {
			return diag.Errorf(diag.Pos{}, "There is no %s folder here", defaultSuite).WithHint("Name the suite: hoist verify PATH")
		}
		paths = []string{defaultSuite}
	}
	sources := f.sources.Vault.WithConfigured(a.Config)
	if sources.Ask || slices.ContainsFunc(sources.IDs, func(id string) bool { return strings.HasSuffix("@"+id, "@prompt") }) {
		return diag.Usagef("A suite runs hoist many times, so it cannot prompt for a vault password: give a file or a script")
	}
	p, err := a.OpenProject(ctx, f.sources)
	if err != nil {
		return err
	}
	hosts, err := p.Inventory.Targets("all")
	if err != nil {
		return err
	}
	if len(hosts) == 0 {
		return errors.New("the inventory has no hosts to verify")
	}
	selected := map[string]bool{}
	for _, h := range hosts {
		selected[h.Name] = true
	}
	excluded := slices.DeleteFunc(inventory.Names(p.Inventory.Hosts()), func(name string) bool { return selected[name] })
	suite := testinfra.Suite{Hoist: executable(), Options: f.passedOn(p.Inventory.Sources()), Excluded: excluded, Args: slices.Concat(paths, pytestArgs)}
	if f.junit != "" {
		suite.Args = append(suite.Args, "--junitxml="+f.junit)
	}
	if a.Verbosity > 0 {
		suite.Args = append(suite.Args, "-"+strings.Repeat("v", a.Verbosity))
	}
	suite.Python, err = testinfra.FindPython(ctx, f.python)
	if err != nil {
		return err
	}
	a.Flush()
	status, err := suite.Run(ctx)
	if status != 0 {
		return exitStatus(status)
	}
	return err
}

// passedOn returns the flags that make each hoist that the suite runs see the same project.
func (f *verifyFlags) passedOn(inventorySources []string) []string {
	var flags []string
	add := func(name string, values []string) {
		for _, text := range values {
			flags = append(flags, "--"+name+"="+text)
		}
	}
	add("inventory", inventorySources)
	add("extra-vars", f.sources.ExtraVars)
	add("vault-id", f.sources.Vault.IDs)
	add("vault-password-file", f.sources.Vault.PasswordFiles)
	return flags
}
