package system

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/facts"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

type hostnameParams struct {
	Name string `arg:"name,required" doc:"The host's new name. /etc/hosts is not edited."`
	Use  string `arg:"use" choices:"alpine,darwin,debian,freebsd,generic,macos,macosx,openbsd,openrc,redhat,sles,solaris,systemd" doc:"Where the name is kept. By default it is detected. Only the Linux choices work."`
}

type hostnameResult struct {
	machine.Result
	Name string `out:"name"`
}

// naming is how a kind of system keeps its name.
type naming struct {
	stored setting
	// live is false where the name takes effect at the next boot.
	live, systemd bool
}

func init() {
	machine.Define(modspec.Spec{
		Name: "hostname", Summary: "Sets the host's name, and the facts that hold it.", Traits: modspec.SetsFacts,
		Notes: "Without systemd, only `alpine` and `generic` rename the running system. Only systemd and /etc/hostname were tried on a real system.",
	}, machine.InTurn("the host's name", hostname))
}

func namingOf(h *machine.Host, use string) (naming, error) {
	plain := setting{path: "/etc/hostname"}
	redHat := setting{path: "/etc/sysconfig/network", variable: "HOSTNAME"}
	switch auto := use == ""; {
	case use == "systemd" || use == "debian" || auto && h.RunsSystemd():
		return naming{stored: plain, live: true, systemd: true}, nil
	case use == "alpine" || use == "generic" || auto && h.FS.Exists("/etc/alpine-release"):
		return naming{stored: plain, live: true}, nil
	case use == "openrc" || auto && h.FS.Exists("/etc/conf.d/hostname"):
		return naming{stored: setting{path: "/etc/conf.d/hostname", variable: "hostname", quoted: true}}, nil
	case use == "redhat" || auto && redHat.get(h) != "":
		return naming{stored: redHat}, nil
	case use == "sles":
		return naming{stored: setting{path: "/etc/HOSTNAME"}}, nil
	case auto:
		return naming{stored: plain}, nil
	}
	return naming{}, fmt.Errorf("use=%s is not for Linux, the only system that hoist manages", use)
}

func hostname(h *machine.Host, p *hostnameParams) (*hostnameResult, error) {
	if err := machine.CheckName("name", p.Name); err != nil {
		return nil, err
	}
	n, err := namingOf(h, p.Use)
	if err != nil {
		return nil, err
	}
	before, err := n.rename(h, p.Name)
	if err != nil {
		return nil, err
	}
	result := &hostnameResult{Name: p.Name}
	result.Changed = before != p.Name
	if result.Changed {
		result.Change = &host.Diff{Before: "hostname = " + before + "\n", After: "hostname = " + p.Name + "\n"}
	}
	fqdn := facts.FQDN(h.Ctx, h.Network, runningName(h))
	short, _, _ := strings.Cut(p.Name, ".")
	_, domain, _ := strings.Cut(fqdn, ".")
	result.Facts = value.NewMap("ansible_hostname", short, "ansible_nodename", p.Name, "ansible_fqdn", fqdn, "ansible_domain", domain)
	return result, nil
}

func runningName(h *machine.Host) string {
	name, renamed := h.Kept(host.HostnameKey)
	if renamed {
		return name
	}
	return setting{path: "/proc/sys/kernel/hostname"}.get(h)
}

// rename returns the name that was wrong, or the new one if none was.
func (n naming) rename(h *machine.Host, name string) (before string, err error) {
	const kernelLimit = 64
	if n.live && len(name) > kernelLimit {
		return "", errors.New("name cannot be longer than 64 characters")
	}
	running := runningName(h)
	before = n.stored.get(h)
	if before != name {
		err = n.store(h, name)
	}
	switch {
	case err != nil || !n.live || running == name:
		return before, err
	case n.systemd:
		err = h.Apply("hostnamectl", "--transient", "set-hostname", name)
	default:
		err = h.Apply("hostname", name)
	}
	if err == nil && foresees(h) {
		h.Forecast.Keep(host.HostnameKey, name, wire.Everyone)
		foresee(h, event.Modify, "hostname", name, "was "+running)
	}
	return running, err
}

func (n naming) store(h *machine.Host, name string) error {
	if !n.systemd {
		return n.stored.set(h, name)
	}
	err := h.Apply("hostnamectl", "--pretty", "--static", "set-hostname", name)
	if err == nil && foresees(h) {
		return h.Write(n.stored.path, name+"\n")
	}
	return err
}
