package fsutil

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/moduletest"
)

func newCall(t *testing.T) *host.Call { return host.NewCall(t.Context(), host.Real()) }

func addLine(c *host.Call, path, line string, options WriteOptions) error {
	return Edit(c, path, func(f *File) error {
		_, err := f.Write(f.Text+line+"\n", options)
		return err
	})
}

func flock(t *testing.T, path string) lock.Flock {
	file, err := os.Open(path)
	require.NoError(t, err)
	held := lock.Flock{File: file}
	t.Cleanup(held.Close)
	taken, err := held.Try()
	require.NoError(t, err)
	require.True(t, taken)
	return held
}

func TestEditsByEveryNameOfAMissingFileLoseNoLineAndNoBackup(t *testing.T) {
	const count = 40
	root := moduletest.Tree(t, map[string]string{"d/": "", "link": "-> d/f", "folder": "-> d"})
	names := []string{"/d/f", "/link", "/folder/f", "/d/../d/f"}
	var all sync.WaitGroup
	for i := range count {
		all.Go(func() {
			assert.NoError(t, addLine(newCall(t), root+names[i%len(names)], fmt.Sprint(i), WriteOptions{Backup: true}))
		})
	}
	all.Wait()
	lengths := map[int]bool{}
	for _, content := range moduletest.Snapshot(t, root+"/d") {
		lengths[strings.Count(content, "\n")] = true
	}
	assert.Len(t, lengths, count, "each state of the file is kept")
	assert.Len(t, moduletest.Snapshot(t, root+"/d"), count)
	assert.Len(t, strings.Fields(moduletest.Read(t, root+"/d/f")), count)
	assert.Empty(t, queues.byName)
}

func TestEditStartsAgainAfterAWriterThatTakesNoLock(t *testing.T) {
	for name, c := range map[string]struct {
		files     map[string]string
		interfere func(root string) error
		want      map[string]string
	}{
		"rewritten with its size and time": {
			map[string]string{"f": "a\n"},
			func(root string) error {
				info, _ := os.Stat(root + "/f")
				_ = os.WriteFile(root+"/f", []byte("b\n"), 0o644)
				return os.Chtimes(root+"/f", info.ModTime(), info.ModTime())
			},
			map[string]string{"f": "644 b\nnew\n"},
		},
		"created": {nil, func(root string) error { return os.WriteFile(root+"/f", []byte("b\n"), 0o600) }, map[string]string{"f": "600 b\nnew\n"}},
		"deleted": {map[string]string{"f": "a\n"}, func(root string) error { return os.Remove(root + "/f") }, map[string]string{"f": "644 new\n"}},
		"chmod":   {map[string]string{"f": "a\n"}, func(root string) error { return os.Chmod(root+"/f", 0o600) }, map[string]string{"f": "600 a\nnew\n"}},
		"link turned": {
			map[string]string{"f": "-> a", "a": "a\n", "b": "b\n"},
			func(root string) error { return Symlink(host.Real().FS, "b", root+"/f") },
			map[string]string{"f": "-> b", "a": "644 a\n", "b": "644 b\nnew\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := moduletest.Tree(t, c.files)
			interfere := sync.OnceValue(func() error { return c.interfere(root) })
			require.NoError(t, Edit(newCall(t), root+"/f", func(f *File) error {
				require.NoError(t, interfere())
				_, err := f.Write(f.Text+"new\n", WriteOptions{})
				return err
			}))
			assert.Equal(t, c.want, moduletest.Snapshot(t, root))
		})
	}
}

func TestAFileThatKeepsChangingFailsAndKeepsWhatTheOtherWrote(t *testing.T) {
	for name, write := range map[string]func(*host.Call, string, WriteOptions) error{
		"edit": func(c *host.Call, path string, options WriteOptions) error { return addLine(c, path, "new", options) },
		"write": func(c *host.Call, path string, options WriteOptions) error {
			_, err := Write(c, path, strings.NewReader("new"), options)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := moduletest.Tree(t, map[string]string{"f": "old\n"})
			options := WriteOptions{Backup: true, Validate: "sh -c 'echo x >>" + root + "/f' %s"}
			require.ErrorContains(t, write(newCall(t), root+"/f", options), root+"/f keeps changing")
			assert.Equal(t, map[string]string{"f": "644 old\n" + strings.Repeat("x\n", maxAttempts)}, moduletest.Snapshot(t, root))
		})
	}
}

func TestWriteTakesTheAttributesOfWhatItFinallyReplaces(t *testing.T) {
	root := moduletest.Tree(t, nil)
	options := WriteOptions{Validate: fmt.Sprintf("sh -c 'test -e %[1]s || (umask 077; : >%[1]s)' %%s", root+"/f")}
	_, err := Write(newCall(t), root+"/f", strings.NewReader("new"), options)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"f": "600 new"}, moduletest.Snapshot(t, root))
}

func TestCreatingReplacesNothing(t *testing.T) {
	for _, place := range []func(fsys host.FS, temp, path string) error{create, createByLink} {
		root := moduletest.Tree(t, map[string]string{"temp": "new", "taken": "old"})
		require.Error(t, place(host.Real().FS, root+"/temp", root+"/taken"))
		require.NoError(t, place(host.Real().FS, root+"/temp", root+"/free"))
		assert.Equal(t, map[string]string{"taken": "644 old", "free": "644 new"}, moduletest.Snapshot(t, root))
	}
}

func TestOnlyAChangeWaitsForTheTurnAndCanBeCancelled(t *testing.T) {
	root := moduletest.Tree(t, map[string]string{"f": "old"})
	path := root + "/f"
	ownTask := func() func() {
		release, err := TakeTurn(newCall(t), path)
		require.NoError(t, err)
		return release
	}
	otherProcess := func() func() {
		claim, err := lock.NewClaim(turnName(host.Real().FS, path))
		require.NoError(t, err)
		taken, _ := claim.Try()
		require.True(t, taken)
		return claim.Close
	}
	for _, hold := range []func() func(){ownTask, otherProcess} {
		release := hold()
		_, err := Update(newCall(t), path, []byte("old"), WriteOptions{Attrs: &Attrs{Mode: "0644"}})
		require.NoError(t, err)
		check := newCall(t)
		check.Check = true
		require.NoError(t, addLine(check, path, "new", WriteOptions{}))

		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		require.ErrorContains(t, addLine(host.NewCall(ctx, host.Real()), path, "new", WriteOptions{}), "stopped waiting for the lock on "+path)
		_, err = (&Attrs{Mode: "0600"}).Apply(host.NewCall(ctx, host.Real()), path)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		cancel()
		release()
	}
	assert.Equal(t, map[string]string{"f": "644 old"}, moduletest.Snapshot(t, root))
	assert.Empty(t, queues.byName)
}

func TestAProjectsLockOnTheFileIsNotWaitedFor(t *testing.T) {
	root := moduletest.Tree(t, map[string]string{"f": "old\n"})
	for _, path := range []string{root, root + "/f"} {
		held, err := lock.Acquire(t.Context(), path, lock.Options{})
		require.NoError(t, err)
		defer held.Release()
	}
	require.NoError(t, addLine(newCall(t), root+"/f", "new", WriteOptions{}))
	assert.Equal(t, map[string]string{"f": "644 old\nnew\n"}, moduletest.Snapshot(t, root))
}

func TestTheLockFollowsTheFileThatIsRenamedIntoPlace(t *testing.T) {
	root := moduletest.Tree(t, map[string]string{"f": "old", "next": "new"})
	g := &guard{call: newCall(t), path: root + "/f"}
	defer g.release()
	require.NoError(t, g.lock(g.path))
	require.NoError(t, os.Rename(root+"/next", g.path))
	require.NoError(t, g.lock(g.path))
	file, err := os.Open(g.path)
	require.NoError(t, err)
	rival := lock.Flock{File: file}
	defer rival.Close()
	taken, err := rival.Try()
	require.NoError(t, err)
	assert.False(t, taken)
}

// stuck is a lock that is never freed.
type stuck struct {
	holders []lock.Holder
	err     error
}

func (s stuck) Try() (bool, error)     { return false, s.err }
func (s stuck) Holders() []lock.Holder { return s.holders }
func (stuck) Close()                   {}

func TestOnlyAWritersLockFailsAnEdit(t *testing.T) {
	const never = time.Hour
	path := moduletest.Tree(t, map[string]string{"f": ""}) + "/f"
	root, stranger := lock.Holder{PID: 7, Command: "vi"}, lock.Holder{PID: 8, UID: 54321}
	for name, c := range map[string]struct {
		lock       stuck
		waitLimits waitLimits
		overrules  bool
		want       string
	}{
		"reader":               {lock: stuck{holders: []lock.Holder{stranger}}, waitLimits: waitLimits{0, never, never}},
		"unseen":               {waitLimits: waitLimits{never, 0, never}},
		"no locks":             {lock: stuck{err: fs.ErrInvalid}, waitLimits: waitLimits{never, never, never}},
		"writer":               {lock: stuck{holders: []lock.Holder{stranger, root}}, waitLimits: waitLimits{never, never, 0}, want: "pid 7 (user root, command vi)"},
		"writer, under a copy": {lock: stuck{holders: []lock.Holder{root}}, waitLimits: waitLimits{never, never, 0}, overrules: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := waiter{call: newCall(t), subject: path, waitLimits: c.waitLimits, overrules: c.overrules, rank: func(h lock.Holder) rank { return rankAt(newCall(t), path, h) }}
			if _, err := w.wait(c.lock); c.want == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.want)
			}
		})
	}
}

func TestRankOfAHolder(t *testing.T) {
	path := moduletest.Tree(t, map[string]string{"d/f": ""}) + "/d/f"
	info, err := os.Stat(path)
	require.NoError(t, err)
	_, gid := Owner(info)
	stranger, member := lock.Holder{UID: 54321}, lock.Holder{UID: 54321, Groups: []int{gid}}
	for _, c := range []struct {
		holder       lock.Holder
		file, folder uint32
		want         rank
	}{
		{stranger, 0o664, 0o775, reader}, {member, 0o664, 0o755, writer}, {member, 0o644, 0o775, writer},
		{stranger, 0o644, 0o1777, reader}, {stranger, 0o666, 0o755, writer}, {lock.Holder{Shared: true}, 0o644, 0o755, reader},
	} {
		require.NoError(t, host.Real().FS.Chmod(path, c.file))
		require.NoError(t, host.Real().FS.Chmod(filepath.Dir(path), c.folder))
		assert.Equal(t, c.want, rankAt(newCall(t), path, c.holder), "%+v", c)
	}
}

func TestHoldersAreFound(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells who holds a lock")
	}
	path := moduletest.Tree(t, map[string]string{"f": ""}) + "/f"
	claim, err := lock.NewClaim(path)
	require.NoError(t, err)
	defer claim.Close()
	_, _ = claim.Try()
	for _, holders := range [][]lock.Holder{flock(t, path).Holders(), claim.Holders()} {
		assert.True(t, slices.ContainsFunc(holders, func(h lock.Holder) bool { return h.PID == os.Getpid() && h.UID == os.Geteuid() }), holders)
	}
}
