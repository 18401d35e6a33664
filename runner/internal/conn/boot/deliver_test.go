package boot

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/protocol/wire"
)

// distant is this machine, at the distance that it claims. It counts the pieces that the script asks for.
type distant struct {
	link.Exec
	roundTrip time.Duration
	asked     atomic.Int32
}

type distantProcess struct {
	link.Process
	host *distant
}

func (d *distant) Start(ctx context.Context, command link.Command) (link.Process, error) {
	process, err := d.Exec.Start(ctx, command)
	return distantProcess{process, d}, err
}

func (p distantProcess) RoundTrip() time.Duration { return p.host.roundTrip }

func (p distantProcess) Read(buffer []byte) (int, error) {
	n, err := p.Process.Read(buffer)
	if bytes.Contains(buffer[:n], []byte(" "+reportStored)) {
		p.host.asked.Add(1)
	}
	return n, err
}

// embedStandIn makes the agent a script that says it is ready, and is two and a half pieces long.
func embedStandIn(t *testing.T) []byte {
	t.Helper()
	noise := make([]byte, pieceSize*5/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	agent := append(fmt.Appendf(nil, "#!/bin/sh\necho \"$3\" %s '%s'\nexec cat\n", wire.Ready, wire.Outset{}), noise...)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(agent)
	require.NoError(t, packer.Close())
	before := embedded
	t.Cleanup(func() {
		embedded = before
		clear(images.loaded)
	})
	embedded = fstest.MapFS{runtime.GOOS + "-" + runtime.GOARCH + ".gz": {Data: packed.Bytes()}}
	return agent
}

func TestOnlyANearHostGetsTheAgentInPieces(t *testing.T) {
	want := embedStandIn(t)
	for roundTrip, further := range map[time.Duration]int32{time.Millisecond: 2, time.Second: 0} {
		host, folder := &distant{roundTrip: roundTrip}, t.TempDir()
		agent, err := Start(t.Context(), Spec{
			Link: host, LoginUser: "user", Shell: "/bin/sh", Folder: folder, Uploads: link.NewTurns(1, time.Minute), StepTimeout: time.Minute,
		})
		require.NoError(t, err)
		agent.Close()
		assert.Equal(t, further, host.asked.Load())
		stored, _ := filepath.Glob(folder + "/.hoist-user/*")
		require.Len(t, stored, 1)
		got, err := os.ReadFile(stored[0])
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got))
	}
}
