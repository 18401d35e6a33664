// Package yaml reads YAML 1.1 and JSON into values that know where they were written,
// and writes values as PyYAML does.
package yaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/secret"
)

// Loader reads the project's own files, whose strings are trusted as templates.
// The zero value and nil work, without a vault. It is safe for concurrent use once its fields are set.
type Loader struct {
	// Decrypt opens a vault envelope.
	Decrypt func(ciphertext []byte) ([]byte, error)
	// Secrets is told what comes out of a vault, and the passwords in every document.
	Secrets *secret.Set
	// Warn is told of duplicate keys and deprecated tags.
	Warn func(text string, pos diag.Pos)
	// DuplicateKeys is "warn" (the default), "error" or "ignore".
	DuplicateKeys string
	// SparesStreams refuses a pipe or a device, whose content would be lost to the next reader.
	SparesStreams bool

	files sync.Map // path -> *cachedFile
}

// A cachedFile is revalidated by content: a task can rewrite a file within one tick of the file system's clock.
type cachedFile struct {
	raw   []byte
	parse func() (any, error)
}

// IsVault reports whether data starts with a vault header.
func IsVault(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(data, []byte(byteOrderMark)), []byte("$ANSIBLE_VAULT;"))
}

// LoadFile returns the one document in a file, or nil if there is none. The result is shared: do not change it.
// The error for a missing file wraps fs.ErrNotExist.
func (l *Loader) LoadFile(path string) (any, error) {
	if l == nil {
		l = &Loader{}
	}
	found, _ := l.files.Load(path)
	cached, _ := found.(*cachedFile)
	if cached != nil && isStream(path) {
		return cached.parse()
	}
	raw, err := l.readRaw(path)
	if err != nil {
		return nil, err
	}
	if cached == nil || !bytes.Equal(cached.raw, raw) {
		cached = l.remember(path, raw)
	}
	return cached.parse()
}

// remember gives the hosts that read a file for the first time together one parse of it.
func (l *Loader) remember(path string, raw []byte) *cachedFile {
	fresh := &cachedFile{raw: raw, parse: sync.OnceValues(func() (any, error) { return l.loadBytes(raw, path) })}
	found, _ := l.files.LoadOrStore(path, fresh)
	if cached, _ := found.(*cachedFile); bytes.Equal(cached.raw, raw) {
		return cached
	}
	l.files.Store(path, fresh)
	return fresh
}

// isStream reports whether path is a pipe or a device, which can be read only once.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0
}

func (l *Loader) loadBytes(raw []byte, path string) (any, error) {
	data, err := l.open(raw, path)
	if err != nil {
		return nil, err
	}
	text, err := DecodeText(data, path)
	if err != nil {
		return nil, err
	}
	return (&source{text: text, name: path, loader: l, encrypted: IsVault(raw)}).load()
}

// Load is LoadFile for text. Positions carry name as their file.
func (l *Loader) Load(text, name string) (any, error) {
	if l == nil {
		l = &Loader{}
	}
	return (&source{text: text, name: name, loader: l}).load()
}

// ReadFile returns a file's bytes, decrypted if it is a vault file.
func (l *Loader) ReadFile(path string) ([]byte, error) {
	data, encrypted, err := l.ReadPlain(path)
	if encrypted {
		l.Secrets.AddFile(string(data))
	}
	return data, err
}

// ReadPlain is ReadFile for a caller that knows best which parts of a vault file are secrets, and tells Secrets itself.
func (l *Loader) ReadPlain(path string) (data []byte, encrypted bool, err error) {
	raw, err := l.readRaw(path)
	if err != nil {
		return nil, false, err
	}
	data, err = l.open(raw, path)
	return data, err == nil && IsVault(raw), err
}

// IsVaultFile reports whether a file is encrypted as a whole. It reads only the start.
func IsVaultFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 64))
	return IsVault(start)
}

func (l *Loader) readRaw(path string) ([]byte, error) {
	if l != nil && l.SparesStreams && isStream(path) {
		return nil, fmt.Errorf("%s is a pipe or a device", path)
	}
	raw, err := os.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, pathErr.Err)
	}
	return raw, err
}

func (l *Loader) open(raw []byte, path string) ([]byte, error) {
	if !IsVault(raw) {
		return raw, nil
	}
	data, err := l.decrypt(raw)
	return data, diag.At(diag.Pos{File: path}, err)
}

func (l *Loader) decrypt(ciphertext []byte) ([]byte, error) {
	if l == nil || l.Decrypt == nil {
		return nil, diag.Errorf(diag.Pos{}, "Attempting to decrypt but no vault secrets found.").
			WithHint("Pass --ask-vault-pass or --vault-password-file.")
	}
	return l.Decrypt(ciphertext)
}

// Parse reads one YAML document from untrusted text: every string in the result is plain data.
func Parse(text string) (any, error) { return (&source{text: text}).single() }

// ParseAll is Parse for any number of documents.
func ParseAll(text string) ([]any, error) {
	s := &source{text: text}
	nodes, err := s.documents()
	if err != nil {
		return nil, err
	}
	documents := make([]any, len(nodes))
	for i, node := range nodes {
		documents[i], err = s.build(node)
		if err != nil {
			return nil, err
		}
	}
	return documents, nil
}
