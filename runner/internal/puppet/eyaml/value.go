package eyaml

import (
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"errors"
	"io"
	"math/big"
	"strings"

	"github.com/smallstep/pkcs7"

	"hoist/runner/internal/base/once"
)

// Pattern matches an encrypted value, in a syntax that Go and Ruby share. Its last alternative is a damaged value,
// which hiera-eyaml would pass on as text. A value that names no scheme is PKCS7, whose base64 starts with MI.
const Pattern = `ENC\[(?:\w+,|\s*MI)[A-Za-z0-9+/=\s]+\]|ENC\[PKCS7,\s*[A-Za-z0-9+/][^\]]*\]?`

var (
	pattern    = once.Regexp(Pattern)
	wellFormed = once.Regexp(`^ENC\[(?:\w+,)?[A-Za-z0-9+/= ]+\]$`)
)

// The reasons why a value cannot be decrypted.
var (
	ErrNoKeys   = errors.New("puppet_eyaml_private_key and puppet_eyaml_public_key are not set")
	ErrWrongKey = errors.New("it was not encrypted for puppet_eyaml_private_key")
	ErrScheme   = errors.New("the bridge decrypts only PKCS7")
	ErrDamaged  = errors.New("it is damaged or cut short")
)

// Value is one ENC[...], without the white space that folded it.
type Value string

// Find returns the encrypted values in a string, as they are written.
func Find(text string) []string {
	if !strings.Contains(text, "ENC[") {
		return nil
	}
	return pattern().FindAllString(text, -1)
}

// IsWellFormed reports whether hiera-eyaml sees a value in what Find returned.
func IsWellFormed(written string) bool { return wellFormed().MatchString(written) }

// Unfold makes a Value of what Find returned.
func Unfold(written string) Value {
	return Value(strings.Join(strings.Fields(written), ""))
}

// Decrypt returns the plain text, which may be binary. Nil Keys give ErrNoKeys.
func (k *Keys) Decrypt(v Value) (string, error) {
	if k == nil {
		return "", ErrNoKeys
	}
	return k.opened.Get(v, func() (string, error) { return k.decrypt(v) })
}

func (k *Keys) decrypt(v Value) (string, error) {
	der, err := v.envelope()
	if err != nil {
		return "", err
	}
	message, err := pkcs7.Parse(der)
	if err != nil {
		return "", ErrDamaged
	}
	problem := ErrDamaged
	for _, recipient := range recipients(der) {
		key := &strictKey{PrivateKey: k.private}
		plain, err := message.Decrypt(recipient, key)
		if err == nil {
			return string(plain), nil
		}
		if key.refused {
			problem = ErrWrongKey
		}
	}
	return "", problem
}

func (v Value) envelope() ([]byte, error) {
	body, closed := strings.CutSuffix(strings.TrimPrefix(string(v), "ENC["), "]")
	scheme, encoded, named := strings.Cut(body, ",")
	if !named {
		scheme, encoded = "PKCS7", body
	}
	if !strings.EqualFold(scheme, "PKCS7") {
		return nil, ErrScheme
	}
	der, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil || !closed {
		return nil, ErrDamaged
	}
	return der, nil
}

// recipients returns a stand-in for each certificate that a message names. The name says nothing about the key:
// `eyaml createkeys` gives every certificate the same issuer and serial number.
func recipients(der []byte) []*x509.Certificate {
	var message struct {
		Type     asn1.ObjectIdentifier
		Envelope struct {
			Version    int
			Recipients []struct {
				Version int
				Name    struct {
					Issuer asn1.RawValue
					Serial *big.Int
				}
			} `asn1:"set"`
		} `asn1:"explicit,tag:0"`
	}
	if _, err := asn1.Unmarshal(der, &message); err != nil {
		return nil
	}
	var named []*x509.Certificate
	for _, recipient := range message.Envelope.Recipients {
		named = append(named, &x509.Certificate{RawIssuer: recipient.Name.Issuer.FullBytes, SerialNumber: recipient.Name.Serial})
	}
	return named
}

// strictKey fails on a message for another key. Left to itself, pkcs7 goes on with a random session key,
// which one time in 256 yields valid padding, and so noise in place of the password.
type strictKey struct {
	*rsa.PrivateKey
	refused bool
}

func (k *strictKey) Decrypt(random io.Reader, sealed []byte, options crypto.DecrypterOpts) ([]byte, error) {
	wanted, hasLength := options.(*rsa.PKCS1v15DecryptOptions) //nolint:staticcheck // eyaml writes this padding
	if _, isOAEP := options.(*rsa.OAEPOptions); !isOAEP {
		options = nil
	}
	sessionKey, err := k.PrivateKey.Decrypt(random, sealed, options)
	// Another key's message has valid padding by chance, and then holds a session key of any length.
	k.refused = err != nil || hasLength && len(sessionKey) != wanted.SessionKeyLen
	return sessionKey, err
}
