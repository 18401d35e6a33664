package scm

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module/moduletest"
)

func TestABranchInTheWayKeepsItsOwnCommits(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.run(args{"version": "next"})
		f.git(f.dest, "commit", "-q", "--allow-empty", "-m", "mine")
		mine := f.git(f.dest, "rev-parse", "HEAD")
		f.git(f.dest, "pack-refs", "--all")
		f.git(f.origin, "branch", "-m", "next", "next/one")
		f.converges(args{"version": "next/one"})
		f.isAt("three", "next/one...origin/next/one")
		assert.Equal(f, mine, f.git(f.dest, "rev-parse", "next-"+mine[:12]))
		f.git(f.origin, "branch", "-m", "next/one", "next")
		f.run(args{"version": "next"})
		f.isAt("three", onNext)
	})
}

func TestATagThatBecameAFolderNeedsForce(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.run(nil)
		f.git(f.origin, "tag", "-d", "light")
		f.git(f.origin, "tag", "light/one")
		f.fails(nil, "set force")
		f.run(args{"force": true})
		assert.Equal(f, "light/one\nv2", f.git(f.dest, "tag"))
	})
}

func TestATagThatWasMadeHereStays(t *testing.T) {
	withGit(t, func(f *fixture) {
		f.git(f.origin, "config", "--global", "fetch.prune", "true")
		f.run(nil)
		f.git(f.dest, "tag", "mine")
		f.commit("five")
		f.run(nil)
		assert.Equal(f, "mine", f.git(f.dest, "tag", "--list", "mine"))
	})
}

func TestTheDefaultBranchChanges(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.run(args{"version": "v2"})
		f.git(f.origin, "checkout", "-q", "next")
		f.converges(nil)
		f.isAt("four", onTrunk)
		f.git(f.origin, "branch", "-qD", "trunk")
		f.converges(nil)
		f.isAt("three", onNext)
	})
}

func TestABareCloneWhoseBranchBecameAFolder(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.run(args{"bare": true})
		f.git(f.origin, "branch", "-m", "trunk", "trunk/one")
		f.converges(args{"bare": true})
		assert.Equal(f, f.commits["four"], f.git(f.dest, "rev-parse", "trunk/one"))
	})
}

func TestAnOriginWhoseHeadNamesNoBranch(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.git(f.origin, "symbolic-ref", "HEAD", "refs/heads/unborn")
		f.converges(args{"version": "next"})
		f.isAt("three", onNext)
	})
}

func TestACommitWithNoFiles(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.git(f.origin, "rm", "-qr", ".")
		f.git(f.origin, "commit", "-qm", "empty")
		f.converges(nil)
	})
}

func TestARefThatIsNoBranchAndASingleBranch(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.converges(args{"single_branch": true, "umask": "007"})
		assert.Equal(f, "660 four", moduletest.Snapshot(f, f.dest)["version"])
		for name, mode := range map[string]os.FileMode{".": 0o770, ".git/hooks": 0o770, ".git/objects/pack": 0o770, ".git/HEAD": 0o660, ".git/index": 0o660} {
			info, err := os.Stat(filepath.Join(f.dest, name))
			require.NoError(f, err)
			assert.Equal(f, mode, info.Mode().Perm(), name)
		}
		assert.FileExists(f, filepath.Join(f.dest, ".git/info/exclude"))
		assert.Empty(f, f.git(f.dest, "branch", "--remotes", "--list", "origin/next"))
		f.git(f.origin, "update-ref", "refs/pull/1/head", "next")
		f.converges(args{"single_branch": true, "version": "refs/pull/1/head"})
		f.isAt("three", detached)
	})
}

func TestTheFirstMoveToABranchSparesAnUntrackedFile(t *testing.T) {
	everyBackend(t, func(f *fixture) {
		f.run(nil)
		f.git(f.origin, "checkout", "-q", "next")
		f.write(f.origin, "settings", "theirs")
		f.commit("five")
		f.write(f.dest, "settings/local", "mine")
		f.fails(args{"version": "next"}, "untracked")
		assert.FileExists(f, filepath.Join(f.dest, "settings/local"))
		f.isAt("four", onTrunk)
	})
}

func TestNoOtherRepositoryIsTouched(t *testing.T) {
	withGit(t, func(f *fixture) {
		around := filepath.Join(f.root, "around")
		f.git(f.root, "clone", "-q", f.origin, around)
		f.write(around, "version", "edit")
		f.dest = filepath.Join(around, "app")
		f.run(nil)
		f.Setenv("GIT_DIR", around+"/.git")
		f.Setenv("GIT_WORK_TREE", around)
		f.run(args{"version": "next", "force": true})
		require.NoError(f, os.Remove(f.dest+"/.git/HEAD"))
		f.fails(args{"force": true}, "not a git repository")
		assert.Equal(f, "edit", moduletest.Read(f, around+"/version"))
	})
}

func TestTheLibraryNamesWhatNeedsGit(t *testing.T) {
	f := newFixture(t).withoutGit()
	f.fails(args{"depth": 1}, "sets depth, which needs git")
	f.fails(args{"verify_commit": true}, "sets verify_commit, which needs git")
	f.write(f.origin, ".gitattributes", "* text=auto\n")
	f.commit("five")
	f.converges(nil)
	for name, want := range map[string]string{"lib/.gitattributes": "lib/.gitattributes:1 sets eol=crlf", ".gitmodules": "submodules"} {
		f.write(f.origin, name, "*.bat eol=crlf\n")
		f.commit("six")
		f.fails(nil, want+", which needs git")
		f.isAt("five", onTrunk+" [behind 1]")
		f.git(f.origin, "reset", "-q", "--hard", "HEAD~")
	}
	f.git(f.dest, "config", "core.autocrlf", "true")
	f.fails(nil, "sets core.autocrlf")
}
