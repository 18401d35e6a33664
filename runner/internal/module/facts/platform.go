package facts

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hoist/runner/internal/host"
)

type platformFacts struct {
	System       string `out:"system"`
	Kernel       string `out:"kernel"`
	Build        string `out:"kernel_version"`
	Machine      string `out:"machine"`
	Node         string `out:"nodename"`
	Hostname     string `out:"hostname"`
	Architecture string `out:"architecture"`
	Bits         string `out:"userspace_bits"`
	Userspace    string `out:"userspace_architecture,omitempty"`
	MachineID    string `out:"machine_id,omitempty"`
}

func (p *probe) platform() any {
	u := p.call.Kernel.Uname()
	f := platformFacts{System: u.System, Kernel: u.Release, Build: u.Version, Machine: u.Machine, Node: u.Node, Bits: p.userspaceBits()}
	f.Hostname, f.Architecture = before(f.Node, "."), f.Machine
	f.MachineID = before(cmp.Or(p.read("/var/lib/dbus/machine-id"), p.read("/etc/machine-id")), "\n")
	if f.Machine == "x86_64" {
		f.Userspace = map[string]string{"64": "x86_64", "32": "i386"}[f.Bits]
	}
	return f
}

// userspaceBits reads the ELF class of the shell: a 64-bit kernel may run a 32-bit system.
func (p *probe) userspaceBits() string {
	var header [5]byte
	if file, err := p.call.FS.Open(p.path("/bin/sh")); err == nil {
		_, _ = file.Read(header[:])
		_ = file.Close()
	}
	if string(header[:]) == "\x7fELF\x01" {
		return "32"
	}
	return "64"
}

type nameFacts struct {
	FQDN   string `out:"fqdn"`
	Domain string `out:"domain"`
}

func (p *probe) hostNames() any {
	ctx, cancel := context.WithTimeout(p.call.Ctx, p.timeout)
	defer cancel()
	node := p.call.Kernel.Uname().Node
	f := nameFacts{FQDN: FQDN(ctx, p.call.Network, node)}
	if ctx.Err() != nil {
		p.warnf("The name server did not answer within gather_timeout, so ansible_fqdn is the host's own name, %s.", node)
	}
	_, f.Domain, _ = strings.Cut(f.FQDN, ".")
	return f
}

// FQDN is the fqdn fact of a host with the given name.
// It finds the name's address, and then the first of that address's names to have a dot.
func FQDN(ctx context.Context, network host.Network, name string) string {
	addresses, err := network.LookupHost(ctx, name)
	if err != nil || len(addresses) == 0 {
		return name
	}
	names := network.LookupAddr(ctx, addresses[0])
	if len(names) == 0 {
		return name
	}
	dotted := slices.IndexFunc(names, func(n string) bool { return strings.Contains(strings.TrimSuffix(n, "."), ".") })
	return strings.TrimSuffix(names[max(dotted, 0)], ".")
}

type lsbFacts struct {
	ID          string `out:"id,omitempty"`
	Description string `out:"description,omitempty"`
	Release     string `out:"release,omitempty"`
	Codename    string `out:"codename,omitempty"`
	Major       string `out:"major_release,omitempty"`
}

func (p *probe) lsb() any {
	file, release := p.settings("/etc/lsb-release"), p.osRelease()
	f := lsbFacts{ID: file["DISTRIB_ID"], Description: file["DISTRIB_DESCRIPTION"], Release: file["DISTRIB_RELEASE"], Codename: file["DISTRIB_CODENAME"]}
	switch id := release["ID"]; {
	// The tool only repeats these files here, and older versions of it are written in Python.
	case id == "ubuntu" && f.ID != "", !p.has("lsb_release"):
	case id == "debian":
		f = lsbFacts{ID: "Debian", Description: release["PRETTY_NAME"], Release: cmp.Or(release["VERSION_ID"], "n/a"), Codename: release["VERSION_CODENAME"]}
	default:
		sources := []string{"/etc/lsb-release", osReleaseFile, "/usr/lib/os-release", "/etc/redhat-release"}
		said := pairs(strings.Split(p.outputFrom(sources, "lsb_release", "-a"), "\n"), ":")
		if len(said) > 0 {
			f = lsbFacts{ID: said["Distributor ID"], Description: said["Description"], Release: said["Release"], Codename: said["Codename"]}
		}
	}
	f.Major = before(f.Release, ".")
	return one("lsb", f)
}
