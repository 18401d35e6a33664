package facts

import (
	"cmp"
	"runtime"
	"strings"
	"unicode"

	"hoist/runner/internal/host"
)

// unknown is what Ansible reports for a fact that the host does not give.
const unknown = "NA"

// Distribution names a host's operating system as Ansible does. A field that the host does not give is "NA".
type Distribution struct {
	Name    string `out:"distribution"`
	Version string `out:"distribution_version"`
	Major   string `out:"distribution_major_version"`
	Minor   string `out:"distribution_minor_version,omitempty"`
	// Release is the code name, such as bookworm.
	Release string `out:"distribution_release"`
	Family  string `out:"os_family"`
	origin
}

// origin is the file that named the distribution.
type origin struct {
	File    string `out:"distribution_file_path,omitempty"`
	Variety string `out:"distribution_file_variety,omitempty"`
	Parsed  bool   `out:"distribution_file_parsed,omitempty"`
	Marker  string `out:"distribution_file_search_string,omitempty"`
}

const osReleaseFile = "/etc/os-release"

func hostDistribution(fsys host.FS) Distribution {
	if runtime.GOOS == "darwin" {
		return tree{fsys, ""}.macOS()
	}
	return tree{fsys, ""}.distribution()
}

func (p *probe) distributionFacts() any {
	found := hostDistribution(p.fsys)
	if found.Family == "Darwin" {
		found.Release = p.call.Kernel.Uname().Release
	}
	return found
}

func (t tree) osRelease() map[string]string {
	if release := t.settings(osReleaseFile); len(release) > 0 {
		return release
	}
	return t.settings("/usr/lib/os-release")
}

// lsbRelease is what the program of that name would print. Without the program, Ansible takes nothing from the file.
// An old Ubuntu has its short code name nowhere else.
func (t tree) lsbRelease(release map[string]string) map[string]string {
	if release["ID"] != "ubuntu" && !t.exists("/usr/bin/lsb_release") {
		return nil
	}
	return t.settings("/etc/lsb-release")
}

func (t tree) distribution() Distribution {
	release := t.osRelease()
	lsb := t.lsbRelease(release)
	d := Distribution{
		Name:    cmp.Or(release["NAME"], capitalized(lsb["DISTRIB_ID"]), "OtherLinux"),
		Version: cmp.Or(release["VERSION_ID"], lsb["DISTRIB_RELEASE"]),
		Release: codename(release, lsb),
	}
	if release["ID"] != "" && !t.exists(osReleaseFile) {
		d.Name = capitalized(release["ID"])
	}
	if len(release) > 0 {
		d.origin = origin{File: osReleaseFile, Variety: unknown, Parsed: true}
	}
	for _, recognise := range []func(*Distribution, tree, map[string]string) bool{
		(*Distribution).amazon, (*Distribution).redHat, (*Distribution).ownFile, (*Distribution).suse,
		(*Distribution).debian, (*Distribution).imageBased,
	} {
		if recognise(&d, t, release) {
			break
		}
	}
	d.Version = cmp.Or(d.Version, release["VERSION"], unknown)
	d.Major = cmp.Or(d.Major, before(d.Version, "."))
	d.Family = familyOf(d.Name)
	return d
}

func capitalized(name string) string {
	first := min(1, len(name))
	return strings.ToUpper(name[:first]) + strings.ToLower(name[first:])
}

func codename(release, lsb map[string]string) string {
	for _, key := range []string{"VERSION_CODENAME", "UBUNTU_CODENAME"} {
		if name, ok := release[key]; ok {
			return name
		}
	}
	if name := between(release["VERSION"], "(", ")"); name != "" && !strings.ContainsFunc(name, unicode.IsDigit) {
		return name
	}
	_, afterComma, _ := strings.Cut(release["VERSION"], ", ") // 14.04.6 LTS, Trusty Tahr
	return cmp.Or(lsb["DISTRIB_CODENAME"], afterComma, unknown)
}

func (t tree) macOS() Distribution {
	_, rest, _ := strings.Cut(t.read("/System/Library/CoreServices/SystemVersion.plist"), "<key>ProductVersion</key>")
	version := cmp.Or(between(rest, "<string>", "</string>"), unknown)
	return Distribution{Name: "MacOSX", Family: "Darwin", Version: version, Major: before(version, ".")}
}

// familyOf knows the names that Ansible knows. Any other system is a family of its own.
func familyOf(name string) string {
	for _, family := range []struct{ name, members string }{
		{"Debian", "Debian|Ubuntu|Raspbian|Neon|KDE neon|Linux Mint|Linux Mint Debian Edition|SteamOS|Devuan|Kali|Parrot|" +
			"Cumulus Linux|Pop!_OS|Pardus GNU/Linux|Uos|Deepin|OSMC|Univention Corporate Server"},
		{"RedHat", "RedHat|RHEL|Fedora|CentOS|Rocky|AlmaLinux|OracleLinux|Amazon|Scientific|SLC|Ascendos|CloudLinux|PSBM|OVS|OEL|" +
			"Virtuozzo|XenServer|Alibaba|EulerOS|openEuler|TencentOS|EuroLinux|Kylin Linux Advanced Server|MIRACLE"},
		{"Suse", "SuSE|SLES|SLED|SLES_SAP|SUSE_LINUX|SL-Micro|ALP-Dolomite|openSUSE|openSUSE Leap|openSUSE Tumbleweed|openSUSE MicroOS"},
		{"Archlinux", "Archlinux|Antergos|Manjaro"},
		{"Gentoo", "Gentoo|Funtoo"},
		{"Mandrake", "Mandrake|Mandriva"},
		{"ClearLinux", "Clear Linux OS|Clear Linux Mix"},
	} {
		if strings.Contains("|"+family.members+"|", "|"+name+"|") {
			return family.name
		}
	}
	return name
}
