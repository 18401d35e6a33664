package conn

import (
	"context"
	"errors"
	"maps"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/conn/sshtest"
	"hoist/runner/internal/protocol/wire"
)

// testHosts gives, by a connector's own name, the variables that make it reach this machine's files.
// The rig's defaults serve a connector that has no entry.
var testHosts = map[string]func(t *testing.T) vars{}

// wrapped stands for the connectors that go through a tool's own exec.
type wrapped struct{ program string }

func (w wrapped) connect(context.Context, *connection) (link.Link, error) {
	return link.Exec{Through: []string{w.program}}, nil
}

func init() {
	resolve := func(s *settings) destination {
		return destination{
			connector: wrapped{s.text("env", "ansible_wrapped_program")},
			endpoint:  Endpoint{Address: s.host, User: s.text("inside", "ansible_user")},
		}
	}
	connectors = append(connectors, connectorType{resolve, []string{"wrapped", "example.tools.wrapped"}})
	testHosts["wrapped"] = func(t *testing.T) vars { return vars{"wrapped_program": script(t, `WRAPPED=yes exec "$@"`)} }
}

// forEachConnector gives a test a rig, and the variables that choose each connector in turn.
func forEachConnector(t *testing.T, test func(t *testing.T, r *rig, v vars)) {
	for _, kind := range connectors {
		name := kind.names[0]
		t.Run(name, func(t *testing.T) {
			v := vars{"connection": name, "remote_tmp": t.TempDir()}
			if host := testHosts[name]; host != nil {
				maps.Copy(v, host(t))
			}
			test(t, newRig(t, sshtest.Options{}), v)
		})
	}
}

func TestConnectorsAnswerToAllTheirNames(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	for _, kind := range connectors {
		for _, name := range kind.names {
			assert.Equal(t, kind.names[0], r.session(vars{"connection": name}).Endpoint().Connection)
		}
	}
	hint := diag.HintOf(CheckConnection("wraped"))
	assert.Regexp(t, `^hoist has ssh, local.* and wrapped\. Did you mean 'wrapped'\?$`, hint)
}

func TestConnectorsShareOneConnectionAmongTasks(t *testing.T) {
	forEachConnector(t, func(t *testing.T, r *rig, v vars) {
		agent := r.sh(v, "echo $PPID")
		var tasks sync.WaitGroup
		for i := range 4 {
			tasks.Go(func() {
				stdout, err := r.try(v, "echo $PPID "+strconv.Itoa(i))
				assert.NoError(t, err)
				assert.Equal(t, agent+" "+strconv.Itoa(i), stdout)
			})
		}
		tasks.Wait()
		assert.Len(t, r.pool.connections, 1)

		r.session(v).Reset()
		assert.Empty(t, r.pool.connections)
		assert.Equal(t, "again", r.sh(v, "echo again"))
	})
}

func TestConnectorsRunRawCommands(t *testing.T) {
	forEachConnector(t, func(t *testing.T, r *rig, v vars) {
		out, err := r.session(v).Raw(t.Context(), "cat; echo err >&2; exit 7", strings.NewReader("in\x00\xff"))
		require.NoError(t, err)
		assert.Equal(t, RawOutput{RC: 7, Stdout: "in\x00\xff", Stderr: "err\n"}, out)
	})
}

func TestConnectorsCarryBecome(t *testing.T) {
	forEachConnector(t, func(t *testing.T, r *rig, v vars) {
		sudo := script(t, sudoFlags+sudoPassword+sudoRun)
		maps.Copy(v, vars{"become": true, "become_user": "toor", "become_exe": sudo, "become_password": password})
		assert.Equal(t, "toor", r.sh(v, "echo $BECAME"))

		out, err := r.session(v).Raw(t.Context(), "echo $BECAME; cat", strings.NewReader("only this"))
		require.NoError(t, err)
		assert.Equal(t, RawOutput{Stdout: "toor\nonly this"}, out)
	})
}

func TestConnectorsEndACancelledCommand(t *testing.T) {
	ways := map[string]func(context.Context, Session, string) error{
		"module": func(ctx context.Context, s Session, line string) error {
			_, err := s.Run(ctx, shellRequest(line), wire.Peer{})
			return err
		},
		"raw": func(ctx context.Context, s Session, line string) error {
			_, err := s.Raw(ctx, line, nil)
			return err
		},
	}
	forEachConnector(t, func(t *testing.T, r *rig, v vars) {
		for name, run := range ways {
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				r.awaitFile(name)
				cancel()
			}()
			line := "cd " + r.Home + "; trap 'touch " + name + ".ended; exit' TERM; exec 2>&-; sleep 600 & touch " + name + "; wait"
			require.ErrorIs(t, run(ctx, r.session(v), line), context.Canceled)
			r.awaitFile(name + ".ended")
		}
	})
}

func TestConnectorsChangeFiles(t *testing.T) {
	forEachConnector(t, func(t *testing.T, r *rig, v vars) {
		r.run(v, wire.Request{Module: "lineinfile", Args: value.NewMap("path", r.file("made"), "line", "text", "create", true)})
		text, err := os.ReadFile(r.file("made"))
		require.NoError(t, err)
		assert.Equal(t, "text\n", string(text))
	})
}

func TestConnectorsTakeNoWorkOnceThePoolIsClosed(t *testing.T) {
	forEachConnector(t, func(t *testing.T, r *rig, v vars) {
		r.sh(v, "true")
		r.pool.Close()
		_, err := r.try(v, "true")
		assert.ErrorIs(t, err, errPoolClosed)
	})
}

func TestOneHostByTwoConnectorsAndUsers(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	v := testHosts["wrapped"](t)
	maps.Copy(v, vars{"connection": "wrapped", "remote_tmp": t.TempDir()})
	for range 2 {
		assert.Equal(t, "yes", r.sh(v, "echo $WRAPPED"))
		assert.Empty(t, r.sh(nil, "echo $WRAPPED"))
	}
}

func TestAToolThatFailsMakesItsHostUnreachable(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	_, err := r.try(vars{"connection": "wrapped", "wrapped_program": script(t, "echo no such container >&2; exit 125")}, "true")
	_, unreachable := errors.AsType[*UnreachableError](err)
	assert.True(t, unreachable)
	assert.ErrorContains(t, err, "no such container")
}
