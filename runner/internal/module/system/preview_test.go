package system

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/shadow"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

// changesOnce previews a task twice. The first is an assumed change of the given kind, and the second finds it done.
func changesOnce(t *testing.T, on *shadow.Shadow, kind, name string, arguments machinetest.Args) {
	t.Helper()
	for _, changed := range []bool{true, false} {
		result := on.Run(&wire.Preview{Step: 1, Memory: 1 << 20}, func(h host.Host) *value.Map {
			return module.RunOn(t.Context(), h, moduletest.Request(name, arguments), wire.Peer{})
		})
		require.NotEqual(t, true, result.At("failed"), result.At("msg"))
		assert.Equal(t, changed, result.At("changed"), "%s %v", name, arguments)
		packed, _ := result.At(wire.VerdictKey).(value.Bytes)
		var verdict wire.Verdict
		require.NoError(t, wire.Unpack([]byte(packed), &verdict))
		if changed {
			assert.Equal(t, event.Assumed, verdict.Certainty, verdict.Reason)
			require.NotEmpty(t, verdict.Changes)
			assert.Equal(t, kind, verdict.Changes[0].Kind)
		}
	}
}

func TestAPreviewRemembersWhatTheKernelIsTold(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"bin/sysctl": "", "bin/modprobe": "", "etc/sysctl.conf": "", "proc/modules": "", "proc/sys/vm/swappiness": "60\n",
	})
	on := shadow.New(s.Host)
	changesOnce(t, on, "kernel parameter", "sysctl", machinetest.Args{"name": "vm.swappiness", "value": "1"})
	changesOnce(t, on, "kernel module", "modprobe", machinetest.Args{"name": "br_netfilter"})
	changesOnce(t, on, "kernel parameter", "sysctl", machinetest.Args{"name": "net.bridge.bridge-nf-call-iptables", "value": "1"})
	assert.Equal(t, []string{"modprobe -n br_netfilter"}, s.Calls())
	assert.Empty(t, s.Read("etc/sysctl.conf"))
}

func TestAPreviewRemembersFirewallRules(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"bin/iptables": `[ "$4" = INPUT ] && echo "-P INPUT ACCEPT"`, "proc/net/ip_tables_names": "filter\n"})
	on := shadow.New(s.Host)
	changesOnce(t, on, "firewall rule", "iptables", machinetest.Args{"chain": "INPUT", "jump": "DROP"})
	changesOnce(t, on, "firewall chain", "iptables", machinetest.Args{"chain": "INPUT", "policy": "DROP"})
	changesOnce(t, on, "firewall rule", "iptables", machinetest.Args{"chain": "INPUT", "jump": "DROP", "state": "absent"})
	changesOnce(t, on, "firewall chain", "iptables", machinetest.Args{"chain": "SHOP", "chain_management": true})
	changesOnce(t, on, "firewall rule", "iptables", machinetest.Args{"table": "nat", "chain": "POSTROUTING", "jump": "MASQUERADE"})
	for _, call := range s.Calls() {
		assert.Contains(t, call, "iptables -t filter -S ")
	}
}
