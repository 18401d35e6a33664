package facts

import (
	"cmp"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

type selinuxFacts struct {
	Status     string `out:"status"`
	Policy     int    `out:"policyvers,omitempty"`
	ConfigMode string `out:"config_mode,omitempty"`
	Mode       string `out:"mode,omitempty"`
	Type       string `out:"type,omitempty"`
}

func (p *probe) selinux() any {
	f := selinuxFacts{Status: "disabled"}
	if enforce := p.read("/sys/fs/selinux/enforce"); enforce != "" && p.exists("/etc/selinux/config") {
		config := p.settings("/etc/selinux/config")
		f = selinuxFacts{
			Status: "enabled", Policy: p.number("/sys/fs/selinux/policyvers"), Mode: "permissive",
			ConfigMode: cmp.Or(strings.ToLower(config["SELINUX"]), "unknown"), Type: cmp.Or(config["SELINUXTYPE"], "targeted"),
		}
		if enforce == "1" {
			f.Mode = "enforcing"
		}
	}
	// Roles read the second fact to learn whether the first can be believed.
	return value.NewMap("selinux", value.From(f), "selinux_python_present", true)
}

func (p *probe) apparmor() any {
	status := "disabled"
	if p.exists("/sys/kernel/security/apparmor") {
		status = "enabled"
	}
	return one("apparmor", one("status", status))
}

func (p *probe) fips() any { return one("fips", p.read("/proc/sys/crypto/fips_enabled") == "1") }

type capabilityFacts struct {
	Enforced string `out:"system_capabilities_enforced"`
	Held     any    `out:"system_capabilities"`
}

// capabilities are in capsh's words, so capsh is asked unless the process has them all.
func (p *probe) capabilities() any {
	if !p.has("capsh") {
		return capabilityFacts{"N/A", "N/A"}
	}
	status := pairs(p.lines("/proc/self/status"), ":")
	effective, _ := strconv.ParseUint(status["CapEff"], 16, 64)
	current := "=ep"
	if effective != 1<<(p.number("/proc/sys/kernel/cap_last_cap")+1)-1 || strings.Trim(status["CapInh"], "0") != "" {
		current = pairs(strings.Split(p.output("capsh", "--print"), "\n"), ":")["Current"]
	}
	switch current {
	case "":
		return capabilityFacts{"N/A", "N/A"}
	case "=ep":
		return capabilityFacts{"False", []string{}}
	}
	_, held, _ := strings.Cut(current, "=")
	return capabilityFacts{"True", strings.Split(strings.TrimSpace(before(held, "=")), ",")}
}

func (p *probe) chroot() any {
	return one("is_chroot", p.call.Getenv("debian_chroot") != "" || p.rootDiffers())
}

func (p *probe) rootDiffers() bool {
	own, ownErr := p.call.FS.Stat(p.path("/"))
	if first, err := p.call.FS.Stat(p.path("/proc/1/root/.")); err == nil && ownErr == nil {
		return !host.SameFile(own, first)
	}
	// Only root may look there. But a process in a chroot sees no mount at /.
	for _, entry := range p.mountInfo() {
		if entry.point == "/" {
			return false
		}
	}
	return p.exists("/proc/self/mountinfo")
}

func (p *probe) hostKeys() any {
	keys := value.NewMap()
	for _, folder := range []string{"/etc/ssh", "/etc/openssh", "/etc"} {
		for _, kind := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
			if words := strings.Fields(p.read(folder + "/ssh_host_" + kind + "_key.pub")); len(words) > 1 {
				name := "ssh_host_key_" + kind + "_public"
				keys.Update(value.NewMap(name, words[1], name+"_keytype", words[0]))
			}
		}
		if keys.Len() > 0 {
			break
		}
	}
	return keys
}
