package vault

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/prompt"
	"hoist/runner/internal/project/config"
)

// Sources are the places that a command line names for vault passwords.
type Sources struct {
	// IDs are each [label@]file or [label@]prompt.
	IDs           []string
	PasswordFiles []string
	Ask           bool
	// AskIfNone prompts when there is no other source.
	AskIfNone bool
	// New asks twice at a prompt, for a password that is about to encrypt.
	New bool
}

// WithConfigured adds the sources that the configuration names.
func (s Sources) WithConfigured(cfg *config.Config) Sources {
	s.IDs = slices.Concat(cfg.VaultIdentityList, s.IDs)
	if cfg.VaultPasswordFile != "" {
		s.PasswordFiles = append(slices.Clip(s.PasswordFiles), cfg.VaultPasswordFile)
	}
	s.Ask = s.Ask || cfg.AskVaultPass
	return s
}

// Gather reads each source. A file or script that fails is only a warning, as long as another source gives a password.
func Gather(ctx context.Context, cfg *config.Config, sources Sources, warn func(text string)) (*Keyring, error) {
	keyring := &Keyring{MatchID: cfg.VaultIDMatch, Identity: cfg.VaultIdentity}
	ids := slices.Clone(sources.IDs)
	for _, path := range sources.PasswordFiles {
		ids = append(ids, cfg.VaultIdentity+"@"+path)
	}
	if sources.Ask || sources.AskIfNone && len(ids) == 0 {
		ids = append(ids, "prompt")
	}
	var failures []error
	for _, id := range ids {
		label, source, labelled := strings.Cut(id, "@")
		if !labelled {
			label, source = "", id
		}
		secret := Secret{ID: cmp.Or(label, cfg.VaultIdentity)}
		var err error
		if source == "prompt" {
			secret.Password, err = ask(ctx, label, sources.New)
			if err != nil {
				return nil, err
			}
		} else {
			secret.Password, err = keyring.readPassword(ctx, label, source)
		}
		if err != nil {
			failures = append(failures, err)
			continue
		}
		keyring.Secrets = append(keyring.Secrets, secret)
	}
	if len(keyring.Secrets) == 0 && len(failures) > 0 {
		return nil, errors.Join(failures...)
	}
	for _, failure := range failures {
		warn("Going on without one vault password: " + failure.Error())
	}
	return keyring, nil
}

// readPassword tells a script named *-client which id is wanted. An earlier password may open an encrypted password file.
func (k *Keyring) readPassword(ctx context.Context, label, path string) ([]byte, error) {
	var args []string
	if label != "" && strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client") {
		args = []string{"--vault-id", label}
	}
	password, err := prompt.File(ctx, "vault password", config.ExpandPath(path, ""), args...)
	if err != nil || !IsEncrypted(password) {
		return password, err
	}
	password, err = k.Decrypt(password)
	if err != nil {
		return nil, fmt.Errorf("the vault password file %s is itself encrypted: %w", path, err)
	}
	return bytes.Trim(password, "\r\n"), nil
}

func ask(ctx context.Context, label string, isNew bool) ([]byte, error) {
	questions := []string{"Vault password: "}
	switch {
	case isNew && label != "":
		questions = []string{"New vault password (" + label + "): ", "Confirm new vault password (" + label + "): "}
	case isNew:
		questions = []string{"New Vault password: ", "Confirm New Vault password: "}
	case label != "":
		questions = []string{"Vault password (" + label + "): "}
	}
	var password string
	for i, question := range questions {
		answer, err := prompt.Password(ctx, question)
		answer = strings.TrimSpace(answer)
		switch {
		case err != nil:
			return nil, err
		case answer == "":
			return nil, errors.New("the vault password is empty")
		case i > 0 && answer != password:
			return nil, errors.New("the passwords do not match")
		}
		password = answer
	}
	return []byte(password), nil
}
