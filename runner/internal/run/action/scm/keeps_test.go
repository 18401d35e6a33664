package scm

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module/moduletest"
)

// makePrivate also moves the file's time, since git may compare times to the second only.
func (f *fixture) makePrivate(name string) {
	require.NoError(f, os.Chmod(f.dest+"/"+name, 0o600))
	require.NoError(f, os.Chtimes(f.dest+"/"+name, time.Time{}, time.Unix(1e9, 0)))
}

func (f *fixture) withSubmodule() {
	f.git(f.origin, "config", "--global", "protocol.file.allow", "always")
	library := f.TempDir()
	f.git(library, "init", "-q", "-b", "master")
	f.write(library, "code", "code")
	f.write(library, "secret", "secret")
	f.git(library, "add", ".")
	f.git(library, "commit", "-qm", "one")
	f.git(f.origin, "submodule", "-q", "add", library, "lib")
	f.commit("five")
}

func TestAFileThatTheUpdateDoesNotChangeKeepsItsMode(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.write(f.origin, "secret", "secret")
		f.commit("five")
		f.run(nil)
		f.makePrivate("secret")
		f.commit("six")
		f.converges(nil)
		assert.Equal(f, "600 secret", moduletest.Snapshot(f, f.dest)["secret"])
	})
}

func TestAnEditInATrackedSubmoduleIsAnEdit(t *testing.T) {
	withGit(t, func(f *fixture) {
		f.withSubmodule()
		f.run(args{"track_submodules": true})
		f.makePrivate("lib/secret")
		f.write(f.dest, "lib/code", "edit")
		f.fails(args{"track_submodules": true}, "Local modifications")
		f.converges(args{"track_submodules": true, "force": true})
		assert.Equal(f, "code", moduletest.Read(f, f.dest+"/lib/code"))
		assert.Equal(f, "600 secret", moduletest.Snapshot(f, f.dest)["lib/secret"])
	})
}

func TestWithoutUpdateACheckoutMayBelongToAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
	everyBackend(t, func(f *fixture) {
		f.run(nil)
		require.NoError(f, os.Chown(f.dest+"/.git", 12345, 12345))
		assert.Equal(f, false, f.run(args{"update": false}).At("changed"))
		f.fails(nil, "repository")
		f.fails(args{"update": false, "executable": "/no/git"}, "needs git installed")
	})
}

func TestASingleBranchComesWithItsOwnTags(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.git(f.origin, "tag", "-a", "-m", "other", "other", "trunk")
		f.run(args{"single_branch": true, "version": "next"})
		assert.Equal(f, "light\nv2", f.git(f.dest, "tag"))
		f.git(f.origin, "tag", "-a", "-m", "v3", "v3", "next")
		f.run(args{"single_branch": true, "version": "next"})
		assert.Equal(f, "v3", f.git(f.dest, "describe"))
	})
}

func TestAPullRequestThatARefspecMakesABranch(t *testing.T) {
	withGit(t, func(f *fixture) {
		task := args{"refspec": "+refs/pull/*/head:refs/remotes/origin/pr/*", "version": "pr/1"}
		for _, commit := range []string{"three", "two"} {
			f.git(f.origin, "update-ref", "refs/pull/1/head", f.commits[commit])
			f.converges(task)
			assert.Equal(f, f.commits[commit], f.git(f.dest, "rev-parse", "HEAD"))
		}
	})
}

func TestABranchKeepsItsUpstream(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.run(nil)
		f.git(f.dest, "config", "branch.trunk.remote", "fork")
		f.commit("five")
		f.run(nil)
		assert.Equal(f, "fork", f.git(f.dest, "config", "branch.trunk.remote"))
	})
}

func TestAnEmptyListOfSubmodulesNeedsNoGit(t *testing.T) {
	f := newFixture(t).withoutGit()
	f.write(f.origin, ".gitmodules", "")
	f.commit("five")
	f.converges(nil)
}

func TestTheLibraryNamesAShallowOrigin(t *testing.T) {
	f := newFixture(t).withoutGit()
	shallow := f.TempDir()
	f.git(f.root, "clone", "-q", "--depth=1", "file://"+f.origin, shallow)
	f.fails(args{"repo": shallow}, "repo is a shallow clone")
}
