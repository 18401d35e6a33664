//go:build linux

package scm

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module/treetest"
)

// history changes an origin at random. Its few names keep turning from files into folders and links, and back.
type history struct {
	*fixture
	random *rand.Rand
}

func (h history) pick(choices ...string) string { return choices[h.random.IntN(len(choices))] }

// put replaces whatever is at a random path, or in the way of it.
func (h history) put(roots []string, names ...string) {
	name, kind, text := h.pick(names...), h.pick("file", "file", "program", "link", "nothing"), fmt.Sprint(h.random.IntN(99))
	link := h.pick("/etc/hostname", "../..", "version", "c", "/absent/"+text)
	for _, root := range roots {
		parts := strings.Split(name, "/")
		for i := range parts {
			path := filepath.Join(root, filepath.Join(parts[:i+1]...))
			if info, err := os.Lstat(path); err == nil && (!info.IsDir() || i == len(parts)-1) {
				require.NoError(h, os.RemoveAll(path))
			}
		}
		path := filepath.Join(root, name)
		require.NoError(h, os.MkdirAll(filepath.Dir(path), 0o777))
		switch kind {
		case "file":
			require.NoError(h, os.WriteFile(path, []byte(text), 0o666))
		case "program":
			require.NoError(h, os.WriteFile(path, []byte(text), 0o777))
		case "link":
			require.NoError(h, os.Symlink(link, path))
		}
	}
}

// advance changes the origin, and returns a version to ask for.
func (h history) advance(step int) string {
	if h.random.IntN(4) == 0 {
		h.git(h.origin, "reset", "-q", "--hard", "v2")
		h.git(h.origin, "reflog", "expire", "--expire=now", "--all")
		h.git(h.origin, "gc", "-q", "--prune=now")
	}
	for range 4 {
		h.put([]string{h.origin}, "a", "a/b", "a/b/c", "c", "c/d", "c/é \"x\"", "a.b", "-e\nf")
	}
	h.commit(fmt.Sprint("step ", step))
	switch version := h.pick("trunk", "trunk", "commit", "light", "topic", "topic/one", "topic/one/more"); version {
	case "trunk":
		return version
	case "commit":
		return h.git(h.origin, "rev-parse", "HEAD")
	case "light":
		h.git(h.origin, "tag", "-f", version)
		return version
	default:
		for _, old := range strings.Fields(h.git(h.origin, "for-each-ref", "--format=%(refname)", "refs/heads/topic")) {
			h.git(h.origin, "update-ref", "-d", old)
		}
		h.git(h.origin, "branch", version)
		return version
	}
}

func workTree(t *testing.T, root string) treetest.Tree {
	tree := treetest.Describe(t, root).WithoutTimesSince(time.Unix(0, 0))
	for name := range tree {
		if strings.HasPrefix(name, ".git/") {
			delete(tree, name)
		}
	}
	return tree
}

func TestBothBackendsLeaveWhatGitLeaves(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := history{newFixture(t), rand.New(rand.NewPCG(seed, 0))}
			defer syscall.Umask(syscall.Umask([]int{0o002, 0o027}[seed/2%2]))
			program, library := *h.fixture, *h.fixture
			program.dest, library.dest = h.root+"/program", h.root+"/library"
			backends, task := []*fixture{&program, library.withoutGit()}, args{"force": true}
			if seed%2 == 1 {
				server := httptest.NewServer(h.backend())
				defer server.Close()
				task["repo"] = server.URL + "/.git"
			}
			h.git(h.root, "clone", "-q", "--no-local", h.origin, h.dest)
			for _, backend := range backends {
				backend.run(task)
			}
			for step := range 8 {
				version := h.advance(step)
				task["version"] = version
				h.put([]string{h.dest, program.dest, library.dest}, "mine", "c/mine.cache", "version", "notes/today")
				compareStep(h.fixture, backends, task, h.git(h.origin, "rev-parse", version))
			}
		})
	}
}

// compareStep moves the fixture's own clone with git alone, and the others with the module.
func compareStep(f *fixture, backends []*fixture, task args, commit string) {
	version := task["version"].(string)
	f.git(f.dest, "fetch", "-q", "--prune", "--tags", "--force")
	// Ansible's steps: only a branch that is new to the clone is checked out without force.
	f.git(f.dest, "reset", "-q", "--hard")
	if strings.HasPrefix(version, "topic") && backends[0].git(backends[0].dest, "branch", "--list", version) == "" {
		if exec.Command("git", "-C", f.dest, "checkout", "-q", "--detach", "--no-overwrite-ignore", commit).Run() != nil {
			backends[1].fails(task, "untracked")
			task["version"] = commit
		}
	}
	f.git(f.dest, "checkout", "-q", "--detach", "--force", commit)
	for _, backend := range backends {
		require.Equal(f, commit, backend.run(task).At("after"))
		require.Equal(f, workTree(f.T, f.dest), workTree(f.T, backend.dest), "%s at %s", backend.dest, version)
		require.Equal(f, f.git(f.dest, "status", "--porcelain"), f.git(backend.dest, "--no-optional-locks", "status", "--porcelain"))
		require.Equal(f, false, backend.run(task).At("changed"))
	}
	f.git(backends[1].dest, "fsck", "--no-dangling")
}
