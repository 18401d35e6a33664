package sshlink

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"hoist/runner/internal/base/askpass"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/conn/sshtest"
)

func TestMain(m *testing.M) {
	askpass.Main()
	os.Exit(m.Run())
}

func targetOf(s *sshtest.Server) Target {
	return Target{Host: "127.0.0.1", Port: s.Port, KeyFile: s.KeyFile, Args: s.Args()}
}

func newDialer(t *testing.T) *Dialer {
	d := NewDialer(func(text string) { t.Error(text) })
	t.Cleanup(d.Close)
	return d
}

// reach logs in, and checks that a command runs.
func reach(t *testing.T, d *Dialer, target Target) error {
	via, err := d.Dial(t.Context(), target, func(context.Context) {})
	if err != nil {
		require.ErrorAs(t, err, new(*link.UnreachableError))
		return err
	}
	defer via.Close()
	var stderr link.Tail
	process, err := via.Start(t.Context(), link.Command{Line: "echo out; echo err >&2; exit 3", Stderr: &stderr})
	require.NoError(t, err)
	defer process.Close()
	stdout, _ := io.ReadAll(process)
	status, err := process.Wait(t.Context())
	assert.Equal(t, []any{"out\n", "err\n", 3}, []any{string(stdout), stderr.String(), status})
	return err
}

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func authorized(key ssh.PublicKey) string { return " " + string(ssh.MarshalAuthorizedKey(key)) }

func TestHostKeys(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{})
	other, _ := sshtest.NewKey(t)
	name, right, wrong := server.Name(), authorized(server.HostKey), authorized(other.PublicKey())
	for _, c := range []struct{ about, known, strict, refusal string }{
		{"hashed, after a bad line", "not a key\n" + knownhosts.HashHostname(name) + right, "yes", ""},
		{"a pattern", "other,[127.0.0.?]:*" + right, "yes", ""},
		{"the name with no port", "127.0.0.1" + right, "yes", ""},
		{"a negated pattern", "!" + name + ",[*" + right, "yes", "is not in known_hosts"},
		{"unknown", "", "ask", "is not in known_hosts"},
		{"changed", name + wrong, "accept-new", "ssh-keygen -f"},
		{"changed, unchecked", name + wrong, "no", ""},
		{"revoked", name + right + "@revoked *" + right, "no", "is revoked"},
	} {
		write(t, server.KnownHosts, c.known)
		target := targetOf(server)
		target.CommonArgs = "-o StrictHostKeyChecking=" + c.strict
		if err := reach(t, newDialer(t), target); c.refusal == "" {
			assert.NoError(t, err, c.about)
		} else {
			assert.ErrorContains(t, err, c.refusal, c.about)
		}
	}
}

func TestNewHostIsRecordedOnce(t *testing.T) {
	server, d := sshtest.Start(t, sshtest.Options{}), newDialer(t)
	write(t, server.KnownHosts, "# no newline")
	target := targetOf(server)
	target.CommonArgs = "-o StrictHostKeyChecking=accept-new"
	require.NoError(t, errors.Join(reach(t, d, target), reach(t, d, target)))
	known, _ := os.ReadFile(server.KnownHosts)
	assert.Equal(t, "# no newline\n"+server.Name()+authorized(server.HostKey), string(known))
}

func TestHostCertificate(t *testing.T) {
	authority, _ := sshtest.NewKey(t)
	host, _ := sshtest.NewKey(t)
	known := parseKnownHosts("file", "@cert-authority *.lan"+authorized(authority.PublicKey()))
	certificate := &ssh.Certificate{Key: host.PublicKey(), CertType: ssh.HostCert, ValidPrincipals: []string{"db.lan"}, ValidBefore: ssh.CertTimeInfinity}
	require.NoError(t, certificate.SignCert(strings.NewReader(strings.Repeat("x", 64)), authority))
	for name, trusted := range map[string]bool{"db.lan": true, "web.lan": false} {
		trust := &trust{name: name, principal: name, keys: known.lookup(name), signatures: authorityAlgorithms.usual}
		assert.Equal(t, trusted, trust.judge(certificate).trusted, name)
		assert.Equal(t, ssh.CertAlgoED25519v01, trust.prefer(hostKeyAlgorithms.choose(""))[0])
	}
}

func TestPasswords(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{Password: `p$ "x`})
	target := targetOf(server)
	target.KeyFile, target.Args = "none", "-o BatchMode=no "+target.Args
	require.ErrorContains(t, reach(t, newDialer(t), target), "Permission denied")
	target.Password, target.Retries = "wrong", 3
	require.ErrorContains(t, reach(t, newDialer(t), target), "Invalid/incorrect password")
	assert.EqualValues(t, 2, server.Accepted.Load(), "a refusal is not tried again")
	target.Password = server.Password
	require.NoError(t, reach(t, newDialer(t), target))

	other, _ := sshtest.NewKey(t)
	write(t, server.KnownHosts, server.Name()+authorized(other.PublicKey()))
	target.AnyHostKey = true
	assert.ErrorContains(t, reach(t, newDialer(t), target), "the password was not sent")
}

func rawKey(t *testing.T, server *sshtest.Server) (key any, text string) {
	data, _ := os.ReadFile(server.KeyFile)
	key, err := ssh.ParseRawPrivateKey(data)
	require.NoError(t, err)
	return key, string(data)
}

func TestKeys(t *testing.T) {
	t.Setenv("SSH_ASKPASS", "")
	server := sshtest.Start(t, sshtest.Options{})
	key, text := rawKey(t, server)
	target := targetOf(server)
	require.NoError(t, os.Chmod(server.KeyFile, 0o644))
	require.ErrorContains(t, reach(t, newDialer(t), target), "too open")

	block, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("sesame"))
	require.NoError(t, err)
	target.KeyFile = write(t, filepath.Join(t.TempDir(), "a key"), string(pem.EncodeToMemory(block)))
	require.ErrorContains(t, reach(t, newDialer(t), target), "it is encrypted")
	target.Passphrase = "sesame"
	require.NoError(t, reach(t, newDialer(t), target))

	target.Key, target.Passphrase = text, ""
	assert.NoError(t, reach(t, newDialer(t), target))
}

func TestAgentHoldsTheKey(t *testing.T) {
	server, keyring := sshtest.Start(t, sshtest.Options{}), agent.NewKeyring()
	key, _ := rawKey(t, server)
	require.NoError(t, keyring.Add(agent.AddedKey{PrivateKey: key}))
	socket := filepath.Join(t.TempDir(), "s")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = agent.ServeAgent(keyring, conn)
		}
	}()
	target := targetOf(server)
	target.KeyFile, target.Args = "none", "-o IdentityAgent="+socket+" "+target.Args
	require.NoError(t, reach(t, newDialer(t), target))
	target.CommonArgs = "-o IdentitiesOnly=yes"
	assert.ErrorContains(t, reach(t, newDialer(t), target), "Permission denied")
}

func TestBusyHostIsTriedAgain(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{Drop: 2})
	require.NoError(t, reach(t, newDialer(t), targetOf(server)))
	assert.EqualValues(t, 3, server.Accepted.Load())
}

func TestSlowHostKeepsItsTurn(t *testing.T) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()
	const turn = 500 * time.Millisecond
	d := newDialer(t)
	d.turns = link.NewTurns(1, turn)
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	ended := make(chan error)
	go func() {
		target := Target{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Timeout: time.Hour}
		_, err := d.Dial(ctx, target, func(context.Context) {})
		ended <- err
	}()

	conn, err := listener.Accept()
	require.NoError(t, err)
	defer conn.Close()
	time.Sleep(2 * turn)
	assert.True(t, d.turns.Full(), "another handshake could start beside the slow one")
	hangUp()
	require.Error(t, <-ended)
	assert.False(t, d.turns.Full())
}

func TestRetryGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		failing := func(worth time.Duration) func() (int, error) {
			return func() (int, error) { tries++; return 0, transientError{io.EOF, worth} }
		}
		_, err := retry(t.Context(), 2, failing(0))
		assert.Equal(t, []any{3, io.EOF}, []any{tries, err})
		began := time.Now()
		_, _ = retry(t.Context(), 0, failing(retryRefused))
		assert.Equal(t, retryRefused, time.Since(began))
	})
}

func TestHostsShareTheirBastion(t *testing.T) {
	gate, inner, d := sshtest.Start(t, sshtest.Options{}), sshtest.Start(t, sshtest.Options{}), newDialer(t)
	config := write(t, filepath.Join(t.TempDir(), "config"), fmt.Sprintf(
		"Host gate\n Port %d\n IdentityFile %s\n UserKnownHostsFile %s\n ProxyJump none\n"+
			"Host loop\n ProxyJump loop\nHost *\n HostName 127.0.0.1\n IdentityAgent none\n ProxyJump gate\n",
		gate.Port, gate.KeyFile, gate.KnownHosts))
	target := targetOf(inner)
	target.Args += " -F " + config
	require.NoError(t, errors.Join(reach(t, d, target), reach(t, d, target)))
	assert.EqualValues(t, 1, gate.Logins.Load())

	gate.Cut()
	require.NoError(t, reach(t, d, target))
	assert.EqualValues(t, 2, gate.Logins.Load())

	d.Changed = func(string, time.Time) bool { return true }
	require.NoError(t, reach(t, d, target))
	assert.EqualValues(t, 3, gate.Logins.Load())

	target.Host = "loop"
	assert.ErrorContains(t, reach(t, d, target), "reached through itself")
}

func TestProxyCommandSaysWhyItFailed(t *testing.T) {
	target := targetOf(sshtest.Start(t, sshtest.Options{}))
	target.CommonArgs = `-o "ProxyCommand=sh -c 'echo no route to %h >&2'"`
	assert.ErrorContains(t, reach(t, newDialer(t), target), "no route to 127.0.0.1")
}

func TestSystemSSHCarriesWhatGoLacks(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("ssh is not installed")
	}
	server := sshtest.Start(t, sshtest.Options{Password: `p$ "x`})
	target := targetOf(server)
	target.KeyFile, target.Password = "none", server.Password
	target.Args = "-o BatchMode=no -o PermitLocalCommand=yes " + target.Args
	require.NoError(t, reach(t, newDialer(t), target))
	assert.EqualValues(t, 1, server.Logins.Load())

	target.Password, target.Passphrase = "", server.Password
	target.Args = "-o PasswordAuthentication=yes -o PreferredAuthentications=password " + target.Args
	require.ErrorContains(t, reach(t, newDialer(t), target), "Permission denied", "a passphrase is no answer to a host")

	_, target.Key = rawKey(t, server)
	target.Args = "-o PermitLocalCommand=yes " + server.Args()
	require.NoError(t, reach(t, newDialer(t), target))

	t.Setenv("PATH", "")
	assert.ErrorContains(t, reach(t, newDialer(t), target), "the option PermitLocalCommand needs OpenSSH's ssh")
}

func TestLocalhostBehindAJumpHostIsChecked(t *testing.T) {
	gate, inner := sshtest.Start(t, sshtest.Options{}), sshtest.Start(t, sshtest.Options{})
	write(t, inner.KnownHosts, "")
	target := targetOf(inner)
	target.Args += " -F " + write(t, filepath.Join(t.TempDir(), "config"),
		"NoHostAuthenticationForLocalhost yes\nIdentityAgent none\nIdentityFile "+gate.KeyFile)
	require.NoError(t, reach(t, newDialer(t), target))
	target.CommonArgs = fmt.Sprint("-J 127.0.0.1:", gate.Port)
	assert.ErrorContains(t, reach(t, newDialer(t), target), inner.Name()+" is not in known_hosts")
}

func TestAlgorithmLists(t *testing.T) {
	assert.Equal(t, []string{ssh.CipherAES256CTR}, ciphers.choose("aes256-ctr,unknown"))
	assert.Equal(t, []string{ssh.CipherAES256CTR, ssh.CipherAES128GCM}, ciphers.choose("^aes256-ctr")[:2])
	assert.Contains(t, ciphers.choose("+aes128-cbc"), ssh.InsecureCipherAES128CBC)
	assert.Equal(t, []string{ssh.CipherChaCha20Poly1305}, ciphers.choose("-aes*"))
	assert.Len(t, ciphers.choose("unknown"), 1)
}
