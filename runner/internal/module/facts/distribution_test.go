package facts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/moduletest"
)

type files = map[string]string

func TestDistributions(t *testing.T) {
	// Each key is name, version, major, minor, release, family and package manager.
	for want, samples := range map[string]files{
		"Debian|12.9|12|9|bookworm|Debian|apt": {
			"os": `PRETTY_NAME="Debian GNU/Linux 12 (bookworm)";NAME="Debian GNU/Linux";VERSION_ID="12";VERSION_CODENAME=bookworm;ID=debian`, "etc/debian_version": "12.9\n"},
		"Debian|forky/sid|forky/sid||forky|Debian|apt": {
			"os": `PRETTY_NAME="Debian GNU/Linux forky/sid";VERSION_CODENAME=forky;ID=debian`, "etc/debian_version": "forky/sid\n"},
		"Ubuntu|24.04|24||noble|Debian|apt": {
			"os": `NAME="Ubuntu";VERSION_ID="24.04";VERSION="24.04.1 LTS (Noble Numbat)";VERSION_CODENAME=noble;ID=ubuntu;ID_LIKE=debian`, "etc/debian_version": "trixie/sid"},
		"Ubuntu|14.04|14||trusty|Debian|apt": {
			"os": `NAME="Ubuntu";VERSION="14.04.6 LTS, Trusty Tahr";ID=ubuntu;VERSION_ID="14.04"`, "etc/lsb-release": "DISTRIB_CODENAME=trusty\n"},
		"Ubuntu|14.04|14||Trusty Tahr|Debian|apt": {"os": `NAME="Ubuntu";VERSION="14.04.6 LTS, Trusty Tahr";ID=ubuntu;VERSION_ID="14.04"`},
		"Linux Mint|21.3|21||virginia|Debian|apt": {
			"os": `NAME="Linux Mint";ID=linuxmint;ID_LIKE="ubuntu debian";VERSION_ID="21.3";VERSION_CODENAME=virginia;UBUNTU_CODENAME=jammy`},
		"RedHat|9.4|9||Plow|RedHat|dnf": {
			"os": `NAME="Red Hat Enterprise Linux";VERSION="9.4 (Plow)";ID="rhel";VERSION_ID="9.4"`, "usr/bin/dnf": "",
			"etc/redhat-release": "Red Hat Enterprise Linux release 9.4 (Plow)"},
		"Rocky|9.4|9||Blue Onyx|RedHat|dnf": {
			"os": `NAME="Rocky Linux";VERSION="9.4 (Blue Onyx)";ID="rocky";VERSION_ID="9.4"`, "usr/bin/dnf": "", "usr/bin/apt-get": "",
			"etc/redhat-release": "Rocky Linux release 9.4 (Blue Onyx)"},
		"AlmaLinux|8.10|8||Cerulean Leopard|RedHat|dnf": {
			"os": `NAME="AlmaLinux";VERSION="8.10 (Cerulean Leopard)";ID="almalinux";VERSION_ID="8.10"`, "usr/bin/microdnf": "",
			"etc/redhat-release": "AlmaLinux release 8.10 (Cerulean Leopard)"},
		"OracleLinux|9.3|9||NA|RedHat|dnf": {
			"os": `NAME="Oracle Linux Server";VERSION="9.3";ID="ol";VERSION_ID="9.3"`, "usr/bin/dnf": "",
			"etc/oracle-release": "Oracle Linux Server release 9.3", "etc/redhat-release": "Red Hat Enterprise Linux release 9.3 (Plow)"},
		"CentOS|7.9|7||Core|RedHat|yum": {
			"os": `NAME="CentOS Linux";VERSION="7 (Core)";ID="centos";VERSION_ID="7"`, "usr/bin/yum": "", "etc/redhat-release": "CentOS Linux release 7.9.2009 (Core)"},
		"CentOS|9|9||Stream|RedHat|dnf": {
			"os": `NAME="CentOS Stream";VERSION="9";ID="centos";VERSION_ID="9"`, "usr/bin/dnf": "", "etc/redhat-release": "CentOS Stream release 9"},
		"Fedora|41|41|||RedHat|dnf5": {
			"os": `NAME="Fedora Linux";VERSION="41 (Server Edition)";ID=fedora;VERSION_ID=41;VERSION_CODENAME=""`, "usr/bin/dnf": "-> dnf5", "usr/bin/dnf5": "",
			"etc/redhat-release": "Fedora release 41 (Forty One)"},
		"Amazon|2023|2023|NA|NA|RedHat|dnf": {
			"os": `NAME="Amazon Linux";VERSION="2023";ID="amzn";VERSION_ID="2023"`, "usr/bin/dnf": "",
			"etc/system-release": "Amazon Linux release 2023.6.20241010 (Amazon Linux)"},
		"SLES|15.5|15||5|Suse|zypper": {
			"os": `NAME="SLES";VERSION="15-SP5";VERSION_ID="15.5";ID="sles";ID_LIKE="suse"`, "usr/bin/zypper": ""},
		"SLES_SAP|15|15||0|Suse|zypper": {
			"os": `NAME="SLES";VERSION_ID="15";ID="sles";ID_LIKE="suse"`, "usr/bin/zypper": "", "etc/products.d/baseproduct": "-> SLES_SAP.prod"},
		"openSUSE Leap|15.6|15||6|Suse|zypper": {
			"os": `NAME="openSUSE Leap";ID="opensuse-leap";VERSION_ID="15.6"`, "usr/bin/zypper": ""},
		"Alpine|3.20.3|3||NA|Alpine|apk": {
			"os": `NAME="Alpine Linux";ID=alpine;VERSION_ID=3.20.3`, "etc/alpine-release": "3.20.3\n", "sbin/apk": ""},
		"Archlinux|NA|NA||NA|Archlinux|pacman": {
			"os": `NAME="Arch Linux";ID=arch;BUILD_ID=rolling`, "etc/arch-release": "", "usr/bin/pacman": ""},
		"Flatcar|4081.2.0|4081||NA|Flatcar|unknown": {
			"os": `NAME="Flatcar Container Linux by Kinvolk";ID=flatcar;ID_LIKE=coreos;VERSION=4081.2.0;VERSION_ID=4081.2.0`},
		"SL-Micro|6.1|6||NA|Suse|zypper": {
			"os": `NAME="SL-Micro";ID=sl-micro;ID_LIKE="suse";VERSION_ID="6.1"`, "usr/bin/zypper": ""},
		"Devuan|5|5||daedalus|Debian|apt": {
			"os": `PRETTY_NAME="Devuan GNU/Linux 5 (daedalus)";NAME="Devuan GNU/Linux";ID=devuan;VERSION_ID="5"`},
		"OtherLinux|NA|NA||NA|OtherLinux|unknown": {},
	} {
		samples["etc/os-release"] = strings.ReplaceAll(samples["os"], ";", "\n")
		root := tree{host.Real().FS, moduletest.Tree(t, samples)}
		d := root.distribution()
		assert.Equal(t, want, strings.Join([]string{d.Name, d.Version, d.Major, d.Minor, d.Release, d.Family, root.packageManager(d.Family)}, "|"))
	}
}
