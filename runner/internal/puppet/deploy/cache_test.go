package deploy

import (
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/lock"
)

func TestSnapshotsShareWhatDidNotChange(t *testing.T) {
	b := newBridge(t)
	defer syscall.Umask(syscall.Umask(0o077))
	b.forge.Add(b.release("acme-f-1.0.0", files{"same": "forge"}), b.release("acme-f-1.0.1", files{"same": "forge"}))
	b.commit("lib", files{"same": "#!", "changed": "old"})
	b.commit("control", files{"same": "control", "Puppetfile": "mod 'lib', git: '$DIR/lib'\nmod 'acme/f', '1.0.0'"})
	old := b.deploy(b.source(""))
	b.commit("lib", files{"changed": "new"})
	b.commit("control", files{"Puppetfile": "mod 'lib', git: '$DIR/lib'\nmod 'acme/f', '1.0.1'"})
	current := b.deploy(b.source(""))
	stat := func(path string) os.FileInfo {
		info, err := os.Stat(path)
		require.NoError(t, err)
		return info
	}
	for name, mode := range map[string]os.FileMode{"same": 0o644, "modules/lib/same": 0o755, "modules/f/same": 0o644} {
		assert.True(t, os.SameFile(stat(old.path(name)), stat(current.path(name))), name)
		assert.Equal(t, mode, stat(current.path(name)).Mode(), name)
	}
	assert.Equal(t, "old", b.read(old, "modules/lib/changed"))
	assert.Equal(t, os.FileMode(0o755), stat(current.path("modules")).Mode().Perm())
	assert.Equal(t, os.FileMode(0o700), stat(b.path("cache")).Mode().Perm())
}

func TestPruningBoundsTheCache(t *testing.T) {
	b := newBridge(t)
	b.write("cache", files{"clones/production/a": "", "snapshots/0123456789abcdef/production/a": "", "draft.x/a": "", "v1/scratch/run-1/a": ""})
	b.forge.Add(b.release("acme-f-1.0.0", nil))
	b.commit("lib", files{"a": "lib"})
	b.commit("control", files{"Puppetfile": "mod 'lib', git: '$DIR/lib'\nmod 'acme/f'"})
	b.options.Kept = 1
	first := b.deploy(b.source(""))
	b.commit("control", files{"Puppetfile": ""})
	b.deploy(b.source(""))
	assert.Len(t, b.names("snapshots"), 3, "all are within the grace")

	b.options.Kept, b.options.Grace = 2, 0
	b.deploy(b.source(""))
	assert.DirExists(t, first.Dir)
	assert.Len(t, b.names("snapshots"), 2)
	assert.Len(t, b.names(mirrorsDir), 2)
	assert.Equal(t, []string{"lock", "snapshots", "v1"}, b.names("."))

	b.options.Kept = 0
	last := b.deploy(b.source(""))
	assert.Equal(t, []string{filepath.Base(last.Dir)}, b.names("snapshots"))
	for folder, want := range map[string]int{mirrorsDir: 1, releasesDir: 0, recordsDir: 1, filesDir: 2, scratchDir: 0} {
		assert.Len(t, b.names(folder), want, folder)
	}
}

func TestTouchKeepsASnapshot(t *testing.T) {
	b := newBridge(t)
	b.options.Kept = 0
	var old []Snapshot
	for _, text := range []string{"touched", "forgotten"} {
		b.commit("control", files{"a": text})
		old = append(old, b.deploy(b.source("")))
	}
	for _, snapshot := range old {
		require.NoError(t, os.Chtimes(snapshot.Dir, time.Time{}, time.Now().Add(-2*time.Hour)))
	}
	require.NoError(t, Touch(old[0].Dir))
	b.commit("control", files{"a": "new"})
	b.deploy(b.source(""))
	assert.DirExists(t, old[0].Dir)
	assert.NoDirExists(t, old[1].Dir)
}

func TestAnEditedSnapshotIsMadeAgain(t *testing.T) {
	b := newBridge(t)
	b.commit("control", files{"a": "right"})
	require.NoError(t, os.WriteFile(b.deploy(b.source("")).path("a"), nil, 0o644))
	again := b.deploy(b.source(""))
	assert.True(t, again.Made)
	assert.Equal(t, "right", b.read(again, "a"))
	assert.Len(t, b.warnings, 1)
}

func TestADamagedCacheMendsItself(t *testing.T) {
	halve := func(path string) error {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		return os.Truncate(path, info.Size()/2)
	}
	garble := func(path string) error { return os.WriteFile(path, []byte("garbage"), 0o644) }
	for name, damage := range map[string]struct {
		pattern string
		do      func(path string) error
	}{
		"short pack": {"mirrors/*/objects/pack/*.pack", halve}, "short index": {"mirrors/*/objects/pack/*.idx", halve},
		"loose objects": {"mirrors/*/objects/??/*", halve},
		"no objects":    {"mirrors/*/objects", os.RemoveAll}, "no HEAD": {"mirrors/*/HEAD", os.Remove},
		"config": {"mirrors/*/config", garble}, "refs": {"mirrors/*/packed-refs", garble},
		"lock":    {"mirrors/*/refs/heads", func(path string) error { return garble(path + "/master.lock") }},
		"release": {"releases/*/*", halve}, "record": {"records/*", garble}, "file": {"files/*", garble},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBridge(t)
			b.forge.Add(b.release("acme-f-1.0.0", files{"a": "forge"}))
			pinned := b.commit("lib", files{"a": "pinned"})
			b.git("lib", "repack", "-adq")
			b.commit("control", files{"Puppetfile": "mod 'lib', git: 'file://$DIR/lib', ref: '" + pinned[:10] + "'\nmod 'acme/f', '1.0.0'"})
			source := Source{Repo: "file://" + b.path("control")}
			b.deploy(source)
			paths, _ := filepath.Glob(b.path("cache/v1", damage.pattern))
			require.NotEmpty(t, paths)
			for _, path := range paths {
				require.NoError(t, os.Chmod(path, 0o755))
				require.NoError(t, damage.do(path))
			}
			b.commit("control", files{"a": "new"})
			snapshot := b.deploy(source)
			assert.Equal(t, "new pinned forge", b.read(snapshot, "a")+" "+b.read(snapshot, "modules/lib/a")+" "+b.read(snapshot, "modules/f/a"))
		})
	}
}

func TestDeploysTakeTurnsAtOneCache(t *testing.T) {
	b := newBridge(t)
	b.commit("control", files{"a": ""})
	made := make(chan bool, 4)
	var group sync.WaitGroup
	for range cap(made) {
		group.Go(func() {
			snapshots, err := Deploy(t.Context(), b.options, []Source{b.source("")})
			if assert.NoError(t, err) && snapshots[0].Made {
				made <- true
			}
		})
	}
	group.Wait()
	assert.Len(t, made, 1)

	held, err := lock.Acquire(t.Context(), b.path("cache", "lock"), lock.Options{})
	require.NoError(t, err)
	defer held.Release()
	b.options.LockTimeout = -1
	_, err = Deploy(t.Context(), b.options, []Source{b.source("")})
	assert.ErrorIs(t, err, lock.ErrTimeout)
}

func TestATrialVersionDoesNotMoveTheOtherHosts(t *testing.T) {
	b := newBridge(t)
	b.forge.Add(b.release("acme-f-1.0.0", files{"a": "old"}))
	b.git("control", "tag", "trial", b.commit("control", files{"Puppetfile": "mod 'acme/f', '2.0.0'"}))
	b.commit("control", files{"Puppetfile": "mod 'acme/f'"})
	b.deploy(b.source(""))
	b.forge.Add(b.release("acme-f-2.0.0", files{"a": "new"}))
	b.deploy(b.source("", Module{Name: "acme-f", Version: "2.0.0"}))
	_, err := Deploy(t.Context(), b.options, []Source{b.source(""), b.source("trial")})
	require.NoError(t, err)
	assert.Equal(t, "old", b.read(b.deploy(b.source("")), "modules/f/a"))

	b.deploy(b.source("trial"))
	assert.Equal(t, "old", b.read(b.deploy(b.source("")), "modules/f/a"), "a tag is the environment production too")
}

func TestCallsWithOneMemoryAgree(t *testing.T) {
	b := newBridge(t)
	b.options.Memory = &Memory{}
	b.forge.Add(b.release("acme-f-1.0.0", files{"a": "old"}))
	b.commit("lib", files{"a": "old"})
	b.commit("control", files{"a": "old", "Puppetfile": "mod 'acme/f', :latest\nmod 'lib', git: '$DIR/lib'"})
	first := b.deploy(b.source(""))
	b.forge.Add(b.release("acme-f-2.0.0", files{"a": "new"}))
	b.commit("lib", files{"a": "new"})
	b.commit("control", files{"a": "new"})
	later := b.deploy(b.source("", Module{Name: "more", Repo: b.path("lib")}))
	for _, name := range []string{"a", "modules/f/a", "modules/lib/a", "modules/more/a"} {
		assert.Equal(t, "old", b.read(later, name), name)
	}
	assert.Equal(t, first.Fetched, later.Fetched)
}
