package transport

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/transport/sshtest"
)

// outdate changes the folder that the agent began in, as far as a session can tell.
func (r *rig) outdate() {
	info, err := os.Stat(r.Home)
	assert.NoError(r.t, err)
	assert.NoError(r.t, os.Chmod(r.Home, info.Mode()^0o010))
}

func TestAnOutdatedAgentFinishesItsTaskBesideTheNewOne(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	kept := vars{"ssh_common_args": "-o ControlMaster=auto -o ControlPersist=yes"}
	first := r.sh(kept, "echo $PPID")
	assert.Equal(t, first, r.sh(kept, "echo $PPID"))

	var slow sync.WaitGroup
	slow.Go(func() {
		stdout, err := r.try(kept, "touch started; until [ -e go ]; do sleep 0.01; done; echo $PPID")
		assert.NoError(t, err)
		assert.Equal(t, first, stdout)
	})
	r.awaitFile("started")
	r.outdate()
	assert.NotEqual(t, first, r.sh(kept, "touch go; echo $PPID"))
	slow.Wait()
	assert.EqualValues(t, 1, r.Logins.Load())
}

func TestALoginThatSSHWouldNotKeepIsRenewedOnlyAfterAChange(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	r.sh(nil, "true")
	r.sh(nil, "true")
	assert.EqualValues(t, 1, r.Logins.Load())
	r.outdate()
	r.sh(nil, "true")
	assert.EqualValues(t, 2, r.Logins.Load())
}

func TestEachTaskRunsOnceWhileAgentsKeepGoingOutOfDate(t *testing.T) {
	const workers, tasks = 4, 5
	r := newRig(t, sshtest.Options{})
	var all sync.WaitGroup
	for range workers {
		all.Go(func() {
			for range tasks {
				r.outdate()
				_, err := r.try(nil, "echo ran >>log")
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
