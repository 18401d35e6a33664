package sshconf

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const sample = `
Include more/*.conf # a comment
Host gate forced
    HostName %h.example.org
    User deploy
    ProxyJump none
Host *.lan !plain.lan
    user=ops
    Port = 2200
    ProxyCommand nc -x "a b" %h %p # not a comment
Host *
    IdentityFile "~/my keys/%r"
    ProxyJump gate
    StrictHostKeyChecking accept-new
`

func resolverWith(t *testing.T, files map[string]string) *Resolver {
	r := &Resolver{User: "me", Home: t.TempDir(), SystemDir: t.TempDir()}
	for name, text := range files {
		path := filepath.Join(r.Home, ".ssh", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return r
}

func resolve(t *testing.T, r *Resolver, host string, args ...string) *Settings {
	s, err := r.Resolve(t.Context(), host, args)
	require.NoError(t, err)
	return s
}

func TestFirstValueWins(t *testing.T) {
	t.Setenv("PATH", "") // none of this needs ssh
	r := resolverWith(t, map[string]string{"config": sample, "more/a.conf": "Host db.lan\n Port 2300\n"})

	gate := resolve(t, r, "gate")
	assert.Equal(t, []any{"gate.example.org", "deploy", 22, ""}, []any{gate.HostName, gate.User, gate.Port, gate.ProxyJump})
	assert.Equal(t, []string{r.Home + "/my keys/deploy"}, gate.IdentityFiles)
	assert.Equal(t, AcceptNew, gate.Strictness)

	db := resolve(t, r, "db.lan")
	assert.Equal(t, `nc -x "a b" db.lan 2300 # not a comment`, db.ProxyCommand)
	assert.Empty(t, db.ProxyJump)

	plain := resolve(t, r, "plain.lan")
	assert.Equal(t, []any{"me", "gate"}, []any{plain.User, plain.ProxyJump})

	forced := resolve(t, r, "other@forced", "-4Cp2022", "-o", "User=root", "-i", "/first", "-oConnectTimeout 1m")
	assert.Equal(t, []any{"root", 2022, "tcp4", time.Minute}, []any{forced.User, forced.Port, forced.Network, forced.Timeout})
	assert.Equal(t, []string{"/first", r.Home + "/my keys/root"}, forced.IdentityFiles)
}

func TestChangedFileIsReadAgain(t *testing.T) {
	r := resolverWith(t, map[string]string{"config": "Port 1"})
	assert.Equal(t, 1, resolve(t, r, "h").Port)
	require.NoError(t, os.WriteFile(filepath.Join(r.Home, ".ssh/config"), []byte("Port 22"), 0o600))
	assert.Equal(t, 22, resolve(t, r, "h").Port)
}

func TestForeignOptionsAreNamed(t *testing.T) {
	r := resolverWith(t, nil)
	assert.Equal(t, "RemoteForward", resolve(t, r, "h", "-R", "1:h:2").Foreign)
	assert.Empty(t, resolve(t, r, "[::1]", "-o", "PKCS11Provider=none").Foreign)
}

func TestOpenSSHReadsMatch(t *testing.T) {
	needSSH(t)
	r := resolverWith(t, map[string]string{"config": "Match host db\n Port 2300\n" + sample})
	file := filepath.Join(r.Home, ".ssh/config")
	assert.Equal(t, 2300, resolve(t, r, "db", "-F", file).Port)
	gate := resolve(t, r, "gate", "-F", file)
	assert.Equal(t, []any{"gate.example.org", file}, []any{gate.HostName, gate.File})
	assert.Equal(t, []string{r.Home + "/my keys/deploy"}, gate.IdentityFiles)
}

func TestBadInput(t *testing.T) {
	t.Setenv("PATH", "")
	r := resolverWith(t, map[string]string{"config": "Host loop\n Include config\n"})
	for line, message := range map[string]string{
		"h -N":                             "-N cannot be used",
		"h -i":                             "needs a value",
		"h word":                           "is not an option",
		"h -p 70000":                       "is not a port",
		"h -o Prot=1":                      `has "Prot", which needs OpenSSH`,
		"h -o StrictHostKeyChecking=maybe": "accept-new",
		"h -F /no/such/file":               "cannot be read",
		"a;b":                              "is not a host's name",
		"-oProxyCommand=x":                 "is not a host's name",
		"loop":                             "deep",
	} {
		words := strings.Fields(line)
		_, err := r.Resolve(t.Context(), words[0], words[1:])
		assert.ErrorContains(t, err, message, line)
	}
}

func TestWildcardAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[ab*?]{0,6}`).Draw(t, "pattern")
		text := rapid.StringMatching(`[ab]{0,6}`).Draw(t, "text")
		reference := regexp.MustCompile("^" + strings.NewReplacer("*", ".*", "?", ".").Replace(pattern) + "$")
		require.Equal(t, reference.MatchString(text), wildcard(pattern, text))
	})
}
