package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/project/vault"
)

// vaultTool holds the flags of the vault commands.
type vaultTool struct {
	*app
	sources                vault.Sources
	output, encryptID      string
	newID, newPasswordFile string
	skipTerminalCheck      bool
}

func (a *app) vaultCommand() *cobra.Command {
	t := &vaultTool{app: a}
	encrypt := t.action("encrypt [FILE...]", "Encrypt files in place, or standard input", "encrypt group_vars/all/secrets.yml", cobra.ArbitraryArgs, t.encrypt)
	decrypt := t.action("decrypt [FILE...]", "Decrypt files in place, or standard input", "decrypt secrets.yml --output -", cobra.ArbitraryArgs, t.decrypt)
	view := t.action("view FILE...", "Print what encrypted files hold", "view --vault-id prod@prompt secrets.yml", required("FILE..."), t.view)
	edit := t.action("edit FILE...", "Change encrypted files in $EDITOR", "edit secrets.yml", required("FILE..."), t.edit)
	create := t.action("create FILE", "Write a new encrypted file in $EDITOR", "create secrets.yml", required("FILE"), t.create)
	rekey := t.action("rekey FILE...", "Encrypt files again, with a new password", "rekey --new-vault-id prod@prompt secrets.yml", required("FILE..."), t.rekey)
	encryptString := t.encryptStringCommand()
	for _, c := range []*cobra.Command{encrypt, decrypt, encryptString} {
		c.Flags().StringVar(&t.output, "output", "", "write to this `FILE`; - is standard output")
	}
	for _, c := range []*cobra.Command{encrypt, edit, create, rekey, encryptString} {
		c.Flags().StringVar(&t.encryptID, "encrypt-vault-id", "", "encrypt with the password that has this `ID`")
	}
	create.Flags().BoolVar(&t.skipTerminalCheck, "skip-tty-check", false, "open the editor even without a terminal")
	rekey.Flags().StringVar(&t.newID, "new-vault-id", "", "the new password's `[ID@]SOURCE`")
	rekey.Flags().StringVar(&t.newPasswordFile, "new-vault-password-file", "", "a `FILE` that holds the new password")
	rekey.MarkFlagsMutuallyExclusive("new-vault-id", "new-vault-password-file")
	command := &cobra.Command{Use: "vault", Short: "Encrypt and decrypt files and strings", Example: encrypt.Example + "\n" + encryptString.Example}
	command.AddCommand(encrypt, decrypt, view, edit, create, rekey, encryptString)
	return command
}

func (t *vaultTool) action(use, summary, example string, args cobra.PositionalArgs, run func(context.Context, []string) error) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: summary, Example: "  hoist vault " + example, Args: args,
		RunE: func(c *cobra.Command, args []string) error {
			if t.output != "" && len(args) > 1 {
				return diag.Usagef("At most one input file may be used with the --output option")
			}
			if slices.ContainsFunc(t.sources.IDs, func(id string) bool { return strings.Contains(id, ";") }) {
				return diag.Usagef("The character ';' is not allowed in vault ids")
			}
			return run(c.Context(), args)
		},
	}
	addVaultFlags(command, &t.sources)
	return command
}

func (t *vaultTool) keyring(ctx context.Context, isNew bool) (*vault.Keyring, error) {
	sources := t.sources.WithConfigured(t.Config)
	sources.AskIfNone, sources.New = true, isNew
	return vault.Gather(ctx, t.Config, sources, t.Warn)
}

func (t *vaultTool) encryptingSecret(ctx context.Context) (vault.Secret, error) {
	keyring, err := t.keyring(ctx, true)
	if err != nil {
		return vault.Secret{}, err
	}
	return keyring.ForEncrypting(cmp.Or(t.encryptID, t.Config.VaultEncryptIdentity))
}

// convertAll converts every file before it writes any, so that a wrong password leaves them all alike.
func (t *vaultTool) convertAll(ctx context.Context, paths []string, convert func([]byte) ([]byte, error), write func(path string, data []byte) error) error {
	if len(paths) == 0 {
		paths = []string{vault.Stream}
	}
	results := make([][]byte, len(paths))
	for i, path := range paths {
		data, err := vault.ReadFile(ctx, path)
		if err != nil {
			return diag.Errorf(diag.Pos{}, "Unable to read source file (%s): %w", path, err)
		}
		results[i], err = convert(data)
		if err != nil {
			return fmt.Errorf("%w for %s", err, path)
		}
	}
	for i, path := range paths {
		if err := write(cmp.Or(t.output, path), results[i]); err != nil {
			return err
		}
	}
	return nil
}

func (t *vaultTool) encrypt(ctx context.Context, paths []string) error {
	secret, err := t.encryptingSecret(ctx)
	if err != nil {
		return err
	}
	seal := func(plaintext []byte) ([]byte, error) { return secret.Encrypt(plaintext, t.Config.VaultEncryptSalt) }
	return announce("Encryption successful", t.convertAll(ctx, paths, seal, vault.Conceal))
}

func (t *vaultTool) decrypt(ctx context.Context, paths []string) error {
	keyring, err := t.keyring(ctx, false)
	if err != nil {
		return err
	}
	write := func(path string, data []byte) error { return vault.WriteFile(path, data, vault.Private) }
	return announce("Decryption successful", t.convertAll(ctx, paths, keyring.Decrypt, write))
}

func (t *vaultTool) view(ctx context.Context, paths []string) error {
	keyring, err := t.keyring(ctx, false)
	if err != nil {
		return err
	}
	return t.convertAll(ctx, paths, keyring.Decrypt, func(_ string, data []byte) error {
		return t.page(ctx, strings.TrimSuffix(string(data), "\n")+"\n")
	})
}

func (t *vaultTool) rekey(ctx context.Context, paths []string) error {
	keyring, err := t.keyring(ctx, false)
	if err != nil {
		return err
	}
	secret, err := t.newSecret(ctx)
	if err != nil {
		return err
	}
	reseal := func(ciphertext []byte) ([]byte, error) {
		plaintext, err := keyring.Decrypt(ciphertext)
		if err != nil {
			return nil, err
		}
		return secret.Encrypt(plaintext, t.Config.VaultEncryptSalt)
	}
	if err := t.convertAll(ctx, paths, reseal, func(path string, data []byte) error { return vault.WriteFile(path, data, 0) }); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(os.Stderr, "Rekey successful")
	return nil
}

// newSecret takes a configured password only if it is chosen by id: otherwise that is the old one.
func (t *vaultTool) newSecret(ctx context.Context) (vault.Secret, error) {
	sources, id := vault.Sources{AskIfNone: true, New: true}, t.encryptID
	switch {
	case t.newID != "":
		sources.IDs = []string{t.newID}
	case t.newPasswordFile != "":
		sources.PasswordFiles = []string{t.newPasswordFile}
	case cmp.Or(id, t.Config.VaultEncryptIdentity) != "":
		sources.IDs, id = t.Config.VaultIdentityList, cmp.Or(id, t.Config.VaultEncryptIdentity)
	}
	keyring, err := vault.Gather(ctx, t.Config, sources, t.Warn)
	if err != nil {
		return vault.Secret{}, err
	}
	return keyring.ForEncrypting(id)
}

func (t *vaultTool) edit(ctx context.Context, paths []string) error {
	keyring, err := t.keyring(ctx, false)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := t.editFile(keyring, path); err != nil {
			return err
		}
	}
	return nil
}

func (t *vaultTool) editFile(keyring *vault.Keyring, path string) error {
	ciphertext, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	plaintext, secret, err := keyring.Open(ciphertext)
	if err == nil && t.encryptID != "" {
		secret, err = keyring.ForEncrypting(t.encryptID)
	}
	if err != nil {
		return fmt.Errorf("%w for %s", err, path)
	}
	edited, changed, err := vault.Edit(t.Config.Editor, path, plaintext)
	if err != nil || !changed {
		return err
	}
	return t.save(path, secret, edited)
}

func (t *vaultTool) create(ctx context.Context, paths []string) error {
	path := paths[0]
	if !t.skipTerminalCheck && !isTerminal(os.Stdout) {
		return diag.Usagef("not a tty, editor cannot be opened").WithHint("Use --skip-tty-check if the editor needs no terminal.")
	}
	if pypath.Exists(path) {
		return fmt.Errorf("%s exists, please use 'edit' instead", path)
	}
	secret, err := t.encryptingSecret(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	plaintext, _, err := vault.Edit(t.Config.Editor, path, nil)
	if err != nil {
		return err
	}
	return t.save(path, secret, plaintext)
}

func (t *vaultTool) save(path string, secret vault.Secret, plaintext []byte) error {
	ciphertext, err := secret.Encrypt(plaintext, t.Config.VaultEncryptSalt)
	if err != nil {
		return err
	}
	return vault.WriteFile(path, ciphertext, 0)
}

// announce tells a person at a terminal that all went well, if it did.
func announce(text string, err error) error {
	if err == nil && isTerminal(os.Stdout) {
		_, _ = fmt.Fprintln(os.Stderr, text)
	}
	return err
}
