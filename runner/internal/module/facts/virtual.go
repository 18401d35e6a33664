package facts

import (
	"slices"
	"strings"
)

type virtualFacts struct {
	Type    string   `out:"virtualization_type"`
	Role    string   `out:"virtualization_role"`
	GuestOf []string `out:"virtualization_tech_guest"`
	HostOf  []string `out:"virtualization_tech_host"`
}

// sign is evidence of one technology.
type sign struct {
	technology string
	seen       bool
}

// note records what was seen. The first sign decides the type, so containers are noted before what they run on.
func (f *virtualFacts) note(role string, signs ...sign) {
	list := &f.GuestOf
	if role == "host" {
		list = &f.HostOf
	}
	for _, s := range signs {
		if s.seen && f.Type == unknown {
			f.Type, f.Role = s.technology, role
		}
		if s.seen && !slices.Contains(*list, s.technology) {
			*list = append(*list, s.technology)
		}
	}
}

func (p *probe) virtualization() any {
	f := virtualFacts{Type: unknown, Role: unknown}
	f.note("guest", p.containerSigns()...)
	f.note("guest", sign{"container", len(f.GuestOf) > 0})
	controlsXen := strings.Contains(p.read("/proc/xen/capabilities"), "control_d")
	f.note("host", sign{"openvz", p.exists("/proc/vz") && p.exists("/proc/bc") && !p.exists("/proc/lve")}, sign{"xen", controlsXen})
	f.note("guest", sign{"xen", p.exists("/proc/xen") && !controlsXen})
	f.note("guest", p.hypervisorSigns()...)
	modules := "\n" + p.read("/proc/modules")
	loaded := func(name string) bool { return strings.Contains(modules, "\n"+name+" ") }
	f.note("host", sign{"kvm", loaded("kvm")}, sign{"virtualbox", loaded("vboxdrv")})
	f.note("guest", sign{"kvm", loaded("virtio")})
	f.note("host", sign{"kvm", p.exists("/dev/kvm")})
	return f
}

func (t tree) containerSigns() []sign {
	groups, announced := t.read("/proc/1/cgroup"), t.read("/run/systemd/container")
	variable := pairs(strings.Split(t.read("/proc/1/environ"), "\x00"), "=")["container"]
	return []sign{
		{"docker", strings.Contains(groups, "/docker/") || strings.Contains(groups, "/docker-")},
		{"lxc", strings.Contains(groups, "/lxc/") || strings.Contains(groups, "/machine.slice/machine-lxc")},
		{"containerd", strings.Contains(groups, "/system.slice/containerd.service")},
		{"lxc", strings.HasPrefix(variable, "lxc")},
		{"podman", variable == "podman"},
		{"container", variable != ""},
		{"openvz", t.exists("/proc/vz") && !t.exists("/proc/bc") && !t.exists("/proc/lve")},
		{announced, announced != ""},
		{"docker", t.exists("/.dockerenv") || t.exists("/.dockerinit")},
	}
}

func (t tree) hypervisorSigns() []sign {
	product, vendor, bios := t.read(dmiFolder+"product_name"), t.read(dmiFolder+"sys_vendor"), t.read(dmiFolder+"bios_vendor")
	processors := t.read("/proc/cpuinfo")
	among := func(text string, names ...string) bool { return slices.Contains(names, text) }
	return []sign{
		{"kvm", among(product, "KVM", "KVM Server", "Bochs", "AHV", "CloudStack KVM Hypervisor")},
		{"oVirt", vendor == "oVirt"},
		{"RHV", vendor == "Red Hat" && t.read(dmiFolder+"product_family") == "RHV"},
		{"RHEV", vendor == "Red Hat" && product == "RHEV Hypervisor"},
		{"VMware", strings.HasPrefix(product, "VMware")},
		{"openstack", among(product, "OpenStack Compute", "OpenStack Nova")},
		{"xen", bios == "Xen"},
		{"virtualbox", bios == "innotek GmbH"},
		{"kvm", among(bios, "Amazon EC2", "DigitalOcean", "Hetzner", "Linode")},
		{"kvm", among(vendor, "QEMU", "Amazon EC2", "DigitalOcean", "Google", "Scaleway", "Nutanix")},
		{"KubeVirt", vendor == "KubeVirt"},
		{"VirtualPC", vendor == "Microsoft Corporation"},
		{"parallels", strings.HasPrefix(vendor, "Parallels")},
		{"openstack", vendor == "OpenStack Foundation"},
		{"kvm", strings.Contains(processors, "QEMU Virtual CPU")},
		{"uml", strings.Contains(processors, "User Mode Linux")},
		{"bhyve", strings.Contains(product, "BHYVE")},
	}
}
