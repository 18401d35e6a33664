package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/inventory"
)

const argsOrigin = "<CLI option '-a'>"

type adhocFlags struct {
	playFlags
	module, args, tree, playbookDir string
	oneLine                         bool
	background, poll, taskTimeout   int
}

func (a *app) adhocCommand() *cobra.Command {
	var f adhocFlags
	command := &cobra.Command{
		Use:   "adhoc PATTERN",
		Short: "Run one module on the hosts that match a pattern",
		Example: `  hoist adhoc all -m ping
  hoist adhoc web -a uptime -f 100
  hoist adhoc db -b -m service -a 'name=postgresql state=restarted'`,
		Args: required("PATTERN"),
		RunE: func(c *cobra.Command, args []string) error {
			f.module, f.args = cmp.Or(f.module, a.config.ModuleName), cmp.Or(f.args, a.config.ModuleArgs)
			if !c.Flags().Changed("poll") {
				f.poll = a.config.PollInterval
			}
			return a.runAdhoc(c.Context(), &f, args[0])
		},
	}
	f.runFlags.add(command)
	f.addWatching(command)
	flags := command.Flags()
	flags.StringVarP(&f.module, "module-name", "m", "", "the `MODULE` to run (command unless configured)")
	flags.StringVarP(&f.args, "args", "a", "", "the module's `ARGUMENTS`: key=value words, JSON, or a command line")
	flags.BoolVarP(&f.oneLine, "one-line", "o", false, "print each result on one line")
	flags.StringVarP(&f.tree, "tree", "t", "", "also write each host's result to a file in this `FOLDER`")
	flags.IntVarP(&f.background, "background", "B", 0, "run as an async job that may take this many `SECONDS`")
	flags.IntVarP(&f.poll, "poll", "P", 0, "with -B, look at the job every so many `SECONDS`; 0 does not wait (15 unless configured)")
	flags.IntVar(&f.taskTimeout, "task-timeout", 0, "fail the task after this many `SECONDS`")
	addPlaybookDirFlag(command, &f.playbookDir)
	return command
}

func (a *app) runAdhoc(ctx context.Context, f *adhocFlags, pattern string) error {
	output := stream.Options{AdHoc: true, TreeDir: config.ExpandPath(f.tree, "")}
	if f.oneLine {
		output.Callback = "oneline"
	}
	a.usePlaybookDir(f.playbookDir)
	p, err := a.openRun(ctx, &f.playFlags, output)
	if err != nil {
		return err
	}
	hosts, err := p.Inventory.Targets(pattern)
	if errors.Is(err, inventory.ErrNoHosts) && f.project.Limit == "" {
		a.warn("No hosts matched, nothing to do")
	} else if err != nil {
		return err
	}
	if f.listHosts {
		return a.print("  hosts (%d):\n%s", len(hosts), indented("    ", inventory.Names(hosts)))
	}
	task, err := f.task(p, pattern)
	if err != nil {
		return err
	}
	play := value.NewMap("name", "Ansible Ad-Hoc", "hosts", pattern, "gather_facts", false, "tasks", value.NewList(task))
	f.recorded.Title, f.recorded.AdHoc = "adhoc "+pattern+" -m "+f.module, true
	return a.launch(ctx, p, &f.playFlags, job{play: play, dir: playbookDir(f.playbookDir, a.config)})
}

func (f *adhocFlags) task(p *project.Project, pattern string) (*value.Map, error) {
	short := fqcn.Short(f.module)
	if short == "import_playbook" {
		return nil, usagef("'%s' is not a valid action for ad-hoc commands", f.module)
	}
	if f.args == "" && slices.Contains([]string{"command", "shell", "raw", "script"}, short) {
		err := usagef("No argument passed to %s module", f.module)
		if extension := filepath.Ext(pattern); extension == ".yml" || extension == ".yaml" {
			err.Hint = "To run a playbook, use ansible-playbook or hoist playbook."
		}
		return nil, err
	}
	args := value.Trust(f.args, diag.Pos{File: argsOrigin})
	if parsed, _ := value.ParseJSON(f.args); parsed != nil && strings.HasPrefix(f.args, "{") {
		var err error
		if args, err = p.Loader.Load(f.args, argsOrigin); err != nil {
			return nil, err
		}
	}
	task := value.NewMap(f.module, args)
	if f.taskTimeout != 0 {
		task.Set("timeout", f.taskTimeout)
	}
	if f.background != 0 {
		task.Update(value.NewMap("async", f.background, "poll", f.poll))
	}
	return task, nil
}

func indented(indent string, lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(indent + line + "\n")
	}
	return out.String()
}
