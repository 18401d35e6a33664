package vault

import (
	"cmp"
	"fmt"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/once"
)

// Keyring holds the passwords of a run. It is safe for concurrent use.
type Keyring struct {
	Secrets []Secret
	// MatchID tries only the secrets whose id the text names. Text that names none is taken to name Identity.
	MatchID  bool
	Identity string

	// derived maps a password and a salt to a function that gives their keys.
	derived once.Map[[2]string, []byte]
}

// derive is deriveKeys, once for each vault however often that is read.
func (k *Keyring) derive(password, salt []byte) ([]byte, error) {
	return k.derived.Get([2]string{string(password), string(salt)}, func() ([]byte, error) { return deriveKeys(password, salt) })
}

// Decrypt opens vault text with whichever secret fits.
func (k *Keyring) Decrypt(text []byte) ([]byte, error) {
	plaintext, _, err := k.Open(text)
	return plaintext, err
}

// Open is Decrypt that also returns the secret which would encrypt the text again as it was.
func (k *Keyring) Open(text []byte) ([]byte, Secret, error) {
	e, err := parse(text)
	if err != nil {
		return nil, Secret{}, err
	}
	if len(k.Secrets) == 0 {
		return nil, Secret{}, &diag.Error{
			Msg:  "Attempting to decrypt but no vault secrets found",
			Hint: "Give the password with --ask-vault-pass, --vault-password-file or --vault-id.",
		}
	}
	for _, secret := range k.candidates(cmp.Or(e.id, k.Identity, DefaultID)) {
		plaintext, ok := e.open(secret.Password, k.derive)
		// Ansible takes a password file's byte order mark for part of the password, so either may be right.
		if bare := withoutMark(secret.Password); !ok && len(bare) < len(secret.Password) {
			secret.Password = bare
			plaintext, ok = e.open(secret.Password, k.derive)
		}
		if ok {
			return plaintext, Secret{ID: e.id, Password: secret.Password}, nil
		}
	}
	failure := &diag.Error{Msg: "Decryption failed (no vault secrets were found that could decrypt)", Hint: "Check the vault password."}
	if e.id != "" {
		failure.Hint = fmt.Sprintf("It was encrypted for the vault id '%s'; the ids given are: %s.", e.id, k.ids())
	}
	return nil, Secret{}, failure
}

// candidates puts the likeliest secrets first, because each try costs a key derivation.
func (k *Keyring) candidates(id string) []Secret {
	var named, others []Secret
	for _, secret := range k.Secrets {
		if secret.ID == id {
			named = append(named, secret)
		} else if !k.MatchID {
			others = append(others, secret)
		}
	}
	return append(named, others...)
}

// ForEncrypting returns the secret with the given id, or the only secret if id is empty.
func (k *Keyring) ForEncrypting(id string) (Secret, error) {
	if len(k.Secrets) == 0 {
		return Secret{}, diag.Usagef("A vault password is required to encrypt")
	}
	if id == "" && len(k.Secrets) > 1 {
		return Secret{}, diag.Usagef("The vault-ids %s are available to encrypt. Choose one with --encrypt-vault-id", k.ids())
	}
	for _, secret := range k.Secrets {
		if id == "" || secret.ID == id {
			return secret, nil
		}
	}
	return Secret{}, diag.Errorf(diag.Pos{}, "Did not find a match for --encrypt-vault-id=%s in the known vault-ids %s", id, k.ids())
}

func (k *Keyring) ids() string {
	ids := make([]string, len(k.Secrets))
	for i, secret := range k.Secrets {
		ids[i] = secret.ID
	}
	return strings.Join(ids, ",")
}
