package reviewed

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/project/config"
)

// minKeySize is in bytes.
const minKeySize = 16

// Key is the secret under which digests are made. Without it, a digest cannot be used to test a guess at a password.
type Key struct {
	path   string
	secret []byte
}

// KeyPath returns the file that the setting key_file names, or its default.
func KeyPath(cfg *config.Config) (string, error) {
	if cfg.KeyFile != "" {
		return cfg.KeyFile, nil
	}
	state := config.StateDir()
	if state == "" {
		return "", diag.Errorf(diag.Pos{}, "There is no state folder for the key of a saved preview").WithHint("Set HOIST_KEY_FILE.")
	}
	return filepath.Join(state, "key"), nil
}

// ReadKey reads a key. If there is none, the error wraps fs.ErrNotExist.
func ReadKey(path string) (*Key, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("The key cannot be read: %w", err)
	}
	secret := bytes.TrimSpace(text)
	if len(secret) < minKeySize {
		return nil, diag.Errorf(diag.Pos{}, "The key in %s is too short: it needs %d bytes or more", path, minKeySize).
			WithHint("Remove the file, and hoist preview --save makes a new key.")
	}
	return &Key{path: path, secret: secret}, nil
}

// ReadOrMakeKey is ReadKey, but makes a key that is missing. Of several processes that do so at once, all get the same.
func ReadOrMakeKey(path string) (*Key, error) {
	key, err := ReadKey(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err := makeKey(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, diag.Errorf(diag.Pos{}, "The key %s cannot be made: %w", path, err).
			WithHint("Set HOIST_KEY_FILE to a file that can be written.")
	}
	return ReadKey(path)
}

// makeKey links a complete file into place, which unlike a rename never replaces another's.
func makeKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".hoist-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }()
	_, err = fmt.Fprintln(temporary, rand.Text()+rand.Text())
	if err := errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Link(temporary.Name(), path)
}
