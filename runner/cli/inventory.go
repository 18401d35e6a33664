package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/inventory/listing"
)

type inventoryFlags struct {
	project                  project.Options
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
			if err := f.validate(); err != nil {
				return err
			}
			a.usePlaybookDir(f.playbookDir)
			if f.graph && f.project.Limit != "" {
				a.warn("--graph ignores --limit, as Ansible's does.")
				f.project.Limit = ""
			}
			p, err := a.openProject(c.Context(), f.project)
			if err != nil {
				return err
			}
			text, err := f.describe(p, append(args, "all")[0])
			if err != nil {
				return err
			}
			if f.output != "" {
				return os.WriteFile(f.output, []byte(text), 0o666)
			}
			return a.print("%s", text)
		},
	}
	addProjectFlags(command, &f.project)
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

// playbookDir returns the folder that stands in for a playbook's.
func playbookDir(flag string, cfg *config.Config) string {
	return config.ExpandPath(cmp.Or(flag, cfg.PlaybookDir, "."), "")
}

func (f *inventoryFlags) validate() error {
	hasHost := f.host != ""
	switch {
	case !f.list && !f.graph && !hasHost:
		return usagef("No action selected, at least one of --host, --graph or --list needs to be specified.")
	case f.list && f.graph || hasHost && (f.list || f.graph):
		return usagef("Conflicting options used, only one of --host, --graph or --list can be used at the same time.")
	}
	return nil
}

func (f *inventoryFlags) describe(p *project.Project, group string) (string, error) {
	lister := listing.Lister{Inventory: p.Inventory, Config: p.Config, ExtraVars: p.ExtraVars, Export: f.export || p.Config.InventoryExport}
	if !lister.Export || f.playbookDir != "" || p.Config.PlaybookDir != "" {
		lister.PlaybookDirs = []string{playbookDir(f.playbookDir, p.Config)}
	}
	if f.graph {
		if _, known := p.Inventory.Group(group); !known {
			return "", usagef("Pattern must be valid group name when using --graph").WithHint(p.Inventory.Suggest(group))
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
		return nil, usagef("You must pass a single valid host to --host parameter")
	}
	return lister.HostVars(hosts[0])
}
