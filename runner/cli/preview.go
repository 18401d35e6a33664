package cli

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"hoist/runner"
	"hoist/runner/internal/base/diag"
)

// previewFlags are those of hoist playbook, and the preview's own.
type previewFlags struct {
	playFlags
	asJSON bool
}

func (a *app) previewCommand() *cobra.Command {
	var f previewFlags
	command := &cobra.Command{
		Use:   "preview PLAYBOOK...",
		Short: "Show what playbooks would do, and change nothing",
		Long: `Show what playbooks would do, and change nothing but by tasks with check_mode: false.
Each task sees what the earlier ones would have done. Each result is certain, assumed or unknown.
With -v, the report also has the tasks that would change nothing.`,
		Example: `  hoist preview -i inventory site.yml
  hoist preview site.yml --limit web --html preview.html
  hoist preview site.yml --json --fail-on-change`,
		Args: required("PLAYBOOK..."),
	}
	a.callRunner(command, &f.runFlags, func(ctx context.Context, options runner.Options, args []string) error {
		options.Playbooks = args
		return a.preview(ctx, &f, options)
	})
	f.add(command)
	f.addWatching(command)
	f.addRetry(command)
	flags := command.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON, and nothing else on stdout")
	flags.StringVar(&f.options.HTMLFile, "html", "", "write the report to this `FILE` too, as one self-contained page")
	flags.BoolVar(&f.options.FailOnChange, "fail-on-change", false, "exit 6 if a change is foreseen")
	flags.Var((*fileName)(&f.options.SaveFile), "save", "keep what is foreseen in this `FILE`, for hoist playbook --expect")
	own(flags, "save", "json", "html", "fail-on-change")
	return command
}

func (a *app) preview(ctx context.Context, f *previewFlags, options runner.Options) error {
	if f.syntaxCheck || f.listTasks || f.listTags || f.listHosts {
		if name := f.reportFlag(); name != "" {
			return diag.Usagef("%s does not go with --syntax-check or a --list flag, which preview nothing", name)
		}
		return a.list(ctx, &f.playFlags, options)
	}
	if options.HTMLFile == "-" {
		return diag.Usagef("--html needs a file, because stdout has the report")
	}
	for _, output := range []string{options.SaveFile, options.HTMLFile} {
		if isYAMLFile(output) {
			return diag.Usagef("--save and --html take the name of a file to write, and %s looks like a playbook", output)
		}
	}
	options.Terminal.KeepStdout = f.asJSON
	report, err := runner.Preview(ctx, options)
	if f.asJSON {
		if err := a.printJSON(report); err != nil {
			return err
		}
	}
	if err != nil {
		return exitStatus(report.ExitCode)
	}
	return nil
}

// isYAMLFile is true for the first of two playbooks after a flag whose own value was forgotten. An earlier saved preview is JSON.
func isYAMLFile(path string) bool {
	if !slices.Contains([]string{".yml", ".yaml"}, filepath.Ext(path)) {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && len(content) > 0 && !json.Valid(content)
}

// reportFlag names a flag that was given and needs a report, or is "".
func (f *previewFlags) reportFlag() string {
	switch {
	case f.asJSON:
		return "--json"
	case f.options.HTMLFile != "":
		return "--html"
	case f.options.SaveFile != "":
		return "--save"
	case f.options.FailOnChange:
		return "--fail-on-change"
	}
	return ""
}
