package facts

import (
	"runtime"
	"strings"

	"hoist/runner/internal/host"
)

// PackageManager is the pkg_mgr fact: apt, dnf, dnf5, yum, zypper, apk, pacman and so on, or "unknown".
func PackageManager(fsys host.FS) string {
	return tree{fsys, ""}.packageManager(hostDistribution(fsys).Family)
}

func (t tree) packageManager(family string) string {
	switch {
	case family == "Debian":
		return "apt"
	case family == "Altlinux" && t.exists("/usr/bin/apt-get"):
		return "apt_rpm"
	case family == "RedHat" && t.exists("/run/ostree-booted"):
		return "atomic_container"
	case t.target("/usr/bin/dnf") == "dnf5" && family == "RedHat", t.target("/usr/bin/microdnf") == "dnf5":
		return "dnf5"
	}
	// A system's own manager comes before any other that happens to be installed.
	for _, ownOnly := range []bool{true, false} {
		for _, known := range []struct{ family, program, name string }{
			{"RedHat", "/usr/bin/dnf", "dnf"}, {"RedHat", "/usr/bin/microdnf", "dnf"}, {"RedHat", "/usr/bin/dnf5", "dnf5"},
			{"RedHat", "/usr/bin/yum", "yum"}, {"Suse", "/usr/bin/zypper", "zypper"}, {"Archlinux", "/usr/bin/pacman", "pacman"},
			{"Alpine", "/sbin/apk", "apk"}, {"Gentoo", "/usr/bin/emerge", "portage"}, {"OpenWrt", "/bin/opkg", "opkg"},
			{"Mandrake", "/usr/sbin/urpmi", "urpmi"}, {"ClearLinux", "/usr/bin/swupd", "swupd"}, {"Void", "/usr/bin/xbps-install", "xbps"},
			{"Darwin", "/opt/homebrew/bin/brew", "homebrew"}, {"Darwin", "/usr/local/bin/brew", "homebrew"},
			{"Darwin", "/opt/local/bin/port", "macports"}, {"Debian", "/usr/bin/apt-get", "apt"},
		} {
			if (!ownOnly || known.family == family) && t.exists(known.program) {
				return known.name
			}
		}
	}
	return "unknown"
}

// ServiceManager is the service_mgr fact: systemd, openrc, sysvinit and so on, the name of process 1, or "service".
func ServiceManager(c *host.Call) string {
	if runtime.GOOS == "darwin" {
		return "launchd"
	}
	return (&probe{tree: tree{fsys: c.FS}, call: c}).serviceManager()
}

func (p *probe) systemdRuns() bool { return p.exists("/run/systemd/system") && p.has("systemctl") }

func (p *probe) serviceManager() string {
	first := p.read("/proc/1/comm")
	if name, ok := map[string]string{"procd": "openwrt_init", "runit-init": "runit", "svscan": "svc", "openrc-init": "openrc"}[first]; ok {
		return name
	}
	switch {
	// "init" could be any of them, and a shell is a container's.
	case first != "" && first != "init" && !strings.HasSuffix(first, "sh"):
		return first
	case p.exists("/etc/openwrt_release"):
		return "openwrt_init"
	case p.systemdRuns():
		return "systemd"
	case p.exists("/etc/init") && p.has("initctl"):
		return "upstart"
	case p.exists("/sbin/openrc"):
		return "openrc"
	case p.target("/sbin/init") == "systemd" && p.has("systemctl"):
		return "systemd"
	case p.exists("/etc/init.d"):
		return "sysvinit"
	case p.exists("/etc/dinit.d"):
		return "dinit"
	}
	return "service"
}

type systemdFacts struct {
	Version  int    `out:"version"`
	Features string `out:"features"`
}

func (p *probe) systemd() any {
	if !p.systemdRuns() {
		return nil
	}
	title, features, ok := strings.Cut(p.output("systemctl", "--version"), "\n")
	if !ok {
		return nil
	}
	return one("systemd", systemdFacts{Version: atoi(versionIn(title)), Features: before(features, "\n")})
}
