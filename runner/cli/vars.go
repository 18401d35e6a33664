package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/analysis/origin"
	"hoist/runner/internal/tool/explain"
)

// varsVersion is the version of `vars --json`. Fields are only ever added.
const varsVersion = 1

type shownVariables struct {
	Version   int             `json:"version"`
	Host      string          `json:"host"`
	Variables []shownVariable `json:"variables"`
}

type shownVariable struct {
	Name        string            `json:"name"`
	Where       string            `json:"where,omitempty"`
	Value       json.RawMessage   `json:"value,omitempty"`
	Problem     string            `json:"problem,omitempty"`
	Definitions []shownDefinition `json:"definitions"`
}

type shownDefinition struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Rank string `json:"rank"`
	// Effect is wins, merged or overridden.
	Effect  string          `json:"effect"`
	Written json.RawMessage `json:"written"`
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
			shown := show(args[0], variables)
			if asJSON {
				return a.printJSON(shown)
			}
			return a.print("%s", shown.text())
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

func show(host string, variables []origin.Variable) *shownVariables {
	shown := &shownVariables{Version: varsVersion, Host: host, Variables: []shownVariable{}}
	for _, v := range variables {
		entry := shownVariable{Name: v.Name, Where: v.Where, Value: json.RawMessage(v.Value), Problem: v.Problem}
		for _, d := range v.Definitions {
			entry.Definitions = append(entry.Definitions, shownDefinition{
				File: fromHere(d.Pos.File), Line: d.Pos.Line, Rank: d.Rank, Effect: d.Effect, Written: json.RawMessage(d.Written),
			})
		}
		shown.Variables = append(shown.Variables, entry)
	}
	return shown
}

func (s *shownVariables) text() string {
	var out strings.Builder
	for _, v := range s.Variables {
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
