package facts

import (
	"cmp"
	"strings"

	"hoist/runner/internal/base/value"
)

const dmiFolder = "/sys/devices/virtual/dmi/id/"

// firmware reads the DMI table. A value that is missing, or for root's eyes only, is "NA".
func (p *probe) firmware() any {
	facts := value.NewMap()
	for name := range strings.FieldsSeq(`bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor
		board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version`) {
		facts.Set(name, cmp.Or(p.read(dmiFolder+name), unknown))
	}
	facts.Set("system_vendor", cmp.Or(p.read(dmiFolder+"sys_vendor"), unknown))
	facts.Set("form_factor", formFactor(p.read(dmiFolder+"chassis_type")))
	return facts
}

// formFactor names a chassis type of the SMBIOS specification.
func formFactor(code string) string {
	names := strings.Split("Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,"+
		"Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis,"+
		"Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,"+
		"Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC", ",")
	switch n := atoi(code); {
	case code == "":
		return unknown
	case n >= 0 && n < len(names):
		return names[n]
	}
	return "unknown (" + code + ")"
}
