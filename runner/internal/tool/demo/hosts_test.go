package demo

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

func TestHostRunsCommandsForTheDemosKeyAlone(t *testing.T) {
	dir := t.TempDir()
	h, err := startHosts(t.Context(), dir, []string{"web1"})
	require.NoError(t, err)
	defer h.stop()
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return data
	}
	known, err := knownhosts.New(filepath.Join(dir, "known_hosts"))
	require.NoError(t, err)
	port := regexp.MustCompile(`Port (\d+)`).FindSubmatch(read("ssh_config"))[1]
	dial := func(key ssh.Signer) (*ssh.Client, error) {
		return ssh.Dial("tcp", "127.0.0.1:"+string(port), &ssh.ClientConfig{Auth: []ssh.AuthMethod{ssh.PublicKeys(key)}, HostKeyCallback: known})
	}

	other, _, err := newKey()
	require.NoError(t, err)
	_, err = dial(other)
	require.ErrorContains(t, err, "unable to authenticate")

	key, err := ssh.ParsePrivateKey(read("key"))
	require.NoError(t, err)
	client, err := dial(key)
	require.NoError(t, err)
	session, err := client.NewSession()
	require.NoError(t, err)
	session.Stdin = strings.NewReader("in ")
	output, err := session.Output(`cat; echo "$HOME"; exit 3`)
	require.ErrorContains(t, err, "status 3")
	assert.Equal(t, "in "+hostDir(dir, "web1")+"\n", string(output))
}

func TestLayOutMakesRepos(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, layOut(dir))
	assert.FileExists(t, filepath.Join(dir, playbook))
	assert.FileExists(t, filepath.Join(dir, "control", ".git", "refs", "heads", "master"))
}
