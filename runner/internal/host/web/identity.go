package web

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/host"
)

// loadIdentity reads a client's chain and key. It parses no certificate, since Go refuses some that servers take, such as Red Hat's entitlements.
func loadIdentity(fsys host.FS, certPath, keyPath string) (identity tls.Certificate, err error) {
	chain, err := readBlocks(fsys, certPath, "CERTIFICATE")
	if err != nil {
		return identity, err
	}
	keys, err := readBlocks(fsys, keyPath, "PRIVATE KEY")
	if err != nil {
		return identity, err
	}
	key, err := parseKey(keys[0])
	if err != nil {
		return identity, fmt.Errorf("%s: %w", keyPath, err)
	}
	if public, err := x509.MarshalPKIXPublicKey(key.Public()); err != nil || !bytes.Contains(chain[0].Bytes, public) {
		return identity, fmt.Errorf("[SSL: KEY_VALUES_MISMATCH] the key in %s is not that of the first certificate", keyPath)
	}
	identity.PrivateKey = key
	for _, block := range chain {
		identity.Certificate = append(identity.Certificate, block.Bytes)
	}
	return identity, nil
}

func readBlocks(fsys host.FS, path, kind string) (blocks []*pem.Block, err error) {
	text, err := fsys.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text = bytes.ReplaceAll(text, []byte("\uFEFF"), nil)
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, kind) {
			blocks = append(blocks, block)
		}
	}
	if len(blocks) == 0 {
		return nil, fmt.Errorf("%s holds no %s in PEM form", path, strings.ToLower(kind))
	}
	return blocks, nil
}

func parseKey(block *pem.Block) (crypto.Signer, error) {
	switch {
	case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
		return nil, errors.New("the key has a passphrase")
	case block.Type == "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(block.Bytes)
	case block.Type == "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(block.Bytes)
	}
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil {
		return nil, err
	}
	signer, signs := key.(crypto.Signer)
	if !signs {
		return nil, errors.New("the key cannot sign")
	}
	return signer, nil
}
