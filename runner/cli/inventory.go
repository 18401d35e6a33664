package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/inventory/listing"
	"hoist/runner/internal/run/invocation"
)

type inventoryFlags struct {
	sources                  invocation.Sources
	list, graph              bool
	host                     string
	yaml, toml, vars, export bool
	output, playbookDir      string
}

func (a *app) inventoryCommand() *cobra.Command {
	var f inventoryFlags
	command := &cobra.Command{
		Use:   "inventory (--list | --host HOST | --graph [GROUP])",
		Short: "Show the inventory's hosts, groups and variables",
		Example: `  hoist inventory -i hosts --graph
  hoist inventory -i hosts --host web1
  hoist inventory -i hosts --list --export --yaml --output hosts.yml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			group := "all"
			if len(args) > 0 {
				group = args[0]
			}
			return a.showInventory(c.Context(), &f, group)
		},
	}
	addProjectFlags(command, &f.sources)
	flags := command.Flags()
	flags.BoolVar(&f.list, "list", false, "show everything, as an inventory script would")
	flags.StringVar(&f.host, "host", "", "show the variables of one `HOST`")
	flags.BoolVar(&f.graph, "graph", false, "draw the groups and their hosts as a tree")
	flags.BoolVarP(&f.yaml, "yaml", "y", false, "write YAML instead of JSON")
	flags.BoolVar(&f.toml, "toml", false, "write TOML instead of JSON")
	flags.BoolVar(&f.vars, "vars", false, "add variables to the tree")
	flags.BoolVar(&f.export, "export", false, "keep variables on the groups that set them")
	flags.StringVar(&f.output, "output", "", "write to this `FILE`")
	addPlaybookDirFlag(command, &f.playbookDir)
	return command
}

func addPlaybookDirFlag(command *cobra.Command, dir *string) {
	command.Flags().StringVar(dir, "playbook-dir", "", "find group_vars, host_vars and roles in this `FOLDER`, as beside a playbook")
}

func (f *inventoryFlags) validate() error {
	hasHost := f.host != ""
	switch {
	case !f.list && !f.graph && !hasHost:
		return diag.Usagef("No action selected, at least one of --host, --graph or --list needs to be specified.")
	case f.list && f.graph || hasHost && (f.list || f.graph):
		return diag.Usagef("Conflicting options used, only one of --host, --graph or --list can be used at the same time.")
	}
	return nil
}

func (a *app) showInventory(ctx context.Context, f *inventoryFlags, group string) error {
	if err := f.validate(); err != nil {
		return err
	}
	a.UsePlaybookDir(f.playbookDir)
	if f.graph && f.sources.Limit != "" {
		a.Warn("--graph ignores --limit, as Ansible's does.")
		f.sources.Limit = ""
	}
	p, err := a.OpenProject(ctx, f.sources)
	if err != nil {
		return err
	}
	lister := listing.Lister{Inventory: p.Inventory, Config: p.Config, ExtraVars: p.ExtraVars, Export: f.export || p.Config.InventoryExport}
	if !lister.Export || f.playbookDir != "" || p.Config.PlaybookDir != "" {
		lister.PlaybookDirs = []string{a.PlaybookDir(f.playbookDir)}
	}
	text, err := f.describe(lister, group)
	if err != nil {
		return err
	}
	if f.output != "" {
		return os.WriteFile(f.output, []byte(text), 0o666)
	}
	return a.print("%s", text)
}

func (f *inventoryFlags) describe(lister listing.Lister, group string) (string, error) {
	if f.graph {
		if _, known := lister.Inventory.Group(group); !known {
			return "", diag.Usagef("Pattern must be valid group name when using --graph").WithHint(lister.Inventory.Suggest(group))
		}
		return lister.Graph(group, f.vars)
	}
	gather, encode := lister.Flat, listing.JSON
	if f.yaml {
		gather, encode = lister.Nested, listing.YAML
	} else if f.toml {
		gather, encode = lister.Tables, listing.TOML
	}
	if f.host != "" {
		gather = func() (*value.Map, error) { return oneHostsVars(lister, f.host) }
	}
	data, err := gather()
	if err != nil {
		return "", err
	}
	return encode(data)
}

func oneHostsVars(lister listing.Lister, pattern string) (*value.Map, error) {
	hosts, err := lister.Inventory.Match(pattern)
	if err != nil {
		return nil, err
	}
	if len(hosts) != 1 {
		return nil, diag.Usagef("You must pass a single valid host to --host parameter")
	}
	return lister.HostVars(hosts[0])
}
