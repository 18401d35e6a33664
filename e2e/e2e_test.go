//go:build linux

package e2e

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/e2e/fleet"
)

var (
	hoistFlag   = flag.String("hoist", "", "the `binary` to test; by default it is built, without embedded agents")
	ansibleFlag = flag.String("ansible", "", "test the real Ansible whose commands are in this `folder` instead")
	recordFlag  = flag.String("record", "", "with -ansible, rewrite the want of the cases that have this `source`")
)

// TestCases runs each file under testdata on a fleet of its own.
func TestCases(t *testing.T) {
	if testing.Short() {
		t.Skip("the end-to-end suite is not short")
	}
	if err := fleet.Available(); err != nil {
		t.Skip("skipping the end-to-end suite: ", err)
	}
	require.False(t, *recordFlag != "" && *ansibleFlag == "", "-record needs -ansible")
	r := newRig(t)
	require.NoError(t, fs.WalkDir(os.DirFS("testdata"), ".", func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(path, ".txtar"); ok {
			t.Run(name, func(t *testing.T) { r.check(t, filepath.Join("testdata", path)) })
		}
		return err
	}))
	if r.hoist != "" {
		r.addGeneratedPlays(t)
		r.addPlaysReadAhead(t)
	}
}

// rig holds the programs that all cases use.
type rig struct {
	project, tools string
	// hoist is "" when Ansible is under test.
	hoist, ansible string
}

func newRig(t *testing.T) *rig {
	r := &rig{project: absolute(t, ".."), tools: publicTempDir(t)}
	packages := []string{"hoist/e2e/cmd/fleet", "hoist/e2e/cmd/trace", "hoist/e2e/cmd/mockforge", "hoist/e2e/cmd/foresight"}
	switch {
	case *ansibleFlag != "":
		r.ansible = absolute(t, *ansibleFlag)
	case *hoistFlag != "":
		// The project may be where the cases' other users cannot reach.
		r.hoist = filepath.Join(r.tools, "hoist")
		binary, err := os.ReadFile(*hoistFlag)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(r.hoist, binary, 0o755))
	default:
		r.hoist, packages = filepath.Join(r.tools, "hoist"), append(packages, "hoist/cmd/hoist")
	}
	build := exec.Command("go", append([]string{"build", "-o", r.tools}, packages...)...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return r
}

func (r *rig) check(t *testing.T, path string) {
	t.Parallel()
	c := readCase(t, path)
	source := c.setting("source", "spec")
	if *recordFlag != "" && (source == "spec" || source != *recordFlag) {
		t.Skipf("its want comes from %s", source)
	}
	if strings.Contains(c.setting("needs", ""), "agents") && *hoistFlag == "" {
		t.Skip("it needs -hoist, with a binary from `make build`")
	}
	stdout, stderr := r.run(t, c)
	if *recordFlag != "" {
		c.save(t, stdout)
		t.Log(stderr)
		return
	}
	const shown = 4000
	assert.Equal(t, c.file("want", ""), stdout, "stderr ends with:\n%s", stderr[max(0, len(stderr)-shown):])
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	return path
}

// publicTempDir is t.TempDir for files that other users must be able to read.
func publicTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "hoist-e2e-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}
