package vault

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"hoist/runner/internal/atomicfile"
	"hoist/runner/internal/prompt"
	"hoist/runner/internal/shell"
)

// Stream is the path that stands for standard input or output.
const Stream = "-"

// Private is the mode of a file that is encrypted, decrypted or created.
const Private fs.FileMode = 0o600

// ReadFile reads a file, or standard input.
func ReadFile(ctx context.Context, path string) ([]byte, error) {
	if path == Stream {
		return prompt.Stdin(ctx)
	}
	return os.ReadFile(path)
}

// WriteFile writes to standard output, or atomically to the file that path leads to.
// A zero mode keeps the mode that the file has.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	if path == Stream {
		_, err := os.Stdout.Write(data)
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return atomicfile.Write(path, data, Private)
	}
	if !info.Mode().IsRegular() {
		// A device or a pipe must be written to, not replaced.
		return os.WriteFile(path, data, Private)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	if mode == 0 {
		mode = info.Mode().Perm()
	}
	return atomicfile.Write(path, data, mode)
}

// Conceal is WriteFile for vault text that takes the place of plaintext, which it then overwrites on the disk.
func Conceal(path string, ciphertext []byte) error {
	var old *os.File
	if info, err := os.Stat(path); path != Stream && err == nil && info.Mode().IsRegular() {
		// A read-only file can be replaced, though not overwritten.
		if old, err = os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			defer func() { _ = old.Close() }()
		}
	}
	if err := WriteFile(path, ciphertext, Private); err != nil || old == nil {
		return err
	}
	return wipe(old)
}

// wipe overwrites a file with zeros, unless another name still leads to it.
func wipe(file *os.File) error {
	info, err := file.Stat()
	if err != nil || linkCount(info) > 0 {
		return err
	}
	_, err = file.WriteAt(make([]byte, info.Size()), 0)
	return errors.Join(err, file.Sync())
}

// Edit lets the user change plaintext in an editor, in a private folder that is wiped afterwards with whatever the editor left there.
// name gives the copy its extension.
func Edit(editor, name string, plaintext []byte) (edited []byte, changed bool, err error) {
	words, err := shell.Split(editor)
	if err != nil || len(words) == 0 {
		return nil, false, fmt.Errorf("the editor %q is not a command; set EDITOR", editor)
	}
	dir, err := privateDir()
	if err != nil {
		return nil, false, err
	}
	defer func() { err = errors.Join(err, wipeDir(dir)) }()
	path := filepath.Join(dir, filepath.Base(name))
	if err := os.WriteFile(path, plaintext, Private); err != nil {
		return nil, false, err
	}
	// The editor is not tied to a context: Ctrl-C is its own business, and the copy must be wiped after it ends.
	command := exec.Command(words[0], append(words[1:], path)...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return nil, false, fmt.Errorf("the editor %s failed, so nothing was saved: %w", words[0], err)
	}
	edited, err = os.ReadFile(path)
	return edited, !bytes.Equal(edited, plaintext), err
}

// privateDir prefers memory, so that the plaintext never reaches a disk.
func privateDir() (string, error) {
	if dir, err := os.MkdirTemp("/dev/shm", "hoist-vault-"); err == nil {
		return dir, nil
	}
	return os.MkdirTemp("", "hoist-vault-")
}

func wipeDir(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		if file, openErr := os.OpenFile(filepath.Join(dir, entry.Name()), os.O_WRONLY, 0); openErr == nil {
			err = errors.Join(err, os.Remove(file.Name()), wipe(file), file.Close())
		}
	}
	return errors.Join(err, os.RemoveAll(dir))
}

func linkCount(info fs.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Nlink)
	}
	return 1
}
