package sshconf

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func needSSH(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("ssh is not installed")
	}
}

func TestEveryKeywordOfTheInstalledSSHIsKnown(t *testing.T) {
	needSSH(t)
	printed, err := exec.CommandContext(t.Context(), "ssh", "-G", "-F", "none", "h").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(printed)) {
		d := parseDirective(line)
		_, known := keywords()[d.keyword]
		assert.True(t, known || d.isStructure(), d.name)
	}
}

// The shapes of what distributions ship.
const (
	debianDefaults = "Host *\n SendEnv LANG LC_*\n HashKnownHosts yes\n GSSAPIAuthentication yes\n"
	redHatDefaults = "Match final all\n Include policy\n GSSAPIAuthentication yes\n ForwardX11Trusted yes\n"
	cryptoPolicy   = `Ciphers aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes256-ctr
MACs hmac-sha2-256-etm@openssh.com,hmac-sha1-etm@openssh.com,umac-128-etm@openssh.com
GSSAPIKexAlgorithms gss-curve25519-sha256-,gss-nistp256-sha256-
KexAlgorithms curve25519-sha256,curve25519-sha256@libssh.org,diffie-hellman-group18-sha512
PubkeyAcceptedAlgorithms ecdsa-sha2-nistp256,sk-ecdsa-sha2-nistp256-cert-v01@openssh.com,ssh-ed25519,rsa-sha2-256
HostbasedAcceptedAlgorithms ssh-ed25519
CASignatureAlgorithms ecdsa-sha2-nistp256,sk-ssh-ed25519@openssh.com,rsa-sha2-512
RequiredRSASize 2048
`
)

func TestDistributionsNeedNoSSH(t *testing.T) {
	t.Setenv("PATH", "")
	r := resolverWith(t, map[string]string{"config": "Host db\n HostName db.lan\n"})
	require.NoError(t, os.WriteFile(filepath.Join(r.SystemDir, "policy"), []byte(cryptoPolicy), 0o644))
	for system, bits := range map[string]int{debianDefaults: 1024, redHatDefaults: 2048} {
		require.NoError(t, os.WriteFile(filepath.Join(r.SystemDir, "ssh_config"), []byte(system), 0o644))
		s := resolve(t, r, "db", "-C", "-o", "ControlMaster=auto", "-o", "ControlPersist=60s")
		assert.Equal(t, []any{"", false, bits}, []any{s.Foreign, s.PrefersSystem, s.MinRSABits})
	}
}

// Each configuration is read twice: by hoist alone, and by `ssh -G`, which a Match brings in.
func TestReadingAgreesWithOpenSSH(t *testing.T) {
	needSSH(t)
	t.Setenv("SSH_AUTH_SOCK", "/agent")
	for _, c := range []struct{ config, args string }{
		{config: "Match final all\n Ciphers aes128-ctr\n HostName other\nHost *\n Ciphers aes256-ctr"},
		{config: "Host db\n HostName DB.lan\nHost db.lan\n RequiredRSASize 4096\nMatch final all\n Port 2"},
		{config: "ProxyCommand false"},
		{config: "KnownHostsCommand false"},
		{config: "ChallengeResponseAuthentication no\nKbdInteractiveAuthentication yes"},
		{config: "SetEnv A=1 \"B=2 3\"\nSetEnv C=4"},
		{config: "RekeyLimit 2M\nRekeyLimit 1G 1h"},
		{config: "AddressFamily INET\nNumberOfPasswordPrompts 0"},
		{args: "-o ForwardAgent=yes -a -o Ciphers=aes128-ctr -c aes256-ctr -p 1 -p 2"},
		{args: "-a -A -K"},
		{config: "KexAlgorithms sntrup761x25519-sha512@openssh.com,curve25519-sha256"},
	} {
		r := resolverWith(t, map[string]string{"own": c.config, "asked": c.config + "\nMatch host none\n"})
		read := func(name string) *Settings {
			s := resolve(t, r, "db", append(strings.Fields(c.args), "-l", "me", "-F", filepath.Join(r.Home, ".ssh", name))...)
			s.File, s.IdentityFiles, s.UserKnownHosts, s.GlobalKnownHosts, s.PubkeyAlgorithms, s.CAAlgorithms = "", nil, nil, nil, "", ""
			return s
		}
		assert.Equal(t, read("asked"), read("own"), c)
	}
}

func TestKeywordOfANewerSSHIsLeftToIt(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "ssh"), []byte("#!/bin/sh\necho stricter yes\n"), 0o700))
	t.Setenv("PATH", folder)
	for config, foreign := range map[string]string{
		"Stricter yes":                         "Stricter",
		"Match host db\n Include more":         "Stricter",
		"IgnoreUnknown Stricter\nStricter yes": "Stricter",
		"IgnoreUnknown Un*\nUnheard yes":       "",
		"Match host db\n Port 2":               "",
		"Include ${ELSEWHERE}/config":          "Include",
		"UserKnownHostsFile ~/.ssh/%C":         "UserKnownHostsFile",
	} {
		r := resolverWith(t, map[string]string{"config": config, "more": "Stricter yes"})
		assert.Equal(t, foreign, resolve(t, r, "db").Foreign, config)
	}
}
