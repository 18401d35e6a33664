// Package vault reads and writes Ansible's encrypted format, versions 1.1 and 1.2, and gathers the passwords for it.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	magic      = "$ANSIBLE_VAULT"
	cipherName = "AES256"
	lineWidth  = 80
	keySize    = 32
	iterations = 10000
	// DefaultID is the id of a password that was given none.
	DefaultID = "default"
)

var errDamaged = errors.New("the vault text is damaged: it is not the hexadecimal that a vault holds")

// Secret is a password and the vault id that labels it.
type Secret struct {
	ID       string
	Password []byte
}

// IsEncrypted reports whether data starts as vault text does.
func IsEncrypted(data []byte) bool { return bytes.HasPrefix(withoutMark(data), []byte(magic)) }

// withoutMark drops the byte order mark that some editors add.
func withoutMark(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// Encrypt returns plaintext as vault text. An empty salt is replaced by a random one.
func (s Secret) Encrypt(plaintext []byte, salt string) ([]byte, error) {
	if IsEncrypted(plaintext) {
		return nil, errors.New("input is already encrypted")
	}
	if strings.ContainsAny(s.ID, ";\r\n") {
		return nil, fmt.Errorf("the vault id %q cannot be written in a header", s.ID)
	}
	e := envelope{id: s.ID, salt: []byte(salt)}
	if salt == "" {
		e.salt = make([]byte, keySize)
		_, _ = rand.Read(e.salt) // it never fails
	}
	stream, sign, err := keyDeriver(deriveKeys).cipher(s.Password, e.salt)
	if err != nil {
		return nil, err
	}
	padding := aes.BlockSize - len(plaintext)%aes.BlockSize
	e.data = slices.Concat(plaintext, bytes.Repeat([]byte{byte(padding)}, padding))
	stream.XORKeyStream(e.data, e.data)
	e.mac = sign(e.data)
	return e.format(), nil
}

func deriveKeys(password, salt []byte) ([]byte, error) {
	return pbkdf2.Key(sha256.New, string(password), salt, iterations, 2*keySize+aes.BlockSize)
}

// keyDeriver gives the keys of one password and salt.
type keyDeriver func(password, salt []byte) ([]byte, error)

// cipher returns the cipher and the signing function for one password and salt.
func (derive keyDeriver) cipher(password, salt []byte) (cipher.Stream, func([]byte) []byte, error) {
	keys, err := derive(password, salt)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, nil, err
	}
	sign := func(data []byte) []byte {
		mac := hmac.New(sha256.New, keys[keySize:2*keySize])
		_, _ = mac.Write(data)
		return mac.Sum(nil)
	}
	return cipher.NewCTR(block, keys[2*keySize:]), sign, nil
}

// envelope is the parts of vault text.
type envelope struct {
	id              string
	salt, mac, data []byte
}

func (e envelope) format() []byte {
	header := magic + ";1.1;" + cipherName
	if e.id != "" && e.id != DefaultID {
		header = magic + ";1.2;" + cipherName + ";" + e.id
	}
	text := []byte(header + "\n")
	body := hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", e.salt, e.mac, e.data))
	for line := range slices.Chunk(body, lineWidth) {
		text = append(append(text, line...), '\n')
	}
	return text
}

func parse(text []byte) (envelope, error) {
	var e envelope
	if !IsEncrypted(text) {
		return e, errors.New("input is not vault encrypted data")
	}
	first, rest, _ := strings.Cut(string(text), "\n")
	header := strings.Split(strings.TrimSpace(first), ";")
	if len(header) < 3 {
		return e, errors.New("the vault text is damaged: its first line lacks the version or the cipher")
	}
	if name := strings.TrimSpace(header[2]); name != cipherName {
		return e, fmt.Errorf("the vault cipher %.20q is not supported", name)
	}
	if len(header) > 3 {
		e.id = strings.TrimSpace(header[3])
	}
	body, err := hex.DecodeString(strings.Join(strings.Fields(rest), ""))
	parts := strings.Split(string(body), "\n")
	if err != nil || len(parts) != 3 {
		return e, errDamaged
	}
	for i, field := range []*[]byte{&e.salt, &e.mac, &e.data} {
		*field, err = hex.DecodeString(parts[i])
		if err != nil {
			return e, errDamaged
		}
	}
	return e, nil
}

// open reports false if the password is wrong or the text was altered.
func (e envelope) open(password []byte, derive keyDeriver) ([]byte, bool) {
	stream, sign, err := derive.cipher(password, e.salt)
	if err != nil || len(e.data) == 0 || !hmac.Equal(sign(e.data), e.mac) {
		return nil, false
	}
	padded := make([]byte, len(e.data))
	stream.XORKeyStream(padded, e.data)
	padding := int(padded[len(padded)-1])
	if padding == 0 || padding > min(aes.BlockSize, len(padded)) {
		return nil, false
	}
	return padded[:len(padded)-padding], true
}
