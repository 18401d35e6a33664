package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/prompt"
	"hoist/runner/internal/project/vault"
)

const vaultIndent = "          "

type stringFlags struct {
	names          []string
	stdinName      string
	ask, showInput bool
}

// namedText is a string to encrypt, and the variable that is to hold it, if any.
type namedText struct{ name, text string }

func (t *vaultTool) encryptStringCommand() *cobra.Command {
	var f stringFlags
	command := t.action("encrypt_string [TEXT...]", "Encrypt strings, for pasting into YAML",
		"encrypt_string --stdin-name db_password < password.txt", cobra.ArbitraryArgs,
		func(ctx context.Context, args []string) error { return t.encryptStrings(ctx, f, args) })
	flags := command.Flags()
	flags.StringArrayVarP(&f.names, "name", "n", nil, "the variable's `NAME`; give one for each string")
	flags.StringVar(&f.stdinName, "stdin-name", "", "read a string from standard input, for the variable with this `NAME`")
	flags.BoolVarP(&f.ask, "prompt", "p", false, "ask for the string")
	flags.BoolVar(&f.showInput, "show-input", false, "show the string while it is typed")
	return command
}

func (t *vaultTool) encryptStrings(ctx context.Context, f stringFlags, args []string) error {
	secret, err := t.encryptingSecret(ctx)
	if err != nil {
		return err
	}
	inputs, err := f.gather(ctx, args)
	if err != nil {
		return err
	}
	var out strings.Builder
	for _, input := range inputs {
		if input.text == "" {
			return diag.Usagef("The plaintext provided was empty, not encrypting")
		}
		ciphertext, err := secret.Encrypt([]byte(input.text), t.Config.VaultEncryptSalt)
		if err != nil {
			return err
		}
		if input.name != "" {
			out.WriteString(input.name + ": ")
		}
		out.WriteString("!vault |\n")
		for line := range strings.Lines(string(ciphertext)) {
			out.WriteString(vaultIndent + line)
		}
	}
	return announce("Encryption successful", vault.WriteFile(cmp.Or(t.output, vault.Stream), []byte(out.String()), vault.Private))
}

func (f stringFlags) gather(ctx context.Context, args []string) ([]namedText, error) {
	texts := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == vault.Stream })
	fromStdin := len(texts) < len(args) || f.stdinName != "" || len(args) == 0 && !f.ask
	var inputs []namedText
	switch {
	case f.ask && fromStdin:
		return nil, diag.Usagef("The --prompt option is not supported if also reading input from stdin")
	case f.ask || fromStdin:
		input, err := f.readOne(ctx)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	for i, text := range texts {
		input := namedText{text: text}
		if i < len(f.names) {
			input.name = f.names[i]
		}
		inputs = append(inputs, input)
	}
	if len(texts) == 0 && len(f.names) > 0 {
		inputs[0].name = cmp.Or(inputs[0].name, f.names[0])
	}
	return inputs, nil
}

func (f stringFlags) readOne(ctx context.Context) (input namedText, err error) {
	if !f.ask {
		if isTerminal(os.Stdin) {
			_, _ = fmt.Fprintln(os.Stderr, "Type the string, then Ctrl-D (twice, to end it without a newline).")
		}
		data, err := prompt.Stdin(ctx)
		return namedText{f.stdinName, string(data)}, err
	}
	input.name, err = prompt.Line(ctx, "Variable name (enter for no name): ")
	if err != nil {
		return input, err
	}
	if f.showInput {
		input.text, err = prompt.Line(ctx, "String to encrypt: ")
	} else {
		input.text, err = prompt.Password(ctx, "String to encrypt (hidden): ")
	}
	return input, err
}
