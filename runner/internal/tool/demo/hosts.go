package demo

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// hosts is an SSH server with a port for each host. It runs commands as this user, so only the demo's own key may log in.
type hosts struct {
	config  *ssh.ServerConfig
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func hostDir(dir, name string) string { return filepath.Join(dir, "hosts", name) }

// startHosts also writes the ssh_config in dir that leads to them.
func startHosts(ctx context.Context, dir string, names []string) (*hosts, error) {
	keyFile, knownFile := filepath.Join(dir, "key"), filepath.Join(dir, "known_hosts")
	config, hostKey, err := makeKeys(keyFile)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	h := &hosts{config: config, cancel: cancel}
	var sshConfig, known strings.Builder
	for _, name := range names {
		address, err := h.listen(ctx, hostDir(dir, name))
		if err != nil {
			h.stop()
			return nil, err
		}
		fmt.Fprintf(&sshConfig, "Host %s\n  HostName %s\n  Port %d\n", name, address.IP, address.Port)
		fmt.Fprintln(&known, knownhosts.Line([]string{address.String()}, hostKey))
	}
	fmt.Fprintf(&sshConfig, "Host *\n  User demo\n  IdentityFile %q\n  IdentitiesOnly yes\n  UserKnownHostsFile %q\n", keyFile, knownFile)
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "ssh_config"), []byte(sshConfig.String()), 0o600),
		os.WriteFile(knownFile, []byte(known.String()), 0o600),
	); err != nil {
		h.stop()
		return nil, err
	}
	return h, nil
}

// makeKeys writes a new login key, and returns a server that accepts it alone.
func makeKeys(keyFile string) (*ssh.ServerConfig, ssh.PublicKey, error) {
	login, private, err := newKey()
	if err != nil {
		return nil, nil, err
	}
	host, _, err := newKey()
	if err != nil {
		return nil, nil, err
	}
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), login.PublicKey().Marshal()) {
			return nil, errors.New("not the demo's key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(host)
	return config, host.PublicKey(), os.WriteFile(keyFile, private, 0o600)
}

func newKey() (signer ssh.Signer, file []byte, err error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	block, err := ssh.MarshalPrivateKey(key, "hoist demo")
	if err != nil {
		return nil, nil, err
	}
	signer, err = ssh.NewSignerFromKey(key)
	return signer, pem.EncodeToMemory(block), err
}

func (h *hosts) listen(ctx context.Context, home string) (*net.TCPAddr, error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	h.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			h.running.Go(func() { h.serve(ctx, conn, home) })
		}
	})
	return listener.Addr().(*net.TCPAddr), nil
}

// stop returns once no command is running, so that the hosts' folders can be removed.
func (h *hosts) stop() {
	h.cancel()
	h.running.Wait()
}
