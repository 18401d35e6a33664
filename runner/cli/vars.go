package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/analysis/origin"
	"hoist/runner/internal/tool/explain"
)

// varsVersion is the version of `vars --json`. Fields are only ever added.
const varsVersion = 1

type shownVariables struct {
	Version   int               `json:"version"`
	Host      string            `json:"host"`
	Variables []origin.Variable `json:"variables"`
}

func (a *app) varsCommand() *cobra.Command {
	var question explain.Question
	var asJSON bool
	command := &cobra.Command{
		Use:   "vars HOST [NAME]",
		Short: "Show a host's variables, the definition that wins and those that it overrides",
		Example: `  hoist vars web1 -i inventory
  hoist vars web1 http_port --playbook site.yml`,
		Args: cobra.MatchAll(required("HOST..."), cobra.MaximumNArgs(2)),
		RunE: func(c *cobra.Command, args []string) error {
			question.Host = args[0]
			if len(args) > 1 {
				question.Name = args[1]
			}
			variables, err := explain.Variables(c.Context(), &a.Invocation, question)
			if err != nil {
				return err
			}
			for _, v := range variables {
				for i, d := range v.Definitions {
					v.Definitions[i].File = fromHere(d.File)
				}
			}
			if asJSON {
				return a.printJSON(shownVariables{Version: varsVersion, Host: args[0], Variables: variables})
			}
			return a.print("%s", variablesText(variables))
		},
	}
	addProjectFlags(command, &question.Sources)
	flags := command.Flags()
	flags.StringVar(&question.Playbook, "playbook", "", "add the variables of the plays and roles that this `FILE` gives the host")
	flags.BoolVar(&asJSON, "json", false, "print the variables as JSON")
	flags.BoolVar(&question.ShowSecrets, "show-secrets", false, "print what comes out of a vault, and passwords")
	addPlaybookDirFlag(command, &question.PlaybookDir)
	return command
}

func variablesText(variables []origin.Variable) string {
	var out strings.Builder
	for _, v := range variables {
		heading := v.Name
		if v.Where != "" {
			heading += " (in " + v.Where + ")"
		}
		if v.Problem != "" {
			fmt.Fprintf(&out, "%s is not rendered: %s\n", heading, v.Problem)
		} else {
			fmt.Fprintf(&out, "%s = %s\n", heading, v.Value)
		}
		for i, d := range v.Definitions {
			fmt.Fprintf(&out, "  %-10s  %s", d.Effect, strings.TrimLeft(location(d.File, d.Line)+" ("+d.Rank+")", " "))
			if i > 0 || string(d.Written) != string(v.Value) {
				fmt.Fprintf(&out, ": %s", d.Written)
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}
