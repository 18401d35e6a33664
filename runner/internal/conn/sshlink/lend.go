package sshlink

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"hoist/runner/internal/base/askpass"
	"hoist/runner/internal/conn/link"
)

// lendKey serves a key that was given as text from an agent of its own until ctx ends, so that it reaches no disk.
// It returns the arguments with which the system's ssh finds it.
func lendKey(ctx context.Context, folder string, target Target) ([]string, error) {
	if target.Key == "" {
		return nil, nil
	}
	socket, public := filepath.Join(folder, "agent"), filepath.Join(folder, "key.pub")
	keyring := agent.NewKeyring()
	if err := serveKeys(ctx, socket, keyring); err != nil {
		return nil, err
	}
	if err := addKey(ctx, keyring, socket, target); err != nil {
		return nil, fmt.Errorf("ansible_private_key cannot be opened, or its passphrase is wrong: %w", err)
	}
	held, _ := keyring.List() // it fails only when locked
	if len(held) == 0 {
		return nil, errors.New("ansible_private_key holds no key")
	}
	if err := os.WriteFile(public, ssh.MarshalAuthorizedKey(held[0]), 0o600); err != nil {
		return nil, err
	}
	return []string{"-o", "IdentityAgent=" + quote(socket), "-o", "IdentityFile=" + quote(public)}, nil
}

func serveKeys(ctx context.Context, socket string, keyring agent.Agent) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				_ = agent.ServeAgent(keyring, conn) // it ends when ssh hangs up
				_ = conn.Close()
			}()
		}
	}()
	return nil
}

func addKey(ctx context.Context, keyring agent.Agent, socket string, target Target) error {
	key, err := ssh.ParseRawPrivateKey([]byte(target.Key))
	if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); encrypted {
		key, err = ssh.ParseRawPrivateKeyWithPassphrase([]byte(target.Key), []byte(target.Passphrase))
	}
	if err != nil {
		return addForeignKey(ctx, socket, target)
	}
	return keyring.Add(agent.AddedKey{PrivateKey: key})
}

// addForeignKey has ssh-add open the key, since that knows every format that ssh does.
func addForeignKey(ctx context.Context, socket string, target Target) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	folder := filepath.Join(filepath.Dir(socket), "add")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	unsent := target.Passphrase
	env, err := askpass.Serve(ctx, folder, func(string) (answer string) {
		answer, unsent = unsent, "" // ssh-add asks until it is declined
		return answer
	})
	if err != nil {
		return err
	}
	var said link.Tail
	cmd := exec.CommandContext(ctx, "ssh-add", "-")
	cmd.Env, cmd.SysProcAttr = append(env, "SSH_AUTH_SOCK="+socket), &syscall.SysProcAttr{Setsid: true}
	// YAML often drops the last newline, without which OpenSSH refuses a key.
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.TrimSpace(strings.ReplaceAll(target.Key, "\r", ""))+"\n"), &said
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s (%w)", said.Explain("ssh-add failed"), err)
	}
	return nil
}
