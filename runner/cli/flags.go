package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hoist/runner/internal/project/vault"
	"hoist/runner/internal/run/invocation"
)

func addVaultFlags(command *cobra.Command, sources *vault.Sources) {
	flags := command.Flags()
	flags.StringArrayVar(&sources.IDs, "vault-id", nil, "a vault password's `[ID@]SOURCE`: a file, a script or the word prompt")
	flags.StringArrayVar(&sources.PasswordFiles, "vault-password-file", nil, "a `FILE` that holds a vault password, or a script that prints one")
	flags.BoolVarP(&sources.Ask, "ask-vault-password", "J", false, "ask for the vault password")
	alias(flags, "vault-password-file", "vault-pass-file")
	alias(flags, "ask-vault-password", "ask-vault-pass")
	command.MarkFlagsMutuallyExclusive("vault-password-file", "ask-vault-password")
}

// addProjectFlags adds the flags that choose the inventory, the variables and the vault passwords.
func addProjectFlags(command *cobra.Command, sources *invocation.Sources) {
	flags := command.Flags()
	flags.StringArrayVarP(&sources.Inventory, "inventory", "i", nil, "an inventory `SOURCE`: a file, a folder, a script or a list such as a,b")
	flags.StringVarP(&sources.Limit, "limit", "l", "", "keep to the hosts that match this `PATTERN`, or the lines of @file")
	flags.StringArrayVarP(&sources.ExtraVars, "extra-vars", "e", nil, "`VARS` that beat all others: key=value, JSON, YAML or @file")
	flags.BoolVar(&sources.FlushCache, "flush-cache", false, "forget the cached facts of every host first")
	alias(flags, "inventory", "inventory-file")
	addVaultFlags(command, &sources.Vault)
}

// commaList is a flag that may be repeated, and whose values are split at commas.
type commaList []string

func (l *commaList) String() string { return strings.Join(*l, ",") }
func (l *commaList) Type() string   { return "list" }

func (l *commaList) Set(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		*l = append(*l, strings.TrimSpace(item))
	}
	return nil
}

// duration is a flag that takes seconds, or a number with a unit.
type duration time.Duration

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return "0"
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return errors.New("expected seconds, or a time such as 90s, 10m or 1h")
	}
	*d = duration(parsed)
	return nil
}

// positive is a flag whose zero value means that it was not given.
type positive int

func (p *positive) String() string { return strconv.Itoa(int(*p)) }
func (p *positive) Type() string   { return "int" }

func (p *positive) Set(text string) error {
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return errors.New("it must be a whole number >= 1")
	}
	*p = positive(number)
	return nil
}

// required checks for positional arguments by name. A last name that ends in ... may repeat.
func required(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return errors.New("the following arguments are required: " + strings.Join(names[len(args):], ", "))
		}
		if len(args) > len(names) && !strings.HasSuffix(names[len(names)-1], "...") {
			return errors.New("unrecognized arguments: " + strings.Join(args[len(names):], " "))
		}
		return nil
	}
}

// fileName is a flag that cannot be empty, as an unset variable of a script would leave it. That must not turn a safeguard off.
type fileName string

func (f *fileName) String() string { return string(*f) }
func (f *fileName) Type() string   { return "string" }

func (f *fileName) Set(text string) error {
	if text == "" {
		return errors.New("it needs the name of a file")
	}
	*f = fileName(text)
	return nil
}
