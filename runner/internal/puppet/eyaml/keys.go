// Package eyaml finds and decrypts the ENC[PKCS7,...] values that hiera-eyaml writes.
package eyaml

import (
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/lang/yaml"
)

// Keys is a key pair. It is safe for concurrent use, and decrypts each value once: share one among hosts.
type Keys struct {
	private *rsa.PrivateKey
	opened  once.Map[Value, string]
}

// LoadKeys reads the two files of `eyaml createkeys`, and checks that they are a pair.
func LoadKeys(privatePEM, publicPEM []byte) (*Keys, error) {
	private, err := parsePrivate(privatePEM)
	if err != nil {
		return nil, fmt.Errorf("the eyaml private key cannot be used: %w", err)
	}
	public, err := parsePublic(publicPEM)
	if err != nil {
		return nil, fmt.Errorf("the eyaml public key cannot be used: %w", err)
	}
	if !private.PublicKey.Equal(public) {
		return nil, errors.New("the eyaml private key and public key are not a pair")
	}
	return &Keys{private: private}, nil
}

func parsePrivate(data []byte) (*rsa.PrivateKey, error) {
	block, err := findBlock(data, "PRIVATE KEY")
	if err != nil {
		return nil, err
	}
	if block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "" {
		return nil, errors.New("it has a passphrase; remove that, and encrypt the file with `hoist vault encrypt` instead")
	}
	if block.Type == "RSA PRIVATE KEY" {
		return x509.ParsePKCS1PrivateKey(block.Bytes)
	}
	key, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	private, isRSA := key.(*rsa.PrivateKey)
	if !isRSA {
		return nil, errors.New("it is not an RSA key in the form that `eyaml createkeys` writes")
	}
	return private, nil
}

func parsePublic(data []byte) (any, error) {
	block, err := findBlock(data, "CERTIFICATE", "PUBLIC KEY")
	if err != nil {
		return nil, err
	}
	switch block.Type {
	case "RSA PUBLIC KEY":
		return x509.ParsePKCS1PublicKey(block.Bytes)
	case "PUBLIC KEY":
		return x509.ParsePKIXPublicKey(block.Bytes)
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil, err
	}
	return certificate.PublicKey, nil
}

// findBlock returns the first PEM block whose type ends in one of kinds.
func findBlock(data []byte, kinds ...string) (*pem.Block, error) {
	text, err := yaml.DecodeText(data, "")
	if err != nil {
		return nil, errors.New("it is not a PEM file")
	}
	problem := errors.New("it is not a PEM file")
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		for _, kind := range kinds {
			if strings.HasSuffix(block.Type, kind) {
				return block, nil
			}
		}
		problem = fmt.Errorf("it holds a %s, not a %s", block.Type, kinds[0])
	}
	return nil, problem
}
