package cli

import "github.com/spf13/cobra"

func (a *app) playbookCommand() *cobra.Command {
	var f playFlags
	command := &cobra.Command{
		Use:   "playbook PLAYBOOK...",
		Short: "Run playbooks",
		Example: `  hoist playbook -i inventory site.yml
  hoist playbook site.yml --limit 'web:!canary' --tags config --check --diff
  hoist playbook site.yml -f 200 -e version=1.4 --vault-id prod@prompt`,
		Args: required("PLAYBOOK..."),
		RunE: func(c *cobra.Command, args []string) error {
			return a.runPlays(c.Context(), &f, job{playbooks: args})
		},
	}
	f.add(command)
	f.addWatching(command)
	f.addRetry(command)
	return command
}
