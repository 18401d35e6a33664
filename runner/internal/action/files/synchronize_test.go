package files

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/mirror"
	"hoist/runner/internal/module/tree"
	"hoist/runner/internal/value"
	"hoist/runner/internal/wire"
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
		return fsutil.SetModTime(path, time.Unix(1e9, 0))
	}))
	require.NoError(t, fsutil.SetModTime(f.root+"/dest/longer", time.Unix(2e9, 0)))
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

func TestResultsAreThoseOfRsync(t *testing.T) {
	if version, _ := exec.Command("rsync", "--version").Output(); !strings.Contains(string(version), "version 3.") {
		t.Skip("rsync 3 is not installed")
	}
	for _, line := range []string{
		"src/ dest", "src dest/", "src/ fresh", "src/same renamed", "src/ dest -c --delete-after --exclude=*.tmp", "src/ dest -H",
		"src/ dest --delete-after --delete-excluded --exclude=*.tmp", "src/ dest --no-perms --no-times", "src/ dest --no-p -E", "src/ dest -u",
		"src/ dest -L", "src/ dest --copy-unsafe-links", "src/ dest --safe-links", "src/ dest -K", "src/ dest --no-links",
		"src/ dest --existing", "src/ dest --ignore-existing", "src/ dest --size-only", "src/ dest -I", "src/ dest --no-r -d",
		"src/ fresh -m --include=*/ --include=x --exclude=*", "src/./d/e fresh -R", "src fresh --files-from=list",
		"src/ dest --chmod=D750,Fgo-r", "src/ dest --max-size=3", "src/ dest -b --delete-after", "src/ dest --backup-dir=../old --delete-after",
		"src/ dest -F --filter=P_stale --delete-after",
	} {
		words := strings.Fields(line)
		ours, theirs := newTrees(t), newTrees(t)
		result := ours.try("synchronize", args{"mode": "pull", "src": ours.root + "/" + words[0], "dest": words[1], "rsync_opts": words[2:]}, false)
		require.Equal(t, 0, result.At("rc"), "%s: %s", line, result.At("msg"))
		rsync := exec.Command("rsync", slices.Concat([]string{"-aF", "--delay-updates", "--out-format=%i %n%L"}, words[2:], words[:2])...)
		rsync.Dir = theirs.root
		output, err := rsync.Output()
		require.NoError(t, err, line)
		assert.Equal(t, theirs.snapshot("."), ours.snapshot("."), line)
		if !slices.Contains(words, "-H") { // either name of a file may be the one that is sent
			assert.Equal(t, itemized(string(output)), itemized(value.Str(result.At("msg"))), line)
		}
	}
}

// itemized returns the lines that report a change, sorted.
func itemized(output string) []string {
	return slices.DeleteFunc(slices.Sorted(strings.Lines(output)), func(line string) bool { return len(line) < 12 || line[11] != ' ' })
}

func TestWhatCannotBeHonouredIsNamed(t *testing.T) {
	f := newTrees(t)
	for text, arguments := range map[string]args{
		"'--inplace'":            {"rsync_opts": "--inplace"},
		"'-e'":                   {"rsync_opts": "-ve ssh"},
		"Did you mean 'exclude'": {"rsync_opts": "--exlude=x"},
		"--exclude needs":        {"rsync_opts": "--exclude"},
		"filter rule ':C'":       {"rsync_opts": "--filter=:C"},
		"dest_port 2222":         {"dest_port": 2222},
		"rsync_path 'nice rsync": {"rsync_path": "nice rsync"},
		"names a machine":        {"dest": "rsync://mirror/pub"},
	} {
		arguments["src"] = f.root + "/src/"
		if arguments["dest"] == nil {
			arguments["dest"] = f.root + "/dest"
		}
		assert.Contains(t, f.try("synchronize", arguments, false).At("msg"), text)
	}
	assert.Zero(t, f.requests)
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
