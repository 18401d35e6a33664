package facts

import "strings"

type lvmFacts struct {
	Logical  map[string]logicalVolume  `out:"lvs"`
	Groups   map[string]volumeGroup    `out:"vgs"`
	Physical map[string]physicalVolume `out:"pvs"`
}

type volumeGroup struct {
	Size          string                   `out:"size_g"`
	Free          string                   `out:"free_g"`
	LogicalCount  string                   `out:"num_lvs"`
	PhysicalCount string                   `out:"num_pvs"`
	Logical       map[string]logicalVolume `out:"lvs"`
}

type logicalVolume struct {
	Size  string `out:"size_g"`
	Group string `out:"vg,omitempty"`
}

type physicalVolume struct {
	Size  string `out:"size_g"`
	Free  string `out:"free_g"`
	Group string `out:"vg"`
}

func (p *probe) lvm() any {
	if p.call.Process.Getuid() != 0 || !p.has("vgs") {
		return one("lvm", "N/A")
	}
	return one("lvm", p.volumes())
}

func (p *probe) volumes() lvmFacts {
	f := lvmFacts{map[string]logicalVolume{}, map[string]volumeGroup{}, map[string]physicalVolume{}}
	for _, row := range p.lvmReport("vgs", "vg_name,vg_size,vg_free,lv_count,pv_count") {
		f.Groups[row[0]] = volumeGroup{row[1], row[2], row[3], row[4], map[string]logicalVolume{}}
	}
	for _, row := range p.lvmReport("lvs", "lv_name,lv_size,vg_name") {
		f.Logical[row[0]] = logicalVolume{Size: row[1], Group: row[2]}
		if group, ok := f.Groups[row[2]]; ok {
			group.Logical[row[0]] = logicalVolume{Size: row[1]}
		}
	}
	for _, row := range p.lvmReport("pvs", "pv_name,pv_size,pv_free,vg_name") {
		if mapped := p.read("/sys/block/" + strings.TrimPrefix(row[0], "/dev/") + "/dm/name"); mapped != "" {
			row[0] = "/dev/mapper/" + mapped
		}
		f.Physical[row[0]] = physicalVolume{row[1], row[2], row[3]}
	}
	return f
}

func (p *probe) lvmReport(program, columns string) [][]string {
	argv := []string{program, "--noheadings", "--nosuffix", "--units", "g", "--separator", ",", "-o", columns}
	if p.call.Previewing() {
		// A report otherwise writes locks, hints and copies of the metadata.
		argv = append(argv, "--readonly", "--config", `devices { hints = "none" } backup { backup = 0 archive = 0 }`)
	}
	var rows [][]string
	for line := range strings.Lines(p.outputFrom([]string{"/etc/lvm"}, argv...)) {
		if strings.Count(line, ",") == strings.Count(columns, ",") {
			rows = append(rows, strings.Split(strings.TrimSpace(line), ","))
		}
	}
	return rows
}

func (p *probe) fibreChannel() any {
	var ports []string
	for _, adapter := range p.list("/sys/class/fc_host") {
		ports = append(ports, strings.TrimPrefix(p.read("/sys/class/fc_host/"+adapter+"/port_name"), "0x"))
	}
	return one("fibre_channel_wwn", ports)
}

func (p *probe) iscsi() any {
	return one("iscsi_iqn", p.settings("/etc/iscsi/initiatorname.iscsi")["InitiatorName"])
}

func (p *probe) nvme() any {
	for _, line := range p.lines("/etc/nvme/hostnqn") {
		if strings.HasPrefix(line, "nqn.") {
			return one("hostnqn", line)
		}
	}
	return one("hostnqn", "")
}
