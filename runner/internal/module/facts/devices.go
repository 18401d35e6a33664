package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/value"
)

// deviceLinks gives each kernel name its other names.
type deviceLinks struct {
	IDs     map[string][]string `out:"ids"`
	UUIDs   map[string][]string `out:"uuids"`
	Labels  map[string][]string `out:"labels"`
	Masters map[string][]string `out:"masters"`
}

// extent is what disks and partitions share.
type extent struct {
	Links      map[string][]string `out:"links"`
	Sectors    int                 `out:"sectors"`
	SectorSize any                 `out:"sectorsize"`
	Size       string              `out:"size"`
	Holders    []string            `out:"holders"`
}

type disk struct {
	extent
	Virtual    int                  `out:"virtual"`
	Vendor     *string              `out:"vendor"`
	Model      *string              `out:"model"`
	SASAddress *string              `out:"sas_address"`
	SASHandle  *string              `out:"sas_device_handle"`
	Serial     string               `out:"serial,omitempty"`
	WWN        string               `out:"wwn,omitempty"`
	Removable  *string              `out:"removable"`
	Discard    *string              `out:"support_discard"`
	Rotational *string              `out:"rotational"`
	Scheduler  string               `out:"scheduler_mode"`
	Controller string               `out:"host"`
	Partitions map[string]partition `out:"partitions"`
}

type partition struct {
	extent
	Start string  `out:"start"`
	UUID  *string `out:"uuid"`
}

func (p *probe) devices() any {
	names := p.list("/sys/block")
	links := deviceLinks{p.linksIn("/dev/disk/by-id"), p.linksIn("/dev/disk/by-uuid"), p.linksIn("/dev/disk/by-label"), map[string][]string{}}
	for _, name := range names {
		for _, member := range p.list("/sys/block/" + name + "/slaves") {
			links.Masters[member] = append(links.Masters[member], name)
		}
	}
	controllers := sync.OnceValue(func() map[string]string { return pairs(strings.Split(p.output("lspci", "-D"), "\n"), " ") })
	disks := map[string]disk{}
	for _, name := range names {
		d := p.disk(name, links)
		place, _ := p.call.FS.Readlink(p.path("/sys/block/" + name))
		for step := range strings.SplitSeq(place, "/") {
			if len(step) == len("0000:00:00.0") && step[4] == ':' {
				d.Controller = controllers()[step]
			}
		}
		disks[name] = d
	}
	return value.NewMap("devices", value.From(disks), "device_links", value.From(links))
}

func (t tree) linksIn(folder string) map[string][]string {
	links := map[string][]string{}
	for _, name := range t.list(folder) {
		if target := t.target(folder + "/" + name); target != "" {
			links[target] = append(links[target], name)
		}
	}
	return links
}

func (t tree) disk(name string, links deviceLinks) disk {
	at := "/sys/block/" + name
	// Ansible calls every disk virtual on the kernels of today.
	d := disk{
		extent: t.extent(at, name, links), Virtual: 1, Vendor: t.optional(at + "/device/vendor"), Model: t.optional(at + "/device/model"),
		SASAddress: t.optional(at + "/device/sas_address"), SASHandle: t.optional(at + "/device/sas_device_handle"),
		Serial: t.read(at + "/device/serial"), Removable: t.optional(at + "/removable"), Discard: t.optional(at + "/queue/discard_granularity"),
		Rotational: t.optional(at + "/queue/rotational"), Scheduler: between(t.read(at+"/queue/scheduler"), "[", "]"),
		Partitions: map[string]partition{},
	}
	// SCSI disks keep the serial number behind a header of four bytes.
	if page := t.read(at + "/device/vpd_pg80"); d.Serial == "" && len(page) > 4 {
		d.Serial = strings.Trim(page[4:], " \x00")
	}
	if t.read(at+"/queue/discard_max_hw_bytes") == "0" {
		d.Discard = new("0")
	}
	if i := slices.IndexFunc(links.IDs[name], func(id string) bool { return strings.HasPrefix(id, "wwn-") }); i >= 0 {
		d.WWN = strings.TrimPrefix(links.IDs[name][i], "wwn-")
	}
	for _, child := range t.list(at) {
		if !strings.HasPrefix(child, name) {
			continue
		}
		part := partition{extent: t.extent(at+"/"+child, child, links), Start: t.read(at + "/" + child + "/start")}
		if uuids := links.UUIDs[child]; len(uuids) > 0 {
			part.UUID = &uuids[0]
		}
		d.Partitions[child] = part
	}
	return d
}

func (t tree) extent(at, name string, links deviceLinks) extent {
	// The kernel counts in these units, whatever the device's own.
	const kernelSector = 512
	bytes, sectorSize := t.number(at+"/size")*kernelSector, t.read(at+"/queue/logical_block_size")
	e := extent{
		Links:   map[string][]string{"ids": links.IDs[name], "uuids": links.UUIDs[name], "labels": links.Labels[name], "masters": links.Masters[name]},
		Sectors: bytes / cmp.Or(atoi(sectorSize), kernelSector), SectorSize: sectorSize, Size: humanSize(bytes),
	}
	if sectorSize == "" {
		e.SectorSize = kernelSector
	}
	for _, holder := range t.list(at + "/holders") {
		if strings.HasPrefix(holder, "dm-") {
			e.Holders = append(e.Holders, cmp.Or(t.read(at+"/holders/"+holder+"/dm/name"), holder))
		}
	}
	return e
}

func humanSize(bytes int) string {
	size, unit := float64(bytes), "Bytes"
	for _, larger := range []string{"KB", "MB", "GB", "TB", "PB", "EB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	return fmt.Sprintf("%.2f %s", size, unit)
}
