package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/analysis/origin"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/launch"
)

// varsVersion is the version of `vars --json`. Fields are only ever added.
const varsVersion = 1

type varsFlags struct {
	project             project.Options
	playbook, dir       string
	asJSON, showSecrets bool
}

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
	sourceLine
	Rank string `json:"rank"`
	// Effect is wins, merged or overridden.
	Effect  string          `json:"effect"`
	Written json.RawMessage `json:"written"`
}

func (a *app) varsCommand() *cobra.Command {
	var f varsFlags
	command := &cobra.Command{
		Use:   "vars HOST [NAME]",
		Short: "Show a host's variables, the definition that wins and those that it overrides",
		Example: `  hoist vars web1 -i inventory
  hoist vars web1 http_port --playbook site.yml`,
		Args: cobra.MatchAll(required("HOST..."), cobra.MaximumNArgs(2)),
		RunE: func(c *cobra.Command, args []string) error {
			p, err := a.openProject(c.Context(), f.project)
			if err != nil {
				return err
			}
			variables, err := f.explain(p, args[0], append(args, "")[1])
			if err != nil {
				return err
			}
			shown := show(args[0], variables)
			if f.asJSON {
				return a.printJSON(shown)
			}
			return a.print("%s", shown.text())
		},
	}
	addProjectFlags(command, &f.project)
	flags := command.Flags()
	flags.StringVar(&f.playbook, "playbook", "", "add the variables of the plays and roles that this `FILE` gives the host")
	flags.BoolVar(&f.asJSON, "json", false, "print the variables as JSON")
	flags.BoolVar(&f.showSecrets, "show-secrets", false, "print what comes out of a vault, and passwords")
	addPlaybookDirFlag(command, &f.dir)
	return command
}

func (f *varsFlags) explain(p *project.Project, host, name string) ([]origin.Variable, error) {
	if p.Inventory.Host(host) == nil {
		return nil, diag.Errorf(diag.Pos{}, "The inventory has no host '%s'", host).WithHint(p.Inventory.Suggest(host))
	}
	request := launch.Request{Project: p, Play: value.NewMap("hosts", host), Dir: playbookDir(f.dir, p.Config)}
	if f.playbook != "" {
		request.Playbooks = []string{f.playbook}
	}
	run := launch.New(request)
	defer run.Close()
	run.Loader.Tags.Everything = true
	query := origin.Query{Vars: run.Vars, Loader: run.Loader, Host: host, Name: name}
	if !f.showSecrets {
		query.Secrets = p.Secrets
	}
	err := run.Each(func(book *playbook.Playbook) error {
		for _, play := range book.Plays {
			outline, err := run.Engine.Outline(play)
			if err != nil {
				return err
			}
			query.AddPlay(play, outline.Name, outline.Hosts)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return query.Answer()
}

func show(host string, variables []origin.Variable) *shownVariables {
	shown := &shownVariables{Version: varsVersion, Host: host, Variables: []shownVariable{}}
	for _, v := range variables {
		entry := shownVariable{Name: v.Name, Where: v.Where, Value: json.RawMessage(v.Value), Problem: v.Problem}
		for _, d := range v.Definitions {
			entry.Definitions = append(entry.Definitions, shownDefinition{lineOf(d.Pos), d.Rank, d.Effect, json.RawMessage(d.Written)})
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
			fmt.Fprintf(&out, "  %-10s  %s", d.Effect, strings.TrimLeft(d.String()+" ("+d.Rank+")", " "))
			if i > 0 || string(d.Written) != string(v.Value) {
				fmt.Fprintf(&out, ": %s", d.Written)
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}
