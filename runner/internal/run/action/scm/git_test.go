package scm

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

const detached, onTrunk, onNext = "HEAD (no branch)", "trunk...origin/trunk", "next...origin/next"

func TestMovesBetweenVersions(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		var before any
		for _, step := range [][3]string{
			{"next", "three", onNext}, {"v2", "two", detached}, {"HEAD", "four", onTrunk}, {"light", "one", detached},
			{f.commits["three"], "three", detached}, {f.commits["two"][:9], "two", detached}, {"trunk", "four", onTrunk},
		} {
			result := f.converges(args{"version": step[0]})
			f.isAt(step[1], step[2])
			assert.Equal(f, []any{before, f.commits[step[1]]}, []any{result.At("before"), result.At("after")})
			before = result.At("after")
		}
	})
}

func TestFollowsTheOrigin(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.converges(nil)
		f.commit("five")
		assert.Equal(f, false, f.run(args{"update": false}).At("changed"))
		f.converges(nil)
		f.isAt("five", onTrunk)
		f.git(f.origin, "reset", "-q", "--hard", "v2")
		f.converges(nil)
		f.isAt("two", onTrunk)
	})
}

func TestKeepsUntrackedAndIgnoredFiles(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.write(f.origin, "lib/old", "x")
		f.write(f.origin, "shape", "a file")
		f.commit("five")
		f.run(nil)
		mine := []string{"notes", "build.cache", "lib/mine", "new/folder/file"}
		for _, name := range mine {
			f.write(f.dest, name, "mine")
		}
		assert.Equal(f, false, f.run(nil).At("changed"))
		f.git(f.origin, "rm", "-q", "lib/old", "shape")
		f.write(f.origin, "shape/inner", "now a folder")
		require.NoError(f, os.Symlink("version", filepath.Join(f.origin, "link")))
		f.commit("six")
		f.write(f.dest, "version", "edit")
		f.fails(nil, "Local modifications exist")
		f.converges(args{"force": true})
		f.isAt("six", onTrunk)
		assert.NoFileExists(f, filepath.Join(f.dest, "lib/old"))
		f.converges(args{"version": "light"})
		for _, name := range mine {
			assert.Equal(f, "mine", moduletest.Read(f, filepath.Join(f.dest, name)))
		}
	})
}

func TestNamesWhatIsMissingAndLeavesNothing(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.fails(args{"version": "trunc"}, "'trunk'")
		f.fails(args{"version": strings.Repeat("a", 40)}, "aaaa")
		f.fails(args{"repo": f.origin + "-absent"}, "-absent")
		f.fails(args{"version": "--upload-pack=x"}, "dash")
		assert.NoDirExists(f, f.dest)
		f.write(f.dest, "mine", "x")
		f.fails(nil, "not an empty directory")
		assert.FileExists(f, filepath.Join(f.dest, "mine"))
	})
}

func TestDeletedBranchAndMovedTag(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.run(args{"version": "next"})
		f.git(f.origin, "branch", "-qD", "next")
		f.fails(args{"version": "next"}, "Failed to checkout next")
		f.git(f.origin, "tag", "-f", "light", "trunk")
		f.fails(args{"version": "light"}, "the tag light has moved")
		f.converges(args{"version": "light", "force": true})
		f.isAt("four", detached)
	})
}

func TestAnotherRemote(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.run(nil)
		mirror := filepath.Join(f.TempDir(), "mirror.git")
		f.git(f.origin, "clone", "-q", "--bare", ".", mirror)
		assert.Equal(f, true, f.converges(args{"repo": mirror}).At("remote_url_changed"))
		assert.Equal(f, "file://"+mirror, f.git(f.dest, "remote", "get-url", "origin"))
	})
}

func TestBare(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.converges(args{"bare": true})
		f.commit("five")
		assert.Equal(f, f.commits["five"], f.converges(args{"bare": true}).At("after"))
		assert.Equal(f, f.commits["three"], f.git(f.dest, "rev-parse", "next"))
	})
}

func TestRunsAtOnceCloneOnce(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		outcomes := make([]any, 4)
		var running sync.WaitGroup
		for i := range outcomes {
			running.Go(func() {
				result := module.Run(f.Context(), f.request(nil), wire.Peer{})
				assert.Nil(f, result.At("failed"), result.At("msg"))
				outcomes[i] = result.At("changed")
			})
		}
		running.Wait()
		assert.ElementsMatch(f, []any{true, false, false, false}, outcomes)
	})
}

func TestFinishesAKilledClone(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.git(f.root, "clone", "-q", "--no-checkout", f.origin, f.dest)
		f.converges(nil)
		f.isAt("four", onTrunk)
	})
}

func TestOverHTTP(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		backend := f.backend()
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "right" {
				w.Header().Set("WWW-Authenticate", "Basic")
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			backend.ServeHTTP(w, r)
		}))
		defer server.Close()
		as := func(password string) string {
			return strings.Replace(server.URL, "//", "//dev:"+password+"@", 1) + "/.git"
		}
		f.fails(args{"repo": as("wrong")}, "dev:xxxxx@")
		f.converges(args{"repo": as("right"), "version": "v2"})
		f.commit("five")
		f.converges(args{"repo": as("right")})
		f.isAt("five", onTrunk)
	})
}

func TestShallow(t *testing.T) {
	withGit(t, func(f *fixture) {
		for _, step := range [][2]string{{"next", "three"}, {"v2", "two"}, {"trunk", "four"}} {
			assert.Equal(f, f.commits[step[1]], f.converges(args{"version": step[0], "depth": 1}).At("after"))
			assert.Equal(f, "1", f.git(f.dest, "rev-list", "--count", "HEAD"))
		}
	})
}

func TestRefspec(t *testing.T) {
	withGit(t, func(f *fixture) {
		f.commit("five")
		f.git(f.origin, "update-ref", "refs/pull/1/head", "HEAD")
		f.git(f.origin, "reset", "-q", "--hard", "HEAD~")
		f.converges(args{"version": "1/head", "refspec": "+refs/pull/*:refs/heads/*"})
		f.isAt("five", detached)
	})
}

func TestAttributesAreHonoured(t *testing.T) {
	withGit(t, func(f *fixture) {
		f.write(f.origin, ".gitattributes", "*.bat eol=crlf\n")
		f.write(f.origin, "run.bat", "line\n")
		f.commit("five")
		f.converges(nil)
		assert.Equal(f, "line\r\n", moduletest.Read(f, filepath.Join(f.dest, "run.bat")))
	})
}

func TestSubmodules(t *testing.T) {
	withGit(t, func(f *fixture) {
		inner := newFixture(f.T)
		f.git(f.origin, "config", "--global", "protocol.file.allow", "always")
		f.git(f.origin, "submodule", "add", "-q", inner.origin, "inner")
		f.commit("five")
		f.converges(args{"recursive": false})
		assert.Equal(f, true, f.converges(nil).At("submodules_changed"))
		inner.commit("newer")
		assert.Equal(f, false, f.run(nil).At("changed"))
		for _, changed := range []bool{true, false} {
			assert.Equal(f, changed, f.run(args{"track_submodules": true}).At("changed"))
		}
		assert.Equal(f, "newer", moduletest.Read(f, filepath.Join(f.dest, "inner/version")))
	})
}

func TestArchiveUmaskAndSeparateDir(t *testing.T) {
	withGit(t, func(f *fixture) {
		f.converges(args{"umask": "077"})
		assert.Equal(f, "600 four", moduletest.Snapshot(f, f.dest)["version"])
		archive := filepath.Join(f.root, "app.tar")
		f.converges(args{"archive": archive, "archive_prefix": "release/"})
		assert.Contains(f, moduletest.Read(f, archive), "release/version")
		f.converges(args{"separate_git_dir": filepath.Join(f.root, "store")})
		assert.FileExists(f, filepath.Join(f.root, "store/config"))
		f.isAt("four", onTrunk)
	})
}

func TestDiffInCheckModeFetchesNothing(t *testing.T) {
	withGit(t, func(f *fixture) {
		f.run(nil)
		f.commit("five")
		before, request := moduletest.Snapshot(f, f.root), f.request(nil)
		request.Check, request.Diff = true, true
		assert.Contains(f, value.Repr(moduletest.Send(f, request).At("diff")), "+five")
		assert.Equal(f, before, moduletest.Snapshot(f, f.root))
	})
}

func TestSSHOptions(t *testing.T) {
	withGit(t, func(f *fixture) {
		tools := f.TempDir()
		// This ssh notes its options and runs the command here.
		script := "#!/bin/sh\necho \"$@\" >" + tools + "/options\nfor last; do :; done\nexec sh -c \"$last\"\n"
		require.NoError(f, os.WriteFile(tools+"/ssh", []byte(script), 0o755))
		f.env = []string{"GIT_SSH_COMMAND=" + tools + "/ssh"}
		f.run(args{"repo": "git@localhost:" + f.origin, "key_file": "/keys/deploy key", "accept_newhostkey": true, "ssh_opts": "-p 2222"})
		assert.Contains(f, moduletest.Read(f, tools+"/options"), "-p 2222 -o StrictHostKeyChecking=accept-new -i /keys/deploy key -o IdentitiesOnly=yes")
	})
}

func TestSignaturesAreCheckedBeforeTheCheckout(t *testing.T) {
	withGit(t, func(f *fixture) {
		key := filepath.Join(f.TempDir(), "key")
		if exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run() != nil {
			f.Skip("this test signs with ssh-keygen")
		}
		f.write("/", key+".allowed", "dev@example.org "+moduletest.Read(f, key+".pub"))
		f.git(f.origin, "config", "--global", "gpg.ssh.allowedSignersFile", key+".allowed")
		f.git(f.origin, "-c", "gpg.format=ssh", "-c", "user.signingkey="+key, "tag", "-s", "-m", "signed", "signed", "light")
		f.converges(args{"version": "signed", "verify_commit": true})
		f.fails(args{"version": "trunk", "verify_commit": true}, "Failed to verify")
		f.fails(args{"version": "signed", "verify_commit": true, "gpg_allowlist": "ABCD"}, "gpg_allowlist")
		f.isAt("one", detached)
	})
}
