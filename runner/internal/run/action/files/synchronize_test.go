package files

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module/mirror"
	"hoist/runner/internal/protocol/wire"
)

// newTrees makes a source, and a destination that differs from it in every way.
func newTrees(t *testing.T) *fixture {
	f := newFixture(t, map[string]string{
		"src/same": "same", "src/new": "new", "src/longer": "longer", "src/edited": "new", "src/a.tmp": "", "src/l": "-> same",
		"src/out": "-> ../list", "src/d/x": "x", "src/d/hidden": "", "src/d/.rsync-filter": "- /hidden\n", "src/d/e/hidden": "",
		"src/empty/": "", "src/was-link/f": "", "src/was-folder": "file",
		"dest/same": "same", "dest/longer": "short", "dest/edited": "old", "dest/b.tmp": "", "dest/l": "-> new", "dest/stale/f": "",
		"dest/kept/c.tmp": "", "dest/was-link": "-> stale", "dest/was-folder/": "", "list": "d/x\nsame\n",
	})
	require.NoError(t, os.Chmod(f.root+"/src/same", 0o700))
	require.NoError(t, os.Link(f.root+"/src/new", f.root+"/src/twin"))
	require.NoError(t, filepath.WalkDir(f.root, func(path string, _ os.DirEntry, _ error) error {
		return host.Real().FS.SetModTime(path, time.Unix(1e9, 0))
	}))
	require.NoError(t, host.Real().FS.SetModTime(f.root+"/dest/longer", time.Unix(2e9, 0)))
	return f
}

func TestPushAndPull(t *testing.T) {
	for _, mode := range []string{"push", "pull"} {
		f := newTrees(t)
		result := f.converges("synchronize", args{
			"mode": mode, "src": f.root + "/src/", "dest": f.root + "/dest", "delete": true, "checksum": true, "rsync_opts": "--exclude=*.tmp",
		})
		want := f.snapshot("src")
		delete(want, "a.tmp")
		delete(want, "d/hidden")
		want["b.tmp"], want["kept"], want["kept/c.tmp"] = "644 ", "755/", "644 "
		assert.Equal(t, want, f.snapshot("dest"))
		assert.Contains(t, result.At("msg"), ".f...p..... same\n")
	}
}

// withoutRsync is a task's environment in which the native code is all there is.
var withoutRsync = []string{"PATH=/nonexistent"}

func TestWhatNeedsRsyncIsNamedWhereThereIsNone(t *testing.T) {
	f := newTrees(t)
	f.env = withoutRsync
	before := f.snapshot(".")
	for text, arguments := range map[string]args{
		"'--inplace'":                 {"rsync_opts": "--inplace"},
		"--rsh":                       {"rsync_opts": "-ve ssh"},
		"'--exclude'":                 {"rsync_opts": "--exclude"},
		"'-x' as it is used here":     {"rsync_opts": "-xx"},
		"filter rule ':C'":            {"rsync_opts": "--filter=:C"},
		"with --no-relative":          {"rsync_opts": "--no-R --files-from=list"},
		"with --delete-before":        {"rsync_opts": "--delete-before --backup-dir=../old"},
		"dest_port 2222":              {"dest_port": 2222},
		"rsync_path 'nice rsync":      {"rsync_path": "nice rsync"},
		"rsync_path 'cd /x && rsync'": {"rsync_path": "cd /x && rsync"},
		"'rsync://127.0.0.1/pub'":     {"dest": "rsync://127.0.0.1/pub"},
	} {
		arguments["src"] = f.root + "/src/"
		if arguments["dest"] == nil {
			arguments["dest"] = f.root + "/dest"
		}
		message := f.try("synchronize", arguments, false).At("msg")
		assert.Contains(t, message, text)
		assert.Contains(t, message, "hoist needs rsync")
	}
	assert.Equal(t, before, f.snapshot("."))
}

func TestLinkDestIsAChangeOnce(t *testing.T) {
	for _, options := range []string{"", "--sparse"} {
		if _, err := exec.LookPath("rsync"); err != nil && options != "" {
			t.Skip("this machine has no rsync")
		}
		f := newTrees(t)
		f.converges("synchronize", args{"src": "src/", "dest": f.root + "/first"})
		f.converges("synchronize", args{"src": "src/", "dest": f.root + "/second", "link_dest": "first", "rsync_opts": options})
		first, _ := os.Stat(f.root + "/first/d/x")
		second, _ := os.Stat(f.root + "/second/d/x")
		assert.True(t, os.SameFile(first, second), options)
	}
}

func TestNothingIsDeletedForAFileThatDoesNotArrive(t *testing.T) {
	f := newFixture(t, map[string]string{"src/data": "file", "dest/data/old": "", "dest/extra": ""})
	f.env = withoutRsync
	before := f.snapshot("dest")
	f.arriving = func() { assert.NoError(t, os.Remove(f.root+"/src/data")) }
	assert.Equal(t, true, f.try("synchronize", args{"src": "src/", "dest": f.root + "/dest", "delete": true}, false).At("failed"))
	assert.Equal(t, before, f.snapshot("dest"))
}

func TestAByteOrderMarkDoesNotCostTheFirstExclude(t *testing.T) {
	for _, option := range []string{"", "-v", "--sparse"} {
		f := newFixture(t, map[string]string{"src/": "", "dest/uploads/photo": "", "dest/stale": "", "skip": "\ufeffuploads/\r\n"})
		arguments := args{"src": "src/", "dest": f.root + "/dest", "delete": true, "rsync_opts": option + " --exclude-from=skip"}
		if option == "--sparse" {
			assert.Contains(t, f.try("synchronize", arguments, false).At("msg"), "byte order mark in skip")
		} else {
			f.converges("synchronize", arguments)
			assert.NoFileExists(t, f.root+"/dest/stale")
		}
		assert.FileExists(t, f.root+"/dest/uploads/photo")
	}
}

func TestAMissingExcludeFileDoesNotAskForRsync(t *testing.T) {
	f := newTrees(t)
	f.env = withoutRsync
	before := f.snapshot(".")
	message := f.try("synchronize", args{"src": "src/", "dest": f.root + "/dest", "delete": true, "rsync_opts": "--exclude-from=absent"}, false).At("msg")
	assert.Equal(t, "rsync_opts: File not found: "+f.root+"/absent", message)
	assert.Equal(t, before, f.snapshot("."))
}

func TestAFolderThatIgnoreExistingKeepsOutIsAFailure(t *testing.T) {
	f := newFixture(t, map[string]string{"src/conf/app.ini": "", "dest/conf": "-> elsewhere", "dest/elsewhere/": ""})
	f.env = withoutRsync
	result := f.try("synchronize", args{"src": "src/", "dest": f.root + "/dest", "rsync_opts": "--ignore-existing"}, false)
	assert.Equal(t, true, result.At("failed"))
	assert.Contains(t, result.At("msg"), "dest/conf, which is no directory")
}

func TestQuietDoesNotHideAChange(t *testing.T) {
	for _, options := range []string{"-q", "--quiet --stats", "-avqz"} {
		f := newTrees(t)
		f.converges("synchronize", args{"src": "src/", "dest": f.root + "/dest", "rsync_opts": options})
	}
	patterns := []string{"--exclude", "-sql", "-f", "- q", "-f-q", "--exclude=q"}
	assert.Equal(t, patterns, withoutQuiet(patterns))
}

func TestAPullTakesOnlyTheNameThatItAskedFor(t *testing.T) {
	f := newFixture(t, map[string]string{"dest/": ""})
	f.answer = func(peer wire.Peer) *value.Map {
		packed, err := wire.Pack(mirror.Manifest{Items: []mirror.Item{{Entry: tree.Entry{Name: "other", Mode: syscall.S_IFDIR}}}})
		require.NoError(t, err)
		stream, err := peer.Create("")
		require.NoError(t, err)
		_, err = stream.Write(packed)
		require.NoError(t, err)
		return value.NewMap()
	}
	assert.Contains(t, f.try("synchronize", args{"mode": "pull", "src": "/logs", "dest": "dest/"}, false).At("msg"), "did not ask for")
	assert.Empty(t, f.snapshot("dest"))
}
