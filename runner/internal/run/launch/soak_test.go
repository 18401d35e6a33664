package launch

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/agent"
	"hoist/runner/internal/conn/sshtest"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/run/engine"
	"hoist/runner/internal/run/python"
)

// TestMain makes the test binary the agent.
func TestMain(m *testing.M) {
	agent.Main()
	os.Exit(m.Run())
}

const soakPlay = `
- hosts: all
  gather_facts: false
  tasks:
    - shell: echo $PPID >>pids; echo {{ run }} >>ledger
    - copy: {src: "blob{{ run | int % 2 }}", dest: ~/work/blob}
    - fetch: {src: ~/work/blob, dest: back/blob, flat: true}
    - script: note.sh
`

// soak is a project, and a server for its one host.
type soak struct {
	*sshtest.Server
	t        *testing.T
	dir      string
	settings *config.Config
}

func (s *soak) run(number int) int {
	p, err := project.Open(s.t.Context(), project.Options{
		Config: s.settings, Inventory: []string{"127.0.0.1,"}, ExtraVars: []string{fmt.Sprint("run=", number)},
	})
	require.NoError(s.t, err)
	plugins := python.New(s.settings)
	defer plugins.Close()
	l := New(Request{Project: p, Python: plugins, Playbooks: []string{filepath.Join(s.dir, "play.yml")}})
	defer l.Close()
	code, err := l.run(s.t.Context())
	require.NoError(s.t, err)
	return code
}

func (s *soak) lines(name string) []string {
	text, err := os.ReadFile(filepath.Join(s.Home, name))
	require.NoError(s.t, err)
	return strings.Fields(string(text))
}

// await waits for a condition. The limit is only so that a fault ends the test.
func (s *soak) await(condition func() bool, failure string) {
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), failure)
	}
}

func filesUnder(t *testing.T, folders ...string) (paths []string) {
	for _, folder := range folders {
		require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			paths = append(paths, path)
			return err
		}))
	}
	return paths
}

// TestSoak cuts connections at random moments: while logging in, starting the agent, running a command and moving files.
func TestSoak(t *testing.T) {
	runs, scratch := 200, t.TempDir()
	if testing.Short() {
		runs = 30
	}
	s := &soak{t: t, dir: t.TempDir(), settings: config.Default()}
	s.Server = sshtest.Start(t, sshtest.Options{Login: "echo $$ >>pids; export TMPDIR=" + scratch})
	t.Setenv("TMPDIR", scratch)
	s.settings.SSHArgs, s.settings.RemotePort, s.settings.PrivateKeyFile = s.Args(), s.Port, s.KeyFile
	s.settings.SystemTmpdirs = []string{scratch}
	blobs := [][]byte{bytes.Repeat([]byte("0"), 1<<20), bytes.Repeat([]byte("1"), 1<<20)}
	for name, content := range map[string][]byte{"play.yml": []byte(soakPlay), "note.sh": []byte("#!/bin/sh\n"), "blob0": blobs[0], "blob1": blobs[1]} {
		require.NoError(t, os.WriteFile(filepath.Join(s.dir, name), content, 0o700))
	}
	require.NoError(t, os.Mkdir(filepath.Join(s.Home, "work"), 0o700))

	goroutines := runtime.NumGoroutine()
	require.Zero(t, s.run(-2))
	began := time.Now()
	require.Zero(t, s.run(-1))
	length, files, random := time.Since(began), filesUnder(t, s.Home, s.dir, scratch), rand.New(rand.NewPCG(1, 2))

	var succeeded []string
	for number := range runs {
		cut := time.AfterFunc(time.Duration(random.Float64()*float64(length)), s.Cut)
		code := s.run(number)
		cut.Stop()
		require.Contains(t, []int{0, engine.ExitUnreachable}, code)
		if code == 0 {
			succeeded = append(succeeded, strconv.Itoa(number))
		}
		for _, path := range []string{filepath.Join(s.Home, "work/blob"), filepath.Join(s.dir, "back/blob")} {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			require.True(t, bytes.Equal(content, blobs[0]) || bytes.Equal(content, blobs[1]), "%s is half written", path)
		}
	}
	t.Logf("%d of %d runs lost their host", runs-len(succeeded), runs)

	for _, line := range s.lines("pids") {
		pid, _ := strconv.Atoi(line)
		require.Positive(t, pid)
		s.await(func() bool { return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }, "process "+line+" lives on")
	}
	s.await(func() bool { return runtime.NumGoroutine() <= goroutines }, "goroutines live on")
	assert.Equal(t, files, filesUnder(t, s.Home, s.dir, scratch))

	ran := map[string]bool{}
	for _, number := range s.lines("ledger") {
		require.False(t, ran[number], "the command of run %s was replayed", number)
		ran[number] = true
	}
	for _, number := range succeeded {
		assert.Contains(t, ran, number)
	}
}
