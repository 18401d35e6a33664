package fsutil

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/moduletest"
)

func TestResolveMode(t *testing.T) {
	for _, c := range []struct {
		mode          any
		current, want uint32
		isDir         bool
	}{
		{mode: "0640", want: 0o640}, {mode: "600", want: 0o600}, {mode: 644, want: 0o1204}, {mode: "0o755", want: 0o755},
		{mode: "u=rwx,g=rx,o=", current: 0o4666, want: 0o750}, {mode: "ug+x,o-r", current: 0o644, want: 0o750},
		{mode: "g=u", current: 0o750, want: 0o770}, {mode: "u+xs", current: 0o644, want: 0o4744},
		{mode: "a=rwx,o+t", want: 0o1777}, {mode: "a+X", current: 0o644, want: 0o644},
		{mode: "a+X", current: 0o644, isDir: true, want: 0o755}, {mode: "u=rw-x+X,g=r-x+X", current: 0o755, want: 0o755},
	} {
		got, err := ResolveMode(c.mode, c.current, c.isDir)
		require.NoError(t, err)
		assert.Equal(t, FormatMode(c.want), FormatMode(got), c.mode)
	}
	for _, mode := range []any{"u=rwq", "0999", "rw", "u", -1, true} {
		_, err := ResolveMode(mode, 0, false)
		assert.ErrorContains(t, err, "octal or symbolic", mode)
	}
}

func TestAnyModeGivesPermissionsOrAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mode := rapid.StringOf(rapid.RuneFrom([]rune("ugoa+-=rwxXst,078é"))).Draw(t, "mode")
		perm, _ := ResolveMode(mode, rapid.Uint32Max(permBits).Draw(t, "current"), false)
		assert.LessOrEqual(t, perm, uint32(permBits))
	})
}

func TestWriteKeepsTheOldFilesModeAndBacksItUp(t *testing.T) {
	root := moduletest.Tree(t, map[string]string{"f": "one"})
	require.NoError(t, os.Chmod(root+"/f", 0o640))
	c := host.NewCall(t.Context(), host.Real())
	want := map[string]string{"f": "640 three"}
	for _, step := range [][2]string{{"one", "two"}, {"two", "three"}} {
		backup, err := Write(c, root+"/f", strings.NewReader(step[1]), WriteOptions{Backup: true, Validate: "grep -q t %s"})
		require.NoError(t, err)
		want[strings.TrimPrefix(backup, root+"/")] = "640 " + step[0]
	}
	assert.Equal(t, want, moduletest.Snapshot(t, root))
}

func TestFailedWriteLeavesOnlyTheOldFile(t *testing.T) {
	root := moduletest.Tree(t, map[string]string{"f": "old"})
	c := host.NewCall(t.Context(), host.Real())
	_, err := Write(c, root+"/f", io.MultiReader(strings.NewReader("new"), iotest.ErrReader(errors.New("cut"))), WriteOptions{})
	require.ErrorContains(t, err, "cut")
	for text, options := range map[string]WriteOptions{
		"failed to validate":     {Validate: "false %s", Backup: true},
		"must contain %s":        {Validate: "true"},
		"failed to look up user": {Attrs: &Attrs{Owner: "no-such-user"}},
	} {
		_, err := Write(c, root+"/f", strings.NewReader("new"), options)
		require.ErrorContains(t, err, text)
	}
	assert.Equal(t, map[string]string{"f": "644 old"}, moduletest.Snapshot(t, root))
}

func TestUpdateWritesThroughALinkOnlyWhatDiffers(t *testing.T) {
	root := moduletest.Tree(t, map[string]string{"link": "-> f"})
	c := host.NewCall(t.Context(), host.Real())
	for _, step := range []struct {
		mode string
		want Updated
	}{{"u+x,go=", Updated{Changed: true}}, {"0700", Updated{}}, {"0600", Updated{Changed: true}}} {
		got, err := Update(c, root+"/link", []byte("x"), WriteOptions{Attrs: &Attrs{Mode: step.mode}})
		require.NoError(t, err)
		assert.Equal(t, step.want, got)
	}
	assert.Equal(t, map[string]string{"f": "600 x", "link": "-> f"}, moduletest.Snapshot(t, root))
}

func TestRealPath(t *testing.T) {
	root := moduletest.Tree(t, map[string]string{"a/b/": "", "l": "-> a/b", "gone": "-> l/../x", "loop": "-> loop"})
	assert.Equal(t, root+"/a/x", host.Real().FS.RealPath(root+"/gone"))
	assert.Equal(t, root+"/loop", host.Real().FS.RealPath(root+"/loop"))
}

func TestMergeContext(t *testing.T) {
	const current, policy = "unconfined_u:object_r:tmp_t:s0:c1", "system_u:object_r:etc_t:s0"
	assert.Equal(t, "system_u:object_r:bin_t:s0:c1", mergeContext(current, policy, []string{"_default", "", "bin_t", ""}))
	assert.Equal(t, current, mergeContext(current, "", []string{"_default", "", "", ""}))
}

func TestResolveFlags(t *testing.T) {
	for text, want := range map[string]string{"+i": "ide", "-d": "e", "A": "Ae", "=": "de"} {
		got, err := resolveFlags(text, flagOf('d')|flagOf('e'))
		require.NoError(t, err)
		assert.Equal(t, want, got.String())
	}
	_, err := resolveFlags("+q", 0)
	assert.Error(t, err)
}
