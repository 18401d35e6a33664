package keptfile

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/filestamp"
)

// setUp returns a keeper, and the machine's `file` with a home of its own.
func setUp(t *testing.T) (k *Keeper, program Program, home string) {
	t.Helper()
	path, err := exec.LookPath("file")
	if err != nil {
		t.Skip("there is no file program")
	}
	home = t.TempDir()
	program = Program{Path: path, Argv: []string{"file", "--brief", "--mime-type", "--mime-encoding"}, Environ: []string{"LC_ALL=C", "HOME=" + home}}
	if !examine(t.Context(), program).keepable {
		t.Skip("this file program is not kept")
	}
	k = New()
	t.Cleanup(k.EndIfIdle)
	return k, program, home
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(content), 0o755))
	return path
}

func askNew(t *testing.T, program Program, path string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program.Path, slices.Concat(program.Argv[1:], []string{"--", path})...)
	cmd.Env = program.Environ
	printed, err := cmd.Output()
	require.NoError(t, err)
	return string(printed)
}

func samples(t *testing.T, folder string) (paths []string) {
	t.Helper()
	contents := []string{
		"", "x", "ready\n", "é\n", "\xe9t\xe9\n", "\xff\xfea\x00b\x00", "\x00\x01\x02", `{"a": [1]}`, "a,b\n1,2\n3,4\n", "#!/bin/sh\necho\n",
		"<?xml version=\"1.0\"?>\n<a/>", "<html><body></body></html>", "%PDF-1.4\n", "\x1f\x8b\x08\x00\x00\x00\x00\x00", "PK\x03\x04",
		"#include <a.h>\nint main() {}\n", "import os\ndef f():\n    pass\n", "--- a\n+++ b\n@@ -1 +1 @@\n", "\x7fELF\x02\x01\x01",
	}
	for i, content := range contents {
		paths = append(paths, write(t, fmt.Sprintf("%s/%d -\t\\é\xff ", folder, i), content))
	}
	require.NoError(t, os.Symlink(paths[2], folder+"/link"))
	paths = append(paths, folder+"/link")
	random := rand.New(rand.NewPCG(1, 2))
	for _, pattern := range []string{"/usr/bin/*", "/usr/lib/*/*.so.*", "/etc/*.conf", "/usr/share/*/*/*.*"} {
		found, _ := filepath.Glob(pattern)
		found = slices.DeleteFunc(found, func(path string) bool { return !filestamp.Of(path).IsRegular() })
		random.Shuffle(len(found), func(a, b int) { found[a], found[b] = found[b], found[a] })
		paths = append(paths, found[:min(len(found), 25)]...)
	}
	random.Shuffle(len(paths), func(a, b int) { paths[a], paths[b] = paths[b], paths[a] })
	return paths
}

func TestOneProcessSaysWhatNewOnesSay(t *testing.T) {
	k, program, home := setUp(t)
	processes := map[*process]bool{}
	for _, path := range samples(t, home) {
		line, answered := k.Describe(t.Context(), program, path)
		require.True(t, answered, path)
		assert.Equal(t, askNew(t, program, path), line, path)
		processes[k.running] = true
	}
	assert.Len(t, processes, 1)
	assert.NotContains(t, processes, (*process)(nil))
}

func TestQuestionsAtOnceGetTheirOwnAnswers(t *testing.T) {
	k, program, home := setUp(t)
	var asking sync.WaitGroup
	for i := range 20 {
		path := write(t, fmt.Sprint(home, "/", i), []string{"text\n", "\x00\x01\x02"}[i%2])
		want := askNew(t, program, path)
		asking.Go(func() {
			if line, answered := k.Describe(t.Context(), program, path); answered {
				assert.Equal(t, want, line)
			}
		})
	}
	asking.Wait()
	assert.NotNil(t, k.running)
}

func TestAChangedFileOrDatabaseCounts(t *testing.T) {
	k, program, home := setUp(t)
	path := write(t, home+"/sample", "\x00\x01\x02")
	line, _ := k.Describe(t.Context(), program, path)
	assert.Equal(t, "application/octet-stream; charset=binary\n", line)
	write(t, path, "HOISTED text\n")
	line, _ = k.Describe(t.Context(), program, path)
	assert.Equal(t, "text/plain; charset=us-ascii\n", line)

	magic := write(t, home+"/.magic", "0 string HOISTED hoisted\n!:mime application/x-hoisted\n")
	line, _ = k.Describe(t.Context(), program, path)
	assert.NotContains(t, line, "text/plain")
	for !filestamp.Of(magic).Settled() {
		time.Sleep(100 * time.Millisecond)
	}
	line, _ = k.Describe(t.Context(), program, path)
	assert.Equal(t, "application/x-hoisted; charset=us-ascii\n", line)

	program.Environ = []string{"LC_ALL=C"}
	line, _ = k.Describe(t.Context(), program, path)
	assert.Equal(t, "text/plain; charset=us-ascii\n", line)
}

func TestTheProgramsLibrariesAreWatched(t *testing.T) {
	k, program, home := setUp(t)
	k.Describe(t.Context(), program, write(t, home+"/sample", "text\n"))
	first := k.running
	var library string
	for path := range k.known.stamps {
		if matches, _ := filepath.Match("libmagic.so*", filepath.Base(path)); matches {
			library = path
		}
	}
	require.NotEmpty(t, library)
	k.known.stamps[library] = filestamp.Stamp{}
	k.Describe(t.Context(), program, home+"/sample")
	assert.NotSame(t, first, k.running)
	assert.NotNil(t, first.cmd.ProcessState)
}

func TestWhatIsNotSureIsLeftToTheCaller(t *testing.T) {
	k, program, home := setUp(t)
	plain := write(t, home+"/plain", "text\n")
	for _, path := range []string{"relative", write(t, home+"/plain\nplain", "text\n"), home + "/missing; charset=x"} {
		_, answered := k.Describe(t.Context(), program, path)
		assert.False(t, answered, path)
	}
	script, withMagic := program, program
	script.Path = write(t, home+"/file", "#!/bin/sh\nexec "+program.Path+" \"$@\"\n")
	withMagic.Environ = []string{"MAGIC=/usr/share/misc/magic"}
	for _, other := range []Program{script, withMagic} {
		_, answered := k.Describe(t.Context(), other, plain)
		assert.False(t, answered, other)
	}
}

func TestAProcessThatHasGoneIsReplaced(t *testing.T) {
	k, program, home := setUp(t)
	path := write(t, home+"/plain", "text\n")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	k.Describe(cancelled, program, path)
	_, answered := k.Describe(t.Context(), program, path)
	require.True(t, answered)

	k.running.end()
	_, answered = k.Describe(t.Context(), program, path)
	assert.False(t, answered)
	_, answered = k.Describe(t.Context(), program, path)
	assert.True(t, answered)

	last := k.running
	k.EndIfIdle()
	assert.NotNil(t, last.cmd.ProcessState)
}

func TestOnlyAKnownProgramNamesItsDatabases(t *testing.T) {
	assert.Equal(t, []string{"/a", "/b c"}, parseVersion("file-5.46\nmagic file from /a:/b c\nseccomp support included\n"))
	for _, printed := range []string{"file-5.42\nmagic file from /a\n", "toybox 0.8.9\n", "file-5.44\n", ""} {
		assert.Nil(t, parseVersion(printed), printed)
	}
}
