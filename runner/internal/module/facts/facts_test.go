package facts

import (
	"context"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/moduletest"
)

// sample is a host that has these files. Those in bin are its only programs.
func sample(t *testing.T, content files) *probe {
	root := moduletest.Tree(t, content)
	for name := range content {
		if strings.HasPrefix(content[name], "#!") {
			require.NoError(t, os.Chmod(root+"/"+name, 0o755))
		}
	}
	p := &probe{tree: tree{host.Real().FS, root}, call: host.NewCall(t.Context(), host.Real()), timeout: time.Minute}
	p.call.Env = []string{"PATH=" + root + "/bin"}
	return p
}

// at shows what a path of keys leads to in some facts.
func at(facts any, keys ...string) string {
	v := value.From(facts)
	for _, key := range keys {
		m, _ := v.(*value.Map)
		v = m.At(key)
	}
	return value.Str(v)
}

func TestChoosesSubsets(t *testing.T) {
	names := func(terms string) (chosen []string) {
		found, err := choose(strings.Split(terms, ","))
		require.NoError(t, err)
		for _, s := range found {
			chosen = append(chosen, s.name)
		}
		return chosen
	}
	assert.Empty(t, names("!all,!min"))
	assert.Equal(t, []string{"platform", "hardware"}, names("!min,mounts"))
	assert.Equal(t, names("min"), names("!facter,!ohai"), "exclusions alone leave the minimum, as in Ansible")
	assert.Len(t, names("all,!facter"), len(subsets())-1)
	assert.Contains(t, names("!all,network,!network"), "network")
	moduletest.Fails(t, "setup", moduletest.Args{"gather_subset": "netwrok"}, "'network'")
}

func TestFilter(t *testing.T) {
	result := moduletest.Run(t, "setup", moduletest.Args{"gather_subset": "!min,user,date_time", "filter": "user_?id,ansible_date*"})
	facts, _ := result.At("ansible_facts").(*value.Map)
	assert.ElementsMatch(t, []string{"ansible_user_uid", "ansible_user_gid", "ansible_date_time"}, facts.Keys())
	assert.False(t, mayMatch([]string{"ansible_*", "os_family"}, "facter_"))
	assert.True(t, mayMatch([]string{"*_os"}, "facter_") && mayMatch([]string{"facter_os"}, "facter_"))
}

func TestWhatHangsIsLeftBehind(t *testing.T) {
	p := sample(t, files{
		"proc/mounts":         "proc /proc proc rw 0 0\nnas:/x /dead nfs rw 0 0\n/dev/a /my\\040disk ext4 rw 0 0\n",
		"proc/self/mountinfo": "1 1 0:1 /sub /my\\040disk rw\n",
	})
	p.timeout = 200 * time.Millisecond
	mounts := p.mounted(func(path string) *Usage {
		if strings.HasSuffix(path, "/dead") {
			<-t.Context().Done()
		}
		return &Usage{SizeTotal: 7}
	})
	require.Len(t, mounts, 2)
	assert.Contains(t, mounts[0].Note, "timeout")
	assert.Equal(t, "/my disk rw,bind 7", mounts[1].Point+" "+mounts[1].Options+" "+at(mounts[1], "size_total"))
	assert.Len(t, p.warnings, 1)

	expired, cancel := context.WithCancel(t.Context())
	cancel()
	found := subset{name: "slow"}.start(expired, *p, func(*probe) any { return <-t.Context().Done() })()
	assert.Contains(t, found.warnings[0], "slow facts are missing")
}

func TestLocalFacts(t *testing.T) {
	p := sample(t, files{
		"d/a.fact": `{"n": 1}`, "d/b.fact": "[DEFAULT]\nroot=/srv\n[Main]\nMixedCase: %(root)s/x\n  more\n", "d/other.json": "{}",
		"d/c.fact": "#!/bin/sh\necho '[true]'", "d/bad.fact": "neither", "d/share.fact": "[disk]\nused=5%", "d/fails.fact": "#!/bin/sh\nexit 3",
	})
	p.factPath = "/d"
	facts := p.local()
	assert.Equal(t, "1 /srv/x\nmore [True]", at(facts, "local", "a", "n")+" "+at(facts, "local", "b", "Main", "mixedcase")+" "+at(facts, "local", "c"))
	assert.Contains(t, at(facts, "local", "fails"), "rc: 3")
	assert.Contains(t, at(facts, "local", "share"), "error loading facts as ini")
	assert.Len(t, p.warnings, 3)
}

func TestHardware(t *testing.T) {
	core := "processor: 0\nvendor_id: V\nmodel name: M\nphysical id: %\nsiblings: 8\ncpu cores: 4\nflags: vme sse\n\n"
	p := sample(t, files{
		"proc/cpuinfo":       strings.ReplaceAll(core, "%", "0") + strings.ReplaceAll(core, "%", "1"),
		"proc/meminfo":       "MemTotal: 4096 kB\nMemFree: 1024 kB\nCached: 2048 kB\n",
		"proc/cmdline":       `ro console=a console=b x="y z"`,
		"sys/block/sda/size": "4194304", "sys/block/sda/queue/logical_block_size": "4096", "sys/block/sda/queue/scheduler": "none [bfq]",
		"sys/block/sda/sda1/size": "2048", "sys/block/sda/sda1/holders/dm-0/dm/name": "vg-root", "dev/disk/by-uuid/U-1": "-> ../../sda1",
		dmiFolder[1:] + "sys_vendor": "QEMU", dmiFolder[1:] + "chassis_type": "23", ".dockerenv": "",
		"bin/vgs": "#!/bin/sh\necho '  vg,9.00,1.00,1,1'", "bin/lvs": "#!/bin/sh\necho '  root,8.00,vg'", "bin/pvs": "#!/bin/sh\necho '  /dev/sda1,9.00,1.00,vg'",
	})
	for _, check := range [][2]string{
		{"16", at(p.processors(), "processor_vcpus")}, {"2", at(p.processors(), "processor_threads_per_core")},
		{"{'free': 3, 'used': 1}", at(p.memory(), "memory_mb", "nocache")},
		{`{'ro': True, 'console': ['a', 'b'], 'x': '"y z"'}`, at(p.kernelArguments(), "proc_cmdline")},
		{"2.00 GB", at(p.devices(), "devices", "sda", "size")}, {"bfq", at(p.devices(), "devices", "sda", "scheduler_mode")},
		{"U-1", at(p.devices(), "devices", "sda", "partitions", "sda1", "uuid")}, {"['vg-root']", at(p.devices(), "devices", "sda", "partitions", "sda1", "holders")},
		{"Rack Mount Chassis", at(p.firmware(), "form_factor")}, {"NA", at(p.firmware(), "bios_date")},
		{"docker", at(p.virtualization(), "virtualization_type")}, {"['docker', 'container', 'kvm']", at(p.virtualization(), "virtualization_tech_guest")},
		{"{'size_g': '8.00'}", at(p.volumes(), "vgs", "vg", "lvs", "root")},
	} {
		assert.Equal(t, check[0], check[1])
	}
}

func TestNetwork(t *testing.T) {
	p := sample(t, files{
		"sys/class/net/b0/ifindex": "2", "sys/class/net/b0/address": "02:00:00:00:00:01", "sys/class/net/b0/mtu": "1500",
		"sys/class/net/b0/bonding/slaves": "e0 e1", "sys/class/net/b0/bonding/mode": "active-backup 1", "sys/class/net/bonding_masters": "b0",
		"bin/ethtool":     "#!/bin/sh\nprintf 'Features for b0:\\nrx-checksumming: on [fixed]\\n'",
		"etc/resolv.conf": "# nameserver x\nnameserver a\nnameserver b\noptions ndots:2 rotate\n",
	})
	on := func(prefix, label string) host.Address {
		return host.Address{Prefix: netip.MustParsePrefix(prefix), Device: 2, Label: label, Scope: "global"}
	}
	facts := describeNetwork(p.interfaces(), host.Routing{
		Addresses: []host.Address{on("192.0.2.9/25", "b0"), on("192.0.2.10/25", "b0"), on("192.0.2.11/32", "b0:1"), on("2001:db8::9/64", "")},
		Default4:  host.Route{Device: 2, Source: netip.MustParseAddr("192.0.2.9"), Gateway: netip.MustParseAddr("192.0.2.1")},
	})
	for _, check := range [][2]string{
		{"['b0', 'b0_1']", at(facts, "interfaces")}, {"['192.0.2.9', '192.0.2.10', '192.0.2.11']", at(facts, "all_ipv4_addresses")},
		{"{'interface': 'b0', 'gateway': '192.0.2.1', 'address': '192.0.2.9', 'broadcast': '', 'netmask': '255.255.255.128', 'network': '192.0.2.0', " +
			"'prefix': '25', 'macaddress': '02:00:00:00:00:01', 'mtu': 1500, 'type': 'bonding', 'alias': 'b0'}", at(facts, "default_ipv4")},
		{"{}", at(facts, "default_ipv6")}, {"192.0.2.11", at(facts, "b0_1", "ipv4", "address")},
		{"active-backup", at(facts, "b0", "mode")}, {"on [fixed]", at(facts, "b0", "features", "rx_checksumming")},
		{"{'nameservers': ['a', 'b'], 'options': {'ndots': '2', 'rotate': True}}", at(p.resolver(), "dns")},
	} {
		assert.Equal(t, check[0], check[1])
	}
}

func TestSystem(t *testing.T) {
	p := sample(t, files{
		"bin/python3": "-> python3.12", "bin/python3.12": "#!\x003.12.x\x003.12.7\x00", "proc/1/comm": "init", "sbin/openrc": "",
		"sys/fs/selinux/enforce": "1", "etc/selinux/config": "SELINUX=permissive\n",
	})
	assert.Equal(t, "3.11.0", at(p.pythonVersion(), "python_version"))
	p.options.Python = "python3"
	assert.Equal(t, "3.12.7", at(p.pythonVersion(), "python_version"))
	assert.Equal(t, "openrc", p.serviceManager())
	assert.Equal(t, "{'status': 'enabled', 'config_mode': 'permissive', 'mode': 'enforcing', 'type': 'targeted'}", at(p.selinux(), "selinux"))
	now := clock(time.Date(2023, 1, 1, 0, 30, 0, 5000, time.FixedZone("CET", 3600)))
	assert.Equal(t, "00 0 2022-12-31T23:30:00Z 20230101T003000000005",
		at(now, "weeknumber")+" "+at(now, "weekday_number")+" "+at(now, "iso8601")+" "+at(now, "iso8601_basic"))
}

func TestMountFacts(t *testing.T) {
	table := moduletest.Tree(t, files{"fstab": "# note\nUUID=U-1 /absent ext4 ro 0 1\ntmpfs /absent tmpfs rw\nproc /none proc rw\n"}) + "/fstab"
	result := moduletest.Run(t, "mount_facts", moduletest.Args{"sources": table, "fstypes": "ext?,tmpfs"})
	assert.Equal(t, "{'/absent': {'mount': '/absent', 'device': 'UUID=U-1', 'fstype': 'ext4', 'options': 'ro', 'dump': 0, 'passno': 1, 'uuid': 'U-1', "+
		"'ansible_context': {'source': '"+table+"', 'source_data': 'UUID=U-1 /absent ext4 ro 0 1'}}}", at(result, "ansible_facts", "mount_points"))
	assert.Contains(t, at(result, "warnings"), "repeat mounts")
}
