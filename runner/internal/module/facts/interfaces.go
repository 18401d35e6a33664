package facts

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"hoist/runner/internal/base/value"
)

// link is one network interface.
type link struct {
	index           int
	hardwareAddress string

	Device      string      `out:"device,omitempty"`
	MAC         string      `out:"macaddress,omitempty"`
	Permanent   string      `out:"perm_macaddress,omitempty"`
	MTU         int         `out:"mtu,omitempty"`
	Active      *bool       `out:"active,omitempty"`
	Driver      string      `out:"module,omitempty"`
	Type        string      `out:"type,omitempty"`
	Bus         string      `out:"pciid,omitempty"`
	Speed       int         `out:"speed,omitempty"`
	Promiscuous *bool       `out:"promisc,omitempty"`
	IPv4        *ipv4Facts  `out:"ipv4,omitempty"`
	Secondaries []ipv4Facts `out:"ipv4_secondaries,omitempty"`
	IPv6        []ipv6Facts `out:"ipv6,omitempty"`
	OfKind      any         `out:",inline"`
	Offload     any         `out:",inline"`
}

type bridgeFacts struct {
	Ports []string `out:"interfaces"`
	ID    string   `out:"id"`
	STP   bool     `out:"stp"`
}

type bondFacts struct {
	Members   []string `out:"slaves"`
	Mode      string   `out:"mode"`
	Monitor   string   `out:"miimon"`
	Rate      string   `out:"lacp_rate"`
	Primary   string   `out:"primary,omitempty"`
	AllActive *bool    `out:"all_slaves_active,omitempty"`
}

type offloadFacts struct {
	Features     *value.Map `out:"features"`
	Timestamping []string   `out:"timestamping"`
	Filters      []string   `out:"hw_timestamp_filters"`
	Clock        *int       `out:"phc_index,omitempty"`
}

func (p *probe) interfaces() []*link {
	var links []*link
	var asking errgroup.Group
	asking.SetLimit(8)
	hasEthtool := p.has("ethtool")
	// The kernel's order is Ansible's too, and templates that list addresses should not change with the tool.
	for _, name := range p.unsorted("/sys/class/net") {
		l := p.link(name)
		if l.index == 0 {
			continue
		}
		links = append(links, l)
		if hasEthtool {
			asking.Go(func() error {
				l.Offload = parseOffload(p.output("ethtool", "-k", name), p.output("ethtool", "-T", name))
				return nil
			})
		}
	}
	_ = asking.Wait()
	return links
}

func (t tree) link(name string) *link {
	const promiscuous = 0x100
	at := tree{t.fsys, t.path("/sys/class/net/" + name)}
	flags, _ := strconv.ParseUint(at.read("/flags"), 0, 64)
	kinds := map[string]string{"1": "ether", "32": "infiniband", "512": "ppp", "772": "loopback", "65534": "tunnel"}
	l := &link{
		index: at.number("/ifindex"), hardwareAddress: at.read("/address"), Device: name, Permanent: at.read("/bonding_slave/perm_hwaddr"),
		MTU: at.number("/mtu"), Active: new(at.read("/operstate") != "down"), Driver: at.target("/device/driver/module"),
		Type: cmp.Or(kinds[at.read("/type")], "unknown"), Bus: at.target("/device"), Speed: at.number("/speed"), Promiscuous: new(flags&promiscuous != 0),
	}
	if l.hardwareAddress != "00:00:00:00:00:00" {
		l.MAC = l.hardwareAddress
	}
	switch {
	case at.exists("/bridge"):
		l.Type, l.OfKind = "bridge", bridgeFacts{at.list("/brif"), at.read("/bridge/bridge_id"), at.read("/bridge/stp_state") == "1"}
	case at.exists("/bonding"):
		bond := bondFacts{
			Members: strings.Fields(at.read("/bonding/slaves")), Mode: firstWord(at.read("/bonding/mode")),
			Monitor: at.read("/bonding/miimon"), Rate: firstWord(at.read("/bonding/lacp_rate")), Primary: at.read("/bonding/primary"),
		}
		if bond.Primary != "" {
			bond.AllActive = new(at.read("/bonding/all_slaves_active") == "1")
		}
		l.Type, l.OfKind = "bonding", bond
	}
	return l
}

// parseOffload reads what ethtool prints, since the facts use that tool's names for the features.
func parseOffload(features, timestamps string) any {
	if features == "" {
		return nil
	}
	f := offloadFacts{Features: value.NewMap()}
	for line := range strings.Lines(features) {
		if name, state, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
			f.Features.Set(strings.ReplaceAll(name, "-", "_"), state)
		}
	}
	for line := range strings.Lines(timestamps) {
		if name := between(line, "(SOF_TIMESTAMPING_", ")"); name != "" {
			f.Timestamping = append(f.Timestamping, strings.ToLower(name))
		}
		if name := between(line, "(HWTSTAMP_FILTER_", ")"); name != "" {
			f.Filters = append(f.Filters, strings.ToLower(name))
		}
		if index, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(line, "PTP Hardware Clock:"))); err == nil {
			f.Clock = &index
		}
	}
	return f
}
