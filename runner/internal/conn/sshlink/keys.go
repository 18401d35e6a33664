package sshlink

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"

	"hoist/runner/internal/base/filestamp"
)

// privateKey is a key's file or text, shared by all hosts.
type privateKey struct {
	name string
	text []byte
	// public is nil for an encrypted key in the old format that has no .pub beside it.
	public ssh.PublicKey
	// signer is nil if the key is encrypted, or err is set.
	signer ssh.Signer
	err    error

	// The dialer's console lock guards these: a passphrase is asked for once.
	opened   ssh.Signer
	declined error
}

// isCertificate reports whether the file holds a certificate in place of a key.
func (k *privateKey) isCertificate() bool {
	_, certificate := k.public.(*ssh.Certificate)
	return certificate && k.err != nil && !errors.Is(k.err, errForeignKey)
}

var errForeignKey = errors.New("only OpenSSH's ssh can open a key of its kind")

func parseKey(name string, text []byte) *privateKey {
	key := &privateKey{name: name, text: text}
	block, _ := pem.Decode(text)
	key.signer, key.err = ssh.ParsePrivateKey(text)
	encrypted, isEncrypted := errors.AsType[*ssh.PassphraseMissingError](key.err)
	switch {
	case key.err == nil:
		key.public = key.signer.PublicKey()
	case isEncrypted:
		key.public, key.err = encrypted.PublicKey, checkDecryptable(block, encrypted.PublicKey)
	case bytes.Contains(text, []byte("PRIVATE KEY-----")): // OpenSSL finds it after a BOM, a certificate or a curve's name
		key.err = fmt.Errorf("%w (%w)", errForeignKey, key.err)
	default:
		// A public key alone picks one of ssh-agent's.
		key.public, _, _, _, _ = ssh.ParseAuthorizedKey(text)
	}
	return key
}

// checkDecryptable finds out, before anyone is asked for a passphrase, whether the library could use one.
func checkDecryptable(block *pem.Block, public ssh.PublicKey) error {
	var header struct {
		Cipher string
		Rest   []byte `ssh:"rest"`
	}
	body, inOwnFormat := bytes.CutPrefix(block.Bytes, []byte("openssh-key-v1\x00"))
	switch {
	case !inOwnFormat || public == nil || ssh.Unmarshal(body, &header) != nil:
		return nil
	case strings.HasPrefix(public.Type(), "sk-"):
		return fmt.Errorf("%w (%s)", errForeignKey, public.Type())
	case header.Cipher != "aes256-ctr" && header.Cipher != "aes256-cbc":
		return fmt.Errorf("%w (%s)", errForeignKey, header.Cipher)
	}
	return nil
}

func (d *Dialer) keyFile(path string) *privateKey {
	key, err := d.keys.Get(path, func(text string, stamp filestamp.Stamp) *privateKey {
		key := parseKey(path, []byte(text))
		if key.public == nil {
			key.public = publicKeyFile(path + ".pub")
		}
		if (key.err == nil || errors.Is(key.err, errForeignKey)) && int(stamp.Owner) == os.Getuid() && stamp.Mode&0o077 != 0 {
			key.signer, key.err = nil, fmt.Errorf("its permissions, %04o, are too open: chmod 600 it", stamp.Mode&0o777)
		}
		return key
	})
	if err != nil {
		return &privateKey{name: path, public: publicKeyFile(path + ".pub"), err: err}
	}
	return key
}

func (d *Dialer) inlineKey(text string) *privateKey {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.inlineKeys[text] == nil {
		d.inlineKeys[text] = parseKey("ansible_private_key", []byte(text))
	}
	return d.inlineKeys[text]
}

func publicKeyFile(path string) ssh.PublicKey {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	key, _, _, _, _ := ssh.ParseAuthorizedKey(text)
	return key
}

// unlock decrypts a key with the host's passphrase, or else one that a person gives.
func (h *handshake) unlock(key *privateKey) (signer ssh.Signer, err error) {
	h.withPerson(func() {
		switch {
		case key.opened != nil:
		case h.target.Passphrase != "":
			key.opened, err = key.decrypt(h.target.Passphrase)
		case h.NoPassword != "":
			err = errUnattended
		default:
			if key.declined == nil {
				key.opened, key.declined = h.askPassphrase(key)
			}
			err = key.declined
		}
		signer = key.opened
	})
	if err != nil {
		h.foreignKey = h.foreignKey || errors.Is(err, errForeignKey)
		return nil, fmt.Errorf("the key %s cannot be used: %w", key.name, err)
	}
	return signer, nil
}

func (k *privateKey) decrypt(passphrase string) (ssh.Signer, error) {
	if passphrase == "" {
		return nil, x509.IncorrectPasswordError
	}
	signer, err := ssh.ParsePrivateKeyWithPassphrase(k.text, []byte(passphrase))
	if err != nil && !errors.Is(err, x509.IncorrectPasswordError) {
		return nil, fmt.Errorf("%w (%w)", errForeignKey, err)
	}
	return signer, err
}

func (h *handshake) askPassphrase(key *privateKey) (signer ssh.Signer, err error) {
	for range 3 {
		var passphrase string
		passphrase, err = askSecret(h.ctx, passphrasePrompt(key.name))
		if err != nil {
			break
		}
		signer, err = key.decrypt(passphrase)
		if errors.Is(err, errForeignKey) {
			h.passphrases[passphrasePrompt(key.name)] = passphrase
		}
		if !errors.Is(err, x509.IncorrectPasswordError) || passphrase == "" {
			break
		}
	}
	return signer, err
}

// lockedKey is an encrypted key, which is opened only if the host accepts its public half.
type lockedKey struct {
	key *privateKey
	h   *handshake
}

func (l lockedKey) PublicKey() ssh.PublicKey { return l.key.public }

func (l lockedKey) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return l.SignWithAlgorithm(random, data, "")
}

func (l lockedKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := l.h.unlock(l.key)
	if err != nil {
		return nil, err
	}
	if flexible, ok := signer.(ssh.AlgorithmSigner); ok {
		return flexible.SignWithAlgorithm(random, data, algorithm)
	}
	return signer.Sign(random, data)
}
