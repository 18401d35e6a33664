package conn

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn/sshtest"
	"hoist/runner/internal/protocol/wire"
)

// outdate changes the folder that the agent began in, as far as a session can tell.
func (r *rig) outdate() {
	info, err := os.Stat(r.Home)
	assert.NoError(r.t, err)
	assert.NoError(r.t, os.Chmod(r.Home, info.Mode()^0o010))
}

func TestAnOutdatedAgentFinishesItsTaskBesideTheNewOne(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	first := r.sh(nil, "echo $PPID")
	assert.Equal(t, first, r.sh(nil, "echo $PPID"))

	var slow sync.WaitGroup
	slow.Go(func() {
		stdout, err := r.try(nil, "touch started; until [ -e go ]; do sleep 0.01; done; echo $PPID")
		assert.NoError(t, err)
		assert.Equal(t, first, stdout)
	})
	r.awaitFile("started")
	r.outdate()
	assert.NotEqual(t, first, r.sh(nil, "touch go; echo $PPID"))
	slow.Wait()
	assert.EqualValues(t, 1, r.Logins.Load())
}

func (r *rig) run(v vars, request wire.Request) *value.Map {
	result, err := r.session(v).Run(r.t.Context(), request, wire.Peer{})
	require.NoError(r.t, err)
	return result.Data
}

var ping = wire.Request{Module: "ping", Args: value.NewMap()}

func TestALoginThatSSHWouldNotKeepIsRenewedOnlyAfterAChange(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	v := r.persisting("login", "no")
	folder := wire.Request{Module: "file", Args: value.NewMap("path", r.Home, "state", "directory")}
	foreseen := wire.Request{Module: "file", Args: value.NewMap("path", r.file("new"), "state", "directory"), Check: true}
	for _, request := range []wire.Request{ping, folder, foreseen, ping} {
		r.run(v, request)
	}
	assert.EqualValues(t, 1, r.Logins.Load())
	r.sh(vars{"connection": "local"}, "true")
	r.run(v, ping)
	r.run(v, ping)
	assert.EqualValues(t, 2, r.Logins.Load())
}

func TestABackgroundJobIsAChangeUntilItHasEnded(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	v := r.persisting("login", "no")
	v["async_dir"] = r.file("jobs")
	job := shellRequest("until [ -e " + r.file("go") + " ]; do sleep 0.01; done")
	job.Async = 600
	poll := wire.Request{Module: "async_status", Args: value.NewMap("jid", r.run(v, job).At("ansible_job_id"))}
	r.run(v, ping)
	r.run(v, ping)
	assert.EqualValues(t, 3, r.Logins.Load())

	require.NoError(t, os.WriteFile(r.file("go"), nil, 0o600))
	r.await(func() bool { return r.run(v, poll).At("finished") == true })
	assert.EqualValues(t, 3, r.Logins.Load())
	r.run(v, ping)
	r.run(v, ping)
	assert.EqualValues(t, 4, r.Logins.Load())
}

func (r *rig) agentOf(v vars) int {
	pid, err := strconv.Atoi(r.sh(v, "echo $PPID"))
	require.NoError(r.t, err)
	return pid
}

func isGone(pid int) bool { return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

func TestALapsedLoginCloses(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	v := r.persisting("login", "1")
	agent := r.agentOf(v)
	r.await(func() bool { return isGone(agent) })
	r.run(v, ping)
	assert.EqualValues(t, 2, r.Logins.Load())
}

func TestTheAgentOfAnotherLoginMakesWay(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	first := r.agentOf(vars{"user": "first"})
	alias, err := r.pool.Session("alias", Keywords{}, vars{"host": "127.0.0.1"}.lookup)
	require.NoError(t, err)
	_, err = alias.Run(t.Context(), ping, wire.Peer{})
	require.NoError(t, err)
	assert.False(t, isGone(first))
	_, err = alias.Run(t.Context(), shellRequest("true"), wire.Peer{})
	require.NoError(t, err)
	assert.True(t, isGone(first))
	r.agentOf(vars{"user": "first"})
	assert.EqualValues(t, 2, r.Logins.Load())
}

func TestEachTaskRunsOnceWhileAgentsKeepGoingOutOfDate(t *testing.T) {
	const workers, tasks = 4, 5
	r := newRig(t, sshtest.Options{})
	var all sync.WaitGroup
	for i := range workers {
		v := r.persisting([]string{"ann", "bob"}[i%2], []string{"yes", "no"}[i/2])
		all.Go(func() {
			for range tasks {
				r.outdate()
				_, err := r.try(v, "echo ran >>log")
				assert.NoError(t, err)
			}
		})
	}
	all.Wait()
	log, err := os.ReadFile(filepath.Join(r.Home, "log"))
	require.NoError(t, err)
	assert.Equal(t, workers*tasks, strings.Count(string(log), "ran"))
}

func TestEachTaskHasItsOwnSudoUnderATimeout(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	timed := vars{"become": true, "become_exe": script(t, sudoFlags+sudoRun), "become_flags": "-T60"}
	assert.NotEqual(t, r.sh(timed, "echo $PPID"), r.sh(timed, "echo $PPID"))
}
