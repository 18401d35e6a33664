package conn

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/conn/sshtest"
	"hoist/runner/internal/protocol/wire"
)

func TestAgentIsDeliveredOnce(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	agent := r.sh(nil, "echo $PPID")
	assert.Equal(t, agent+" "+r.Home, r.sh(nil, "echo $PPID $PWD"))
	assert.EqualValues(t, 1, r.Logins.Load())

	require.Len(t, r.cached(), 1)
	delivered, err := os.Stat(r.cached()[0])
	require.NoError(t, err)

	r.session(nil).Reset()
	assert.NotEqual(t, agent, r.sh(nil, "echo $PPID"))
	assert.EqualValues(t, 2, r.Logins.Load())
	kept, err := os.Stat(r.cached()[0])
	require.NoError(t, err)
	assert.True(t, os.SameFile(delivered, kept))

	r.session(nil).Reset()
	damaged := r.cached()[0]
	require.NoError(t, os.Remove(damaged))
	require.NoError(t, os.WriteFile(damaged, []byte("\x7fELF\x00"), 0o700))
	assert.Equal(t, "mended", r.sh(nil, "echo mended"))
}

func TestRawNeedsNoAgent(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	_, err := r.session(nil).Raw(t.Context(), "true", nil)
	require.NoError(t, err)
	assert.Empty(t, r.cached())
}

func TestNoisyLogin(t *testing.T) {
	r := newRig(t, sshtest.Options{Login: "echo Welcome; printf 'Password:' >&2; printf unfinished"})
	assert.Equal(t, "clean", r.sh(nil, "echo clean"))
}

func TestCacheIsNotFollowedThroughALink(t *testing.T) {
	r, elsewhere := newRig(t, sshtest.Options{}), t.TempDir()
	require.NoError(t, os.Symlink(elsewhere, r.file(".hoist-login")))
	assert.Equal(t, "ok", r.sh(nil, "echo ok"))
	assert.Empty(t, r.cached())
	assert.DirExists(t, filepath.Join(r.pool.config.SystemTmpdirs[0], ".hoist-login"))
}

func TestLostTaskFinishesAndIsNotReplayed(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	lost := make(chan error)
	go func() {
		_, err := r.try(nil, "echo once >>ledger; until [ -e go ]; do sleep 0.01; done; touch done")
		lost <- err
	}()
	r.awaitFile("ledger")
	r.Cut()
	require.ErrorAs(t, <-lost, new(*UnreachableError))
	assert.Equal(t, "once", r.sh(nil, "touch go; cat ledger"))
	r.awaitFile("done")
}

func TestIdleAgentMakesRoomForASession(t *testing.T) {
	r := newRig(t, sshtest.Options{MaxSessions: 1})
	assert.Equal(t, "one", r.sh(nil, "echo one"))
	out, err := r.session(nil).Raw(t.Context(), "echo two", nil)
	require.NoError(t, err)
	assert.Equal(t, "two\n", out.Stdout)
}

func TestIdleConnectionMakesRoomForAHost(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	r.pool.limit.kept = 1
	for _, user := range []string{"a", "b", "a"} {
		_, err := r.session(vars{"user": user}).Raw(t.Context(), "true", nil)
		require.NoError(t, err)
	}
	assert.EqualValues(t, 3, r.Logins.Load())
}

func TestHostsBeyondTheLimitOnFilesWait(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	r.pool.limit.files = filesOfRun + 2*filesOfSocket
	var hosts sync.WaitGroup
	for user := range 8 {
		s := r.session(vars{"user": "u" + strconv.Itoa(user)})
		hosts.Go(func() {
			out, err := s.Raw(t.Context(), "touch at.$$; ls at.* 2>&- | wc -l; rm at.$$", nil)
			assert.NoError(t, err)
			assert.Contains(t, []string{"1", "2"}, strings.TrimSpace(out.Stdout))
		})
	}
	hosts.Wait()
}

func TestHostsThatShareAHomeAreSentOneAgent(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	r.pool.uploads = link.NewTurns(1, time.Hour)
	var hosts sync.WaitGroup
	var executables [4]string
	for i := range executables {
		hosts.Go(func() { executables[i], _ = r.try(vars{"timeout": 100 + i}, "ls -iL /proc/$PPID/exe | cut -d/ -f1") })
	}
	hosts.Wait()
	assert.Len(t, slices.Compact(executables[:]), 1)
	assert.Len(t, r.cached(), 1)
}

func TestLocalModulesRunInThisProcess(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	assert.Equal(t, strconv.Itoa(os.Getpid()), r.sh(vars{"connection": "local"}, "echo $PPID"))
}

func TestJobs(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	s := r.session(vars{"connection": "local", "async_dir": t.TempDir()})
	send := func(request wire.Request) *value.Map {
		result, err := s.Run(t.Context(), request, wire.Peer{})
		require.NoError(t, err)
		return result.Data
	}
	start := func(seconds int, line string) any {
		request := shellRequest("cd " + r.Home + "; " + line)
		request.Async = seconds
		return send(request).At("ansible_job_id")
	}
	status := func(id any, mode string) *value.Map {
		return send(wire.Request{Module: "async_status", Args: value.NewMap("jid", id, "mode", mode)})
	}
	finish := func(id any) *value.Map {
		r.await(func() bool { return status(id, "status").At("finished") == true })
		return status(id, "status")
	}
	waiting, overrunning, killed := start(600, "until [ -e go ]; do sleep 0.01; done; echo late"), start(1, "sleep 600"), start(600, "kill -9 $PPID")
	s.Reset()
	assert.Equal(t, false, status(waiting, "status").At("finished"))
	require.NoError(t, os.WriteFile(r.file("go"), nil, 0o600))
	assert.Equal(t, "late", finish(waiting).At("stdout"))
	assert.Equal(t, "Timeout exceeded", finish(overrunning).At("msg"))
	assert.Contains(t, finish(killed).At("msg"), "without a result")

	assert.False(t, status(waiting, "cleanup").Has("failed"))
	assert.Equal(t, "could not find job", status(waiting, "status").At("msg"))
	assert.Equal(t, "could not find job", status("../..", "cleanup").At("msg"))
}
