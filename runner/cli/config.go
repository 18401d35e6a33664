package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/inventory/listing"
)

type configFlags struct {
	file, format, kind    string
	onlyChanged, disabled bool
}

func (a *app) configCommand() *cobra.Command {
	var f configFlags
	dump := a.configAction(&f, "dump", "Show each setting's value, and where it came from", f.dump)
	dump.Flags().BoolVar(&f.onlyChanged, "only-changed", false, "leave out the settings that have their default")
	alias(dump.Flags(), "only-changed", "changed-only")
	list := a.configAction(&f, "list", "Show each setting's keys, variables and default", f.list)
	start := a.configAction(&f, "init", "Print an ansible.cfg that holds every setting's default", f.template)
	start.Flags().BoolVar(&f.disabled, "disabled", false, "comment every setting out")
	validate := a.configAction(&f, "validate", "Fail if the configuration holds what hoist cannot read or honour", a.validateConfig)
	for _, action := range []*cobra.Command{dump, list, start, validate} {
		action.Flags().StringVarP(&f.format, "format", "f", "", "the output's `FORMAT`: json or yaml; for init, ini or env")
	}
	command := &cobra.Command{
		Use:   "config",
		Short: "Show the configuration",
		Example: `  hoist config dump --only-changed
  hoist config init --disabled > ansible.cfg`,
	}
	command.AddCommand(dump, list, start, validate, a.configAction(&f, "view", "Print the configuration file in use", viewConfig))
	return command
}

func (a *app) configAction(f *configFlags, name, summary string, describe func(*config.Config) (string, error)) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: summary, Example: "  hoist config " + name, Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, plugins []string) (err error) {
			if f.kind != "base" && f.kind != "all" || len(plugins) > 0 {
				return diag.Usagef("hoist keeps one list of settings, those of plugins included: --type must be base or all, with no plugin's name")
			}
			if f.file != "" {
				a.Config, err = config.Read(f.file, os.LookupEnv)
				if err != nil {
					return err
				}
			}
			for _, warning := range a.Config.Warnings {
				a.Emit(warning)
			}
			text, err := describe(a.Config)
			if err != nil {
				return err
			}
			return a.print("%s", text)
		},
	}
	command.Flags().StringVarP(&f.file, "config", "c", "", "read this `FILE` instead of searching for one")
	command.Flags().StringVarP(&f.kind, "type", "t", "base", "the `KIND` of settings: base or all")
	return command
}

func viewConfig(cfg *config.Config) (string, error) {
	if cfg.File == "" {
		return "", errors.New("Invalid or no config file was supplied")
	}
	data, err := os.ReadFile(cfg.File)
	return string(data), err
}

func (a *app) validateConfig(cfg *config.Config) (string, error) {
	misspelt := cfg.Misspelt()
	for _, warning := range misspelt {
		a.Emit(warning)
	}
	if len(cfg.Warnings)+len(misspelt) > 0 {
		return "", exitStatus(1)
	}
	return "All configurations seem valid!\n", nil
}

func (f *configFlags) dump(cfg *config.Config) (string, error) {
	values := cfg.Values(f.onlyChanged)
	if f.format != "" && f.format != "display" {
		return encodeAs(f.format, value.From(values))
	}
	text := ""
	for _, v := range values {
		text += v.Name + "(" + v.Origin + ") = " + value.Str(v.Value) + "\n"
	}
	return text, nil
}

func (f *configFlags) list(cfg *config.Config) (string, error) {
	return encodeAs(f.format, cfg.Definitions())
}

func (f *configFlags) template(cfg *config.Config) (string, error) {
	switch f.format {
	case "", "ini":
		return cfg.ExampleFile(f.disabled), nil
	case "env":
		return cfg.ExampleEnvironment(f.disabled), nil
	}
	return "", diag.Usagef("--format must be ini or env, not %s", f.format)
}

func encodeAs(format string, v any) (string, error) {
	switch format {
	case "json":
		return listing.JSON(v)
	case "", "yaml":
		return listing.YAML(v)
	}
	return "", diag.Usagef("--format must be json or yaml, not %s", format)
}
