package network

import (
	"io"
	"net"
	"net/netip"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/moduletest"
)

func TestWaitForFiles(t *testing.T) {
	root := moduletest.Tree(t, map[string]string{"log": "booting\nready on 4711\n"})
	result := moduletest.Run(t, "wait_for", args{"path": root + "/log", "search_regex": `^(ready) on (?P<port>\d+)$`})
	assert.Equal(t, "['ready', '4711'] {'port': '4711'}", value.Repr(result.At("match_groups"))+" "+value.Repr(result.At("match_groupdict")))
	moduletest.Run(t, "wait_for", args{"path": root + "/lock", "state": "absent"})
	moduletest.Run(t, "wait_for", args{"path": root + "/log", "state": "absent", "search_regex": "stopping"})
	moduletest.Fails(t, "wait_for", args{"path": root + "/log", "search_regex": "done", "timeout": 0}, "Timeout when waiting for search string done in")
	moduletest.Fails(t, "wait_for", args{"path": root + "/lock", "timeout": 0, "msg": "my words"}, "my words")
	moduletest.Fails(t, "wait_for", args{"path": root, "search_regex": "("}, "Invalid regular expression")
	moduletest.Fails(t, "wait_for", args{"path": root, "port": 1}, "can not both")
}

func TestWaitForPorts(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := netip.MustParseAddrPort(listener.Addr().String()).Port()
	if runtime.GOOS == "linux" {
		drain := args{"port": port, "state": "drained", "timeout": 0, "active_connection_states": "ESTABLISHED"}
		moduletest.Run(t, "wait_for", drain)
		held, err := net.Dial("tcp", listener.Addr().String())
		require.NoError(t, err)
		defer func() { _ = held.Close() }()
		moduletest.Fails(t, "wait_for", drain, "to drain")
		drain["exclude_hosts"] = "127.0.0.1"
		moduletest.Run(t, "wait_for", drain)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, "SSH-2.0")
			_ = conn.Close()
		}
	}()
	moduletest.Run(t, "wait_for", args{"port": port, "search_regex": "^SSH"})
	moduletest.Fails(t, "wait_for", args{"port": port, "state": "stopped", "timeout": 0}, "to stop")
	require.NoError(t, listener.Close())
	moduletest.Run(t, "wait_for", args{"port": port, "state": "stopped"})
}
