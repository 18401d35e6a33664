package conn

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	hoistagent "hoist/runner/agent"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn/sshtest"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/protocol/wire"
)

// TestMain makes the test binary the agent.
func TestMain(m *testing.M) {
	hoistagent.Main()
	os.Exit(m.Run())
}

// vars are a host's variables, each without its "ansible_".
type vars map[string]any

func (v vars) lookup(name string) (any, bool, error) {
	found, ok := v[name[len("ansible_"):]]
	return found, ok, nil
}

// rig is a pool, and a server for its host.
type rig struct {
	*sshtest.Server
	t    *testing.T
	pool *Pool
}

func newRig(t *testing.T, options sshtest.Options) *rig {
	r := &rig{t: t}
	cfg := config.Default()
	cfg.SystemTmpdirs = []string{t.TempDir()}
	r.Server = sshtest.Start(t, options)
	cfg.SSHArgs, cfg.RemotePort, cfg.PrivateKeyFile, cfg.RemoteUser = r.Args()+" -o ControlMaster=auto -o ControlPersist=yes", r.Port, r.KeyFile, "login"
	r.pool = NewPool(cfg, Options{})
	t.Cleanup(func() { r.pool.Close() })
	return r
}

func (r *rig) session(v vars) Session {
	s, err := r.pool.Session("127.0.0.1", Keywords{}, v.lookup)
	require.NoError(r.t, err)
	return s
}

// persisting gives the variables for a login that ssh keeps for a time.
func (r *rig) persisting(user, time string) vars {
	return vars{"user": user, "ssh_args": r.Args() + " -o ControlMaster=auto -o ControlPersist=" + time}
}

func shellRequest(line string) wire.Request {
	return wire.Request{Module: "shell", Args: value.NewMap("_raw_params", line)}
}

func (r *rig) try(v vars, line string) (string, error) {
	result, err := r.session(v).Run(r.t.Context(), shellRequest(line), wire.Peer{})
	stdout, _ := result.Data.At("stdout").(string)
	return stdout, err
}

func (r *rig) sh(v vars, line string) string {
	stdout, err := r.try(v, line)
	require.NoError(r.t, err)
	return stdout
}

func (r *rig) file(name string) string { return filepath.Join(r.Home, name) }

func (r *rig) cached() []string {
	paths, _ := filepath.Glob(r.file(".hoist-login/*"))
	return paths
}

// await waits for a condition. The limit is only so that a fault ends the test.
func (r *rig) await(condition func() bool) {
	r.t.Helper()
	require.Eventually(r.t, condition, time.Minute, 5*time.Millisecond)
}

func (r *rig) awaitFile(name string) {
	r.await(func() bool {
		_, err := os.Stat(r.file(name))
		return err == nil
	})
}

func script(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "script")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+text), 0o700))
	return path
}
