package vault

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"hoist/runner/internal/base/atomicfile"
	"hoist/runner/internal/base/prompt"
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
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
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
		old, err = os.OpenFile(path, os.O_WRONLY, 0)
		if err == nil {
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
	if err != nil || info.Sys().(*syscall.Stat_t).Nlink > 0 {
		return err
	}
	_, err = file.WriteAt(make([]byte, info.Size()), 0)
	return errors.Join(err, file.Sync())
}
