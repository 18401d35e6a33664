package deploy

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/go-multierror"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
)

func TestEnvironmentsAreNamedAfterBranches(t *testing.T) {
	b := newBridge(t)
	commit := b.commit("control", files{"a": ""})
	b.git("control", "tag", "v1")
	for _, branch := range []string{"feature/x-1", "a-b", "a_b"} {
		b.git("control", "branch", branch)
	}
	for version, want := range map[string]string{
		"": "production", "HEAD": "production", "v1": "production", commit: "production", commit[:8]: "production",
		"master": "master", "feature/x-1": "feature_x_1", "refs/heads/master": "master",
	} {
		snapshot := b.deploy(b.source(version))
		assert.Equal(t, want, snapshot.Environment, version)
		assert.Equal(t, commit, snapshot.Commit)
		assert.FileExists(t, snapshot.path("a"))
	}
	assert.Contains(t, b.fail(b.source("a_b")), "the branches a_b and a-b are both the environment a_b")
	assert.Contains(t, b.fail(b.source("feature_x_1")), "no such branch, tag or commit. Did you mean 'feature/x-1'?")
	named := b.source("a-b")
	named.Environment = "Chosen_1"
	assert.Equal(t, "Chosen_1", b.deploy(named).Environment)
	named.Environment = "../up"
	assert.Contains(t, b.fail(named), "is no environment's name")
}

func TestEqualSourcesShareOneSnapshot(t *testing.T) {
	b := newBridge(t)
	b.commit("lib", files{"a": ""})
	b.commit("control", files{"Puppetfile": "moduledir 'ext'\nmod 'lib', git: '$DIR/lib'"})
	b.git("control", "branch", "production")
	var steps [][2]int
	b.options.Progress = func(done, total int) { steps = append(steps, [2]int{done, total}) }
	snapshots, err := Deploy(t.Context(), b.options, []Source{b.source("HEAD"), b.source("master"), b.source("production")})
	require.NoError(t, err)
	assert.Equal(t, snapshots[0], snapshots[2])
	assert.Equal(t, "ext", snapshots[0].ModuleDir)
	assert.True(t, snapshots[0].Made)
	assert.Len(t, b.names("snapshots"), 2)
	assert.Equal(t, [][2]int{{0, 3}, {1, 3}, {2, 3}, {3, 3}}, steps)
	assert.False(t, b.deploy(b.source("HEAD")).Made)
}

func TestControlBranchFollowsTheRealBranch(t *testing.T) {
	b := newBridge(t)
	b.git("lib", "branch", "stable", b.commit("lib", files{"a": "stable"}))
	b.commit("lib", files{"a": "master"})
	commit := b.commit("control", files{"Puppetfile": "mod 'lib', git: '$DIR/lib', branch: :control_branch, default_branch: 'stable'"})
	assert.Equal(t, "master", b.read(b.deploy(b.source("HEAD")), "modules/lib/a"))
	assert.Equal(t, "stable", b.read(b.deploy(b.source(commit)), "modules/lib/a"))
	commit = b.commit("control", files{"Puppetfile": "mod 'lib', git: '$DIR/lib', branch: :control_branch"})
	assert.Contains(t, b.fail(b.source(commit)), "the control repo is at no branch")
}

func TestPuppetModulesAddAndWin(t *testing.T) {
	b := newBridge(t)
	b.commit("lib", files{"a": "given"})
	b.forge.Add(b.release("acme-extra-1.0.0", files{"a": "forge"}))
	lib := Module{Name: "lib", Repo: b.path("lib")}

	b.commit("control", files{"modules/lib/a": "committed"})
	snapshot := b.deploy(b.source("", lib, Module{Name: "acme/extra"}))
	assert.Equal(t, "committed", b.read(snapshot, "modules/lib/a"))
	assert.Equal(t, "forge", b.read(snapshot, "modules/extra/a"))
	assert.Equal(t, []string{"$DIR/control at HEAD has modules/lib itself, so that entry of puppet_modules is not used"}, b.warnings)

	b.commit("control", files{"Puppetfile": "mod 'acme/lib', git: '$DIR/absent', install_path: 'site'\nmoduledir 'ext'"})
	snapshot = b.deploy(b.source("", lib, Module{Name: "acme-extra", Version: "latest"}))
	assert.Equal(t, "given", b.read(snapshot, "site/lib/a"))
	assert.Equal(t, "forge", b.read(snapshot, "ext/extra/a"))

	text := b.fail(b.source("", lib, lib, Module{Name: "../x", Repo: "x", Pos: diag.Pos{File: "vars.yml", Line: 3, Col: 5}},
		Module{Name: "bare"}, Module{Name: "a-b", Version: "1.1"}))
	for _, want := range []string{"puppet_modules: the module lib is given twice", `vars.yml:3: "../x" is no module's name`, "bare has no repo", `"1.1" is not a version`} {
		assert.Contains(t, text, want)
	}
}

func TestEveryFailedModuleIsReportedAndNothingIsLost(t *testing.T) {
	b := newBridge(t)
	b.commit("lib", files{"a": "good"})
	b.commit("control", files{"Puppetfile": "mod 'lib', git: '$DIR/lib'"})
	b.options.Kept, b.options.Grace = 0, 0
	good := b.deploy(b.source(""))
	tampered := b.release("acme-tampered-1.0.0", nil)
	tampered.Listed = []byte("other")
	b.forge.Add(tampered)
	b.commit("control", files{"Puppetfile": `mod 'lib', git: '$DIR/lib'
mod 'a', git: '$DIR/lib', tag: 'v9', default_branch: 'gone'
mod 'b', git: '$DIR/lib', commit: '0123456789012345678901234567890123456789'
mod 'c', git: '$DIR/absent'
mod 'acme/tampered', '1.0.0'
mod 'acme/unknown', :latest
mod 'd', git: '--upload-pack=false'
mod 'e', git: '$DIR/lib', ref: '--all'`})
	lines := strings.Split(b.fail(b.source(""), b.source("")), "\n")
	require.Len(t, lines, 8)
	for i, want := range []string{
		"cannot deploy $DIR/control at HEAD, with 7 faults:",
		"  Puppetfile:2: module a ($DIR/lib at v9): the repository has no branch, tag or commit v9 or gone",
		"  Puppetfile:3: module b ($DIR/lib at 0123456789012345678901234567890123456789): the repository has no",
		"  Puppetfile:4: module c ($DIR/absent): git failed: fatal: ",
		"  Puppetfile:5: module acme-tampered 1.0.0: the archive's SHA-256 checksum is ",
		"  Puppetfile:6: module acme-unknown latest: $FORGE has no such module",
		"  Puppetfile:7: module d (--upload-pack=false): this is not a repository's URL or path",
		"  Puppetfile:8: module e ($DIR/lib at --all): the repository has no",
	} {
		assert.True(t, strings.HasPrefix(lines[i], want), lines[i])
	}
	_, err := Deploy(t.Context(), b.options, []Source{b.source("")})
	assert.ErrorAs(t, err, new(*multierror.Error))
	assert.Equal(t, "good", b.read(good, "modules/lib/a"))
	assert.Len(t, b.names("snapshots"), 1)
	assert.Empty(t, b.names(releasesDir))
}

func TestABrokenPuppetfileIsNamedWithItsLine(t *testing.T) {
	b := newBridge(t)
	b.commit("control", files{"Puppetfile": "-> real/file", "real/file": "\nif ENV['X']\n"})
	assert.Contains(t, b.fail(b.source("master")), `cannot deploy $DIR/control at master: Puppetfile:2: expected mod, forge or moduledir, and found "if"`)
	b.commit("control", files{"Puppetfile": "-> ../outside"})
	assert.Contains(t, b.fail(b.source("")), "Puppetfile is a link that leaves the repository")
	b.commit("control", files{"Puppetfile": "-> gone"})
	assert.Contains(t, b.fail(b.source("")), "which the repository lacks")
}

func TestNoModuleLandsOutsideItsFolder(t *testing.T) {
	b := newBridge(t)
	require.NoError(t, os.Mkdir(b.path("outside"), 0o755))
	b.commit("lib", files{"a": "", "link": "-> $DIR/outside"})
	blob := b.git("lib", "rev-parse", "HEAD:a")
	folder := b.gitWith("100644 blob "+blob+"\tescaped\n", "lib", "mktree")
	for tag, entries := range map[string]string{
		"up":    "040000 tree " + folder + "\t..\n",
		"git":   "040000 tree " + folder + "\t.git\n",
		"twice": "120000 blob " + b.git("lib", "rev-parse", "HEAD:link") + "\tx\n040000 tree " + folder + "\tx\n",
	} {
		b.git("lib", "tag", tag, b.git("lib", "commit-tree", "-m", "bad", b.gitWith(entries, "lib", "mktree")))
	}
	b.commit("control", files{"linked": "-> $DIR/outside", "Puppetfile": `mod 'up', git: '$DIR/lib', tag: 'up'
mod 'git', git: '$DIR/lib', tag: 'git'
mod 'twice', git: '$DIR/lib', tag: 'twice'
mod 'behind', git: '$DIR/lib', install_path: 'linked'
mod 'lib', git: '$DIR/lib'
mod 'nested', git: '$DIR/lib', install_path: 'modules/lib/link'`})
	text := b.fail(b.source(""))
	for _, want := range []string{`:1: .*"\.\.", which would land outside`, `:2: .*"\.git"`, `:3: .*"x" twice`, `:4: .*linked is a link`, `:6: .*modules/lib/link is a link`} {
		assert.Regexp(t, "Puppetfile"+want, text)
	}
	assert.Len(t, tree(t, b.path("outside")), 1)
	assert.Empty(t, b.names("snapshots"))
	assert.Empty(t, b.names(filesDir))
}

func TestCheckKeepsADraftOutAndSeesAReusedSnapshot(t *testing.T) {
	b := newBridge(t)
	b.options.Kept, b.options.Grace = 1, 0
	b.commit("control", files{"hiera.yaml": "good"})
	good := b.deploy(b.source(""))
	b.options.Check = func(_ Source, snapshot Snapshot) error { return errors.New(b.read(snapshot, "hiera.yaml")) }
	assert.Equal(t, "good", b.fail(b.source("")))
	b.commit("control", files{"hiera.yaml": "bad"})
	assert.Equal(t, "bad", b.fail(b.source("")))
	assert.Len(t, b.names("snapshots"), 1)
	assert.DirExists(t, good.Dir)
}

func TestSubmodulesOfTheControlRepoAndOfPuppetModulesArrive(t *testing.T) {
	b := newBridge(t)
	withSubmodule := func(repo, other, commit string) string {
		b.commit(repo, files{".gitmodules": "[submodule \"s\"]\n\tpath = sub/inner\n\turl = ../" + other + "\n"})
		b.git(repo, "update-index", "--add", "--cacheinfo", "160000,"+commit+",sub/inner")
		return b.commit(repo, nil)
	}
	middle := withSubmodule("middle", "leaf", b.commit("leaf", files{"a": "pinned"}))
	b.commit("leaf", files{"a": "later"})
	b.write("control", files{"Puppetfile": "mod 'listed', git: '$DIR/middle'"})
	withSubmodule("control", "middle", middle)
	for range 2 {
		snapshot := b.deploy(b.source("", Module{Name: "given", Repo: b.path("middle")}))
		assert.Equal(t, "pinned", b.read(snapshot, "sub/inner/sub/inner/a"))
		assert.Equal(t, "pinned", b.read(snapshot, "modules/given/sub/inner/a"))
		assert.Equal(t, []string{"Puppetfile:1: module listed ($DIR/middle): as in r10k, its submodule sub/inner stays empty"}, b.warnings)
	}
}

func TestFiltersRunOrAreNamed(t *testing.T) {
	b := newBridge(t)
	b.commit("control", files{"a.bin": "pointer", "b.txt": "quiet", ".gitattributes": "*.bin filter=lfs\n*.txt filter=other\n"})
	assert.Contains(t, b.fail(b.source("")), "a.bin is kept in Git LFS")
	b.options.Env = []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=filter.lfs.smudge", "GIT_CONFIG_VALUE_0=tr a-z A-Z"}
	assert.Equal(t, "POINTER", b.read(b.deploy(b.source("")), "a.bin"))
	assert.Equal(t, []string{`$DIR/control at HEAD: git has no filter "other" here, so files such as b.txt stay as they are stored`}, b.warnings)
}

func TestAMirrorFollowsABranchThatBecameAFolder(t *testing.T) {
	b := newBridge(t)
	old := "master"
	for _, branch := range []string{"feature", "feature/next", "feature"} {
		commit := b.commit("control", files{"a": branch})
		b.git("control", "branch", "-m", old, branch)
		assert.Equal(t, commit, b.deploy(b.source(branch)).Commit)
		old = branch
	}
}
