//go:build linux

package shadow

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

func plantedFolder(t *testing.T) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	plant(t, root)
	require.NoError(t, os.Chmod(root+"/f", 0o644))
	return root
}

func changeLines(root string, verdict wire.Verdict) (lines []string) {
	for _, change := range verdict.Changes {
		line := strings.ReplaceAll(change.String(), root, "")
		if change.Action == event.Modify {
			line += ": " + change.Detail
		}
		lines = append(lines, line)
	}
	return lines
}

func TestOnlyNetChangesAreListedAndCarried(t *testing.T) {
	root := plantedFolder(t)
	work := func(fsys host.FS, _ host.Forecast) {
		require.NoError(t, fsys.WriteFile(root+"/temporary", []byte("secret"), 0o600))
		require.NoError(t, fsys.Remove(root+"/temporary"))
		require.NoError(t, fsys.Mkdir(root+"/staged", 0o755))
		require.NoError(t, fsys.WriteFile(root+"/staged/x", []byte("new"), 0o644))
		require.NoError(t, fsys.Rename(root+"/staged", root+"/app"))
		require.NoError(t, fsys.RemoveAll(root+"/d"))
		require.NoError(t, fsys.Chmod(root+"/f", 0o600))
	}
	verdict := newTestMachine().request(t, work)
	assert.Equal(t, []string{"add folder /app", "add file /app/x", "remove folder /d", "change file /f: mode 0644 -> 0600"}, changeLines(root, verdict))
	assert.NotContains(t, verdict.Looked, root+"/temporary")
	assert.NotContains(t, verdict.Wrote, root+"/temporary")
	assert.Subset(t, verdict.Wrote, []string{root + "/", root + "/app/x", root + "/d/f"})
	assert.False(t, slices.ContainsFunc(verdict.Entries, func(e wire.Entry) bool { return e.Content == "secret" }))

	assert.Equal(t, verdict.Changes, newTestMachine().request(t, work).Changes)
	require.NoError(t, os.WriteFile(root+"/d/e/drift", nil, 0o644))
	assert.NotEqual(t, verdict.Changes[2].Before, newTestMachine().request(t, work).Changes[2].Before)
}

func TestWorkThatIsUndoneLeavesNothing(t *testing.T) {
	root := plantedFolder(t)
	verdict := newTestMachine().request(t, func(fsys host.FS, _ host.Forecast) {
		require.NoError(t, fsys.WriteFile(root+"/x", nil, 0o600))
		require.NoError(t, fsys.Remove(root+"/x"))
		assert.Empty(t, fsys.Files.(*files).ChangedUnder(root))
	})
	assert.Empty(t, verdict.Entries)
	assert.Empty(t, verdict.Changes)
}

func TestChangesAreFoundThroughLinks(t *testing.T) {
	root := plantedFolder(t)
	newTestMachine().request(t, func(fsys host.FS, forecast host.Forecast) {
		require.NoError(t, fsys.WriteFile(root+"/d/e/new", nil, 0o600))
		assert.Equal(t, root+"/d/e/new", forecast.ChangedUnder(root+"/f", root+"/l"))
		assert.Empty(t, forecast.ChangedUnder(root+"/d/f", root+"/missing/x"))
		require.NoError(t, fsys.Chmod(root+"/f", 0o600))
		assert.Equal(t, root+"/d/h", forecast.ChangedUnder(root+"/d/h"))
	})
}

func TestContentGoesOnlyToThoseWhoCouldReadIt(t *testing.T) {
	root := plantedFolder(t)
	m := newTestMachine()
	readers := func(work func(host.FS) error) []string {
		verdict := m.request(t, func(fsys host.FS, _ host.Forecast) { require.NoError(t, work(fsys)) })
		at := slices.IndexFunc(verdict.Entries, func(e wire.Entry) bool { return e.Content == "secret" })
		require.GreaterOrEqual(t, at, 0)
		return verdict.Entries[at].Readers
	}
	assert.NotContains(t, readers(func(fsys host.FS) error {
		require.NoError(t, fsys.Chmod(root, 0o700))
		require.NoError(t, fsys.WriteFile(root+"/x", []byte("secret"), 0o644))
		return fsys.Chmod(root+"/x", 0o644)
	}), wire.Everyone)
	assert.Equal(t, []string{wire.Everyone}, readers(func(fsys host.FS) error {
		require.NoError(t, fsys.Chmod(filepath.Dir(root), 0o755))
		return fsys.Chmod(root, 0o755)
	}))
	assert.NotContains(t, readers(func(fsys host.FS) error { return fsys.Chmod(root+"/x", 0o600) }), wire.Everyone)
}

func TestContentThatAnAgentLacksIsUnknown(t *testing.T) {
	root := plantedFolder(t)
	m := newTestMachine()
	m.request(t, func(fsys host.FS, _ host.Forecast) {
		require.NoError(t, fsys.WriteFile(root+"/large", make([]byte, mostCarriedOfOne+1), 0o644))
		require.NoError(t, fsys.WriteFile(root+"/private", []byte("secret"), 0o600))
	})
	for i, entry := range m.entries {
		m.entries[i].Content, m.entries[i].Withheld = "", entry.Content != ""
	}
	m.newAgent()
	for name, reason := range map[string]string{"/large": "too large", "/private": "withholds"} {
		verdict := m.request(t, func(fsys host.FS, _ host.Forecast) {
			assert.True(t, fsys.Exists(root+name))
			_, _ = fsys.ReadFile(root + name)
		})
		assert.Equal(t, event.Unknown, verdict.Certainty)
		assert.Contains(t, verdict.Reason, reason)
	}
}

func TestPassingTheLimitMakesAllLaterResultsUnknown(t *testing.T) {
	root := plantedFolder(t)
	m := newTestMachine()
	m.preview.Memory = 1 << 20
	stream := bytes.NewReader(make([]byte, 8<<20))
	m.request(t, func(fsys host.FS, _ host.Forecast) {
		file, err := fsys.CreateTemp(root, "")
		require.NoError(t, err)
		_, err = io.Copy(file, struct{ io.Reader }{stream})
		require.Error(t, err)
	})
	assert.Greater(t, stream.Len(), 6<<20)
	m.newAgent()
	verdict := m.request(t, func(host.FS, host.Forecast) {})
	assert.Equal(t, event.Unknown, verdict.Certainty)
	assert.Equal(t, 1, verdict.Blamed)
	assert.Regexp(t, "1 MiB.*preview_memory", verdict.Reason)
}

func TestAnObscuredPathIsUnknownUntilItIsRemoved(t *testing.T) {
	root := plantedFolder(t)
	m := newTestMachine()
	m.request(t, func(_ host.FS, forecast host.Forecast) { forecast.Obscure(root + "/app/bin/tool") })
	m.newAgent()
	look := func(work func(host.FS)) wire.Verdict {
		return m.request(t, func(fsys host.FS, _ host.Forecast) { work(fsys) })
	}
	below := look(func(fsys host.FS) { fsys.Exists(root + "/app/bin/tool") })
	assert.Equal(t, event.Unknown, below.Certainty)
	assert.Equal(t, 1, below.Blamed)
	assert.Equal(t, event.Assumed, look(func(fsys host.FS) { _, _ = fsys.ReadDir(root) }).Certainty)
	look(func(fsys host.FS) { require.NoError(t, fsys.RemoveAll(root+"/app")) })
	assert.NotEqual(t, event.Unknown, look(func(fsys host.FS) { assert.False(t, fsys.Exists(root+"/app/bin")) }).Certainty)
}

func TestGuessedContentIsUnknownButItsFileIsNot(t *testing.T) {
	root := plantedFolder(t)
	m := newTestMachine()
	m.preview.Guessed = true
	m.request(t, func(fsys host.FS, _ host.Forecast) {
		require.NoError(t, fsys.WriteFile(root+"/x", []byte("12:00"), 0o644))
	})
	m.preview.Guessed = false
	assert.Equal(t, event.Certain, m.request(t, func(fsys host.FS, _ host.Forecast) { assert.True(t, fsys.Exists(root+"/x")) }).Certainty)
	verdict := m.request(t, func(fsys host.FS, _ host.Forecast) { _, _ = fsys.ReadFile(root + "/x") })
	assert.Equal(t, event.Unknown, verdict.Certainty)
	assert.Equal(t, 1, verdict.Blamed)
}

func TestAPipeIsNotOpened(t *testing.T) {
	root := plantedFolder(t)
	require.NoError(t, syscall.Mkfifo(root+"/pipe", 0o600))
	verdict := newTestMachine().request(t, func(fsys host.FS, _ host.Forecast) { _, _ = fsys.ReadFile(root + "/pipe") })
	assert.Equal(t, event.Unknown, verdict.Certainty)
}

func TestMountsRefuseAsTheKernelDoes(t *testing.T) {
	root := plantedFolder(t)
	newTestMachine().request(t, func(fsys host.FS, _ host.Forecast) {
		fsys.Files.(*files).mounts = []mount{
			{point: "/", kind: "ext4"}, {id: "1", point: root + "/d", kind: "ext4"}, {id: "2", point: root + "/f", kind: "ext4"},
			{id: "3", parent: "1", point: root + "/d/e", kind: "ext4", readOnly: true},
		}
		require.NoError(t, fsys.WriteFile(root+"/x", nil, 0o644))
		assert.ErrorIs(t, fsys.RenameOver(root+"/x", root+"/d/x"), syscall.EXDEV)
		assert.ErrorIs(t, fsys.RenameOver(root+"/x", root+"/f"), syscall.EBUSY)
		assert.ErrorIs(t, fsys.Rmdir(root+"/d/e"), syscall.EBUSY)
		assert.ErrorIs(t, fsys.Mkdir(root+"/l/x", 0o755), syscall.EROFS)
	})
}
