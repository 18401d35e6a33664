package archives

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module"
	. "hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/module/treetest"
	"hoist/runner/internal/protocol/wire"
)

var seeds = flag.Uint64("seeds", 0, "how many trees each comparison with a real program gets")

// comparison unpacks the archive DIR/a twice: with the real program into DIR/real/dest, and with the module into DIR/ours/dest.
type comparison struct {
	dir   string
	isZip bool
	// prepare fills a dest.
	prepare func(dest string)
	options []string
	args    Args
	// realArgs stand for args on the real program's command line.
	realArgs []string
	// delegated leaves the module the host's programs. Otherwise it has none, and so must do the work itself.
	delegated bool
	zone      string
}

func sh(t *testing.T, folder, script string) {
	t.Helper()
	Program(t, folder, "sh", "-ec", script)
}

func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("this machine has no %s", program)
		}
	}
}

// compare holds the module to all that the program leaves. Where the program fails, the module must fail and change nothing.
func (tr comparison) compare(t *testing.T) (succeeded bool) {
	t.Helper()
	start := time.Now()
	for _, side := range []string{"/real/dest", "/ours/dest"} {
		require.NoError(t, os.MkdirAll(tr.dir+side, 0o755))
		if tr.prepare != nil {
			tr.prepare(tr.dir + side)
		}
	}
	ours := func() treetest.Tree { return treetest.Describe(t, tr.dir+"/ours") }
	before := ours()
	said, realErr := tr.runProgram(t)
	if tr.isZip {
		preview := tr.runModule(t, true)
		require.Equal(t, before, ours(), "check mode changed something")
		require.True(t, realErr != nil || preview.At("changed") == true, value.Repr(preview))
	}
	result := tr.runModule(t, false)
	if realErr != nil {
		require.Equal(t, true, result.At("failed"), "the program said: %s", said)
		require.Equal(t, before, ours(), result.At("msg"))
		return false
	}
	require.Nil(t, result.At("failed"), result.At("msg"))
	require.Equal(t, !reflect.DeepEqual(before, ours()), result.At("changed"))
	require.Equal(t, tr.comparable(t, "/real", start), tr.comparable(t, "/ours", start))

	after := ours()
	again := tr.runModule(t, false)
	require.Equal(t, false, again.At("changed"), value.Repr(again))
	require.Nil(t, again.At("failed"), again.At("msg"))
	require.Equal(t, after, ours(), "the second run changed something")
	return true
}

// comparable returns a side's tree as lines.
func (tr comparison) comparable(t *testing.T, side string, start time.Time) string {
	tree := treetest.Describe(t, tr.dir+side).WithoutTimesSince(start)
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		entry := tree[name]
		if tr.isZip && entry.Mode[0] == 'L' {
			entry.Modified = time.Time{} // unzip gives a link none
		}
		fmt.Fprintf(&lines, "%q %v\n", name, entry)
	}
	return lines.String()
}

func (tr comparison) runProgram(t *testing.T) (string, error) {
	argv := slices.Concat([]string{"tar", "-x"}, tr.options, []string{"-f", tr.dir + "/a"}, tr.realArgs)
	if tr.isZip {
		argv = slices.Concat([]string{"unzip", "-o"}, tr.options, []string{tr.dir + "/a"}, tr.realArgs)
	}
	need(t, argv[0])
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = tr.dir + "/real/dest"
	command.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "TZ="+cmp.Or(tr.zone, "UTC"))
	said, err := command.CombinedOutput()
	if tr.isZip && command.ProcessState.ExitCode() == unzipWarned {
		err = nil
	}
	return string(said), err
}

func (tr comparison) runModule(t *testing.T, check bool) *value.Map {
	args := Args{"src": tr.dir + "/a", "dest": tr.dir + "/ours/dest", "remote_src": true, "extra_opts": append([]string{}, tr.options...)}
	maps.Copy(args, tr.args)
	request := Request("unarchive", args)
	temp := t.TempDir()
	request.Check, request.Diff, request.Env = check, true, []string{"TZ=" + cmp.Or(tr.zone, "UTC"), "TMPDIR=" + temp}
	if !tr.delegated {
		request.Env = append(request.Env, "PATH="+temp)
	}
	result := module.Run(t.Context(), request, wire.Peer{})
	require.Empty(t, Snapshot(t, temp), "temporary files are left")
	return result
}

// seeded makes the tree DIR/src, and runs a script in DIR that packs it as DIR/a.
func seeded(t *testing.T, seed uint64, script string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	treetest.Generate(t, dir+"/src", seed)
	sh(t, dir, "export LC_ALL=C.UTF-8; "+script)
	return dir
}

// eachSeed runs a test for a few seeds, or for as many as -seeds says.
func eachSeed(t *testing.T, name string, count uint64, test func(t *testing.T, seed uint64)) {
	for seed := range max(count, *seeds) {
		t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) { test(t, seed) })
	}
}
