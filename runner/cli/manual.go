package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manualCommand serves packagers, and is left out of the help.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use: "manual DIR", Short: "Write a man page for each command", Example: "  hoist manual /usr/local/share/man/man1",
		Hidden: true, Args: required("DIR"),
		RunE: func(c *cobra.Command, args []string) error {
			if err := os.MkdirAll(args[0], 0o755); err != nil {
				return err
			}
			return writeManual(c.Root(), args[0])
		},
	}
}

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

func writeManual(command *cobra.Command, dir string) error {
	for _, child := range command.Commands() {
		if child.IsAvailableCommand() {
			if err := writeManual(child, dir); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(filepath.Join(dir, pageName(command)+".1"), []byte(manPage(command)), 0o644)
}

// roff escapes text. \& keeps a line that starts with a dot or a quote from being a request.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n", "\n\\&").Replace(text)
}

func manPage(command *cobra.Command) string {
	var page strings.Builder
	name := pageName(command)
	fmt.Fprintf(&page, ".TH %s 1 \"\" \"hoist %s\"\n.SH NAME\n%s \\- %s\n", strings.ToUpper(name), release, name, roff(command.Short))
	fmt.Fprintf(&page, ".SH SYNOPSIS\n%s\n", roff(command.UseLine()))
	if command.Long != "" {
		fmt.Fprintf(&page, ".SH DESCRIPTION\n.nf\n%s\n.fi\n", roff(command.Long))
	}
	if command.HasAvailableSubCommands() {
		page.WriteString(".SH COMMANDS\n")
	}
	for _, child := range command.Commands() {
		if child.IsAvailableCommand() {
			fmt.Fprintf(&page, ".TP\n.BR %s (1)\n%s\n", roff(pageName(child)), roff(child.Short))
		}
	}
	page.WriteString(".SH OPTIONS\n")
	for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			operand, usage := pflag.UnquoteUsage(flag)
			names := strings.TrimPrefix("-"+flag.Shorthand+", --"+flag.Name, "-, ")
			if flag.NoOptDefVal != "" {
				operand = ""
			}
			fmt.Fprintf(&page, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", roff(names), roff(operand), roff(usage))
		})
	}
	if command.Example != "" {
		fmt.Fprintf(&page, ".SH EXAMPLES\n.nf\n%s\n.fi\n", roff(command.Example))
	}
	return page.String()
}
