package vault

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/term"

	"hoist/runner/internal/base/shell"
)

// editorGrace is how long an editor has to end by itself once it is told to.
const editorGrace = 500 * time.Millisecond

// Edit lets the user change plaintext in an editor, in a private folder that is wiped afterwards with whatever the editor left there.
// name gives the copy its extension.
func Edit(editor, name string, plaintext []byte) (edited []byte, changed bool, err error) {
	words, err := shell.Split(editor)
	if err != nil || len(words) == 0 {
		return nil, false, fmt.Errorf("the editor %q is not a command; set EDITOR", editor)
	}
	// No signal may end the process before the folder is wiped.
	signals := make(chan os.Signal, 4)
	for _, ending := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		if !signal.Ignored(ending) {
			signal.Notify(signals, ending)
		}
	}
	defer signal.Stop(signals)
	dir, err := privateDir()
	if err != nil {
		return nil, false, err
	}
	defer func() { err = errors.Join(err, wipeDir(dir)) }()
	path := filepath.Join(dir, filepath.Base(name))
	if err := os.WriteFile(path, plaintext, Private); err != nil {
		return nil, false, err
	}
	command := exec.Command(words[0], append(words[1:], path)...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := runEditor(command, signals); err != nil {
		return nil, false, fmt.Errorf("the editor %s failed, so nothing was saved: %w", words[0], err)
	}
	edited, err = os.ReadFile(path)
	return edited, !bytes.Equal(edited, plaintext), err
}

// runEditor waits for the editor to end, and ends it on a signal. On a terminal the keys that send one are the editor's own business.
func runEditor(editor *exec.Cmd, signals <-chan os.Signal) error {
	if err := editor.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- editor.Wait() }()
	for {
		select {
		case err := <-ended:
			return err
		case received := <-signals:
			typed := received == syscall.SIGINT || received == syscall.SIGQUIT
			if typed && term.IsTerminal(int(os.Stdin.Fd())) {
				continue
			}
			_ = editor.Process.Signal(syscall.SIGTERM)
			kill := time.AfterFunc(editorGrace, func() { _ = editor.Process.Kill() })
			<-ended
			kill.Stop()
			return fmt.Errorf("it was ended by a signal (%s)", received)
		}
	}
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
