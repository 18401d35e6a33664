package filters

import (
	"errors"

	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/vault"
)

func init() {
	register("vault", "data, secret, salt=None, vault_id='filter_default', wrap_object=False", template.Salted("vault", encrypt))
	register("unvault", "vault, secret, vault_id='filter_default'", decrypt, jinja.AcceptsUndefined)
}

func secretOf(c *call) vault.Secret {
	return vault.Secret{ID: textOr(c, "vault_id", vault.DefaultID), Password: []byte(c.Text("secret"))}
}

func encrypt(c *call) (any, error) {
	if c.Bool("wrap_object") {
		return nil, errors.New("hoist does not support wrap_object: leave it out to get the vault text")
	}
	salt := ""
	if c.Arg("salt") != nil {
		salt = textOf(c.Arg("salt"))
	}
	ciphertext, err := secretOf(c).Encrypt([]byte(c.Text("data")), salt)
	return string(ciphertext), err
}

// decrypt also takes a vault variable, whether or not the run's own passwords open it.
func decrypt(c *call) (any, error) {
	text, sealed := template.TemplarOf(c).Ciphertext(c.Input())
	if !sealed {
		text = c.Text("vault")
	}
	keyring := vault.Keyring{Secrets: []vault.Secret{secretOf(c)}}
	if !vault.IsEncrypted([]byte(text)) {
		return text, nil
	}
	plaintext, err := keyring.Decrypt([]byte(text))
	if err != nil {
		return nil, phrase("Unable to decrypt: %v", err)
	}
	template.TemplarOf(c).Secrets().AddFile(string(plaintext))
	return string(plaintext), nil
}
