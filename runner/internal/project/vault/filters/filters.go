// Package filters registers the filters vault and unvault.
package filters

import (
	"errors"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	builtin "hoist/runner/internal/lang/template/builtin/filters"
	"hoist/runner/internal/project/vault"
)

func init() {
	builtin.Register("vault", "data, secret, salt=None, vault_id='filter_default', wrap_object=False", template.Salted("vault", encrypt))
	builtin.Register("unvault", "vault, secret, vault_id='filter_default'", decrypt, jinja.AcceptsUndefined)
}

func secretOf(c *template.Call) vault.Secret {
	id := vault.DefaultID
	if c.Arg("vault_id") != nil {
		id = c.Text("vault_id")
	}
	return vault.Secret{ID: id, Password: []byte(c.Text("secret"))}
}

func encrypt(c *template.Call) (any, error) {
	if c.Bool("wrap_object") {
		return nil, errors.New("hoist does not support wrap_object: leave it out to get the vault text")
	}
	salt := ""
	if given := c.Arg("salt"); given != nil {
		salt = value.AsText(given)
	}
	ciphertext, err := secretOf(c).Encrypt([]byte(c.Text("data")), salt)
	return string(ciphertext), err
}

// decrypt also takes a vault variable, whether or not the run's own passwords open it.
func decrypt(c *template.Call) (any, error) {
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
		return nil, &diag.Error{Msg: "Unable to decrypt: " + err.Error()}
	}
	template.TemplarOf(c).Secrets().AddFile(string(plaintext))
	return string(plaintext), nil
}
