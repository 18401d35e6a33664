package network

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/module/moduletest"
)

func TestKnownHosts(t *testing.T) {
	const kept = "# a ssh-rsa AAAA\n@cert-authority a ssh-rsa AAAA\n"
	root := moduletest.Tree(t, map[string]string{"hosts": kept + "a ssh-rsa AAAA\na ssh-ed25519 AAAA\n[a]:2 ssh-rsa AAAA"})
	for _, step := range []struct {
		task args
		want string
	}{
		{args{"name": "A", "key": "a ssh-rsa BBBB"}, "a ssh-ed25519 AAAA\n[a]:2 ssh-rsa AAAA\na ssh-rsa BBBB\n"},
		{args{"name": "[a]:2", "key": "# scanned\n[a]:2 ssh-rsa CCCC\n[a]:2 ssh-dss CCCC"}, "a ssh-ed25519 AAAA\na ssh-rsa BBBB\n[a]:2 ssh-rsa CCCC\n[a]:2 ssh-dss CCCC\n"},
		{args{"name": "[a]:2", "key": "[a]:2 ssh-rsa CCCC", "state": "absent"}, "a ssh-ed25519 AAAA\na ssh-rsa BBBB\n[a]:2 ssh-dss CCCC\n"},
		{args{"name": "a", "state": "absent"}, "[a]:2 ssh-dss CCCC\n"},
	} {
		step.task["path"] = root + "/hosts"
		moduletest.Converges(t, root, "known_hosts", step.task)
		assert.Equal(t, kept+step.want, moduletest.Read(t, root+"/hosts"))
	}
}

func TestKnownHostsHashed(t *testing.T) {
	root := t.TempDir()
	path := root + "/.ssh/known_hosts"
	moduletest.Converges(t, root, "known_hosts", args{"path": path, "name": "secret", "key": "secret ssh-rsa AAAA", "hash_host": true})
	assert.Regexp(t, `^\|1\|\S+ ssh-rsa AAAA\n$`, moduletest.Read(t, path))
	moduletest.Converges(t, root, "known_hosts", args{"path": path, "name": "secret", "state": "absent"})
	moduletest.Fails(t, "known_hosts", args{"path": path, "name": "a", "key": "b ssh-rsa AAAA"}, "does not match")
	moduletest.Fails(t, "known_hosts", args{"path": path, "name": "a", "key": "ssh-rsa AAAA"}, "HOST TYPE KEY")
	moduletest.Fails(t, "known_hosts", args{"path": path, "name": "a"}, "No key")
}
