package facts

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

// factKey names a fact, or a part of one, for Call.Varies. A name that has a dot cannot be told from two, so its parent stands for it.
func factKey(names ...string) string {
	key := "ansible_facts"
	for _, name := range names {
		if strings.Contains(name, ".") {
			break
		}
		key += "." + name
	}
	return key
}

// varyingParts lists the facts that the clock, the load or the login gives. One with no parts varies as a whole.
func varyingParts() map[string][]string {
	return map[string][]string{
		"ansible_date_time": nil, "ansible_uptime_seconds": nil, "ansible_loadavg": nil, "ansible_memfree_mb": nil, "ansible_swapfree_mb": nil,
		"ansible_memory_mb": {"real.used", "real.free", "nocache", "swap.free", "swap.used", "swap.cached"},
		"ansible_mounts":    varyingUsage(),
		"ansible_env": {
			"SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY", "SSH_AUTH_SOCK", "SSH_USER_AUTH", "XDG_SESSION_ID", "SUDO_COMMAND", "SUDO_TTY",
			"KRB5CCNAME", "_",
		},
	}
}

func varyingUsage() []string {
	// XFS and ZFS work out their totals of inodes from the free space.
	return []string{"size_available", "block_available", "block_used", "inode_total", "inode_available", "inode_used"}
}

// noteVarying tells a preview which of the facts will differ in the real run.
func noteVarying(c *host.Call, facts *value.Map) {
	known := varyingParts()
	// A login takes variables from these.
	sources := []string{"/etc/environment", "/etc/default/locale", "/etc/locale.conf", "/etc/security/pam_env.conf", c.ExpandUser("~/.bashrc")}
	if c.Shadowed(sources...) || c.Impersonates() {
		known["ansible_env"] = nil
	}
	for name, fact := range facts.Fields() {
		parts, listed := known[name]
		if listed && parts == nil || !strings.HasPrefix(name, ansiblePrefix) && !isSteady(name) {
			c.Varies(factKey(name))
		}
		variables, _ := fact.(*value.Map)
		for _, part := range parts {
			if name != "ansible_env" || variables.Has(part) {
				c.Varies(factKey(name) + "." + part)
			}
		}
	}
}

// isSteady reports whether a fact from outside Ansible's own is known to stay as it is. Facter and Ohai report on load, accounts
// and files, and do not see the shadow.
func isSteady(name string) bool {
	return slices.Contains([]string{
		"gather_subset", "module_setup", "facter_os", "facter_kernel", "facter_kernelrelease", "facter_kernelversion", "facter_kernelmajversion",
		"facter_virtual", "facter_is_virtual", "facter_facterversion", "ohai_os", "ohai_platform", "ohai_platform_family", "ohai_platform_version",
	}, name)
}

// noteVaryingMounts is noteVarying for mount_facts.
func noteVaryingMounts(c *host.Call, points *value.Map) {
	for _, part := range varyingUsage() {
		c.Varies(factKey("aggregate_mounts", part))
		for point := range points.Fields() {
			c.Varies(factKey("mount_points", point, part))
		}
	}
}
