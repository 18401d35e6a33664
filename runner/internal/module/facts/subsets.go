package facts

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
)

const ansiblePrefix = "ansible_"

// subset is a group of facts that gather_subset can name.
type subset struct {
	name string
	// aliases also select it; needs are gathered with it. Both are separated by spaces.
	aliases, needs string
	minimal        bool
	// foreign subsets run the user's own programs, which gather_timeout does not limit.
	foreign bool
	// Each gatherer returns a struct or map of facts with no prefix, or nil.
	gatherers []func(*probe) any
}

func (s subset) prefix() string {
	if s.foreign && s.name != "local" {
		return s.name + "_"
	}
	return ansiblePrefix
}

func (s subset) names() []string { return append(strings.Fields(s.aliases), s.name) }

func by(gatherers ...func(*probe) any) []func(*probe) any { return gatherers }

func subsets() []subset {
	return []subset{
		{name: "platform", minimal: true, gatherers: by((*probe).platform, (*probe).hostNames, (*probe).pythonVersion),
			aliases: "system kernel kernel_version machine python_version architecture machine_id"},
		{name: "distribution", minimal: true, gatherers: by((*probe).distributionFacts),
			aliases: "distribution_version distribution_release distribution_major_version os_family"},
		{name: "lsb", minimal: true, gatherers: by((*probe).lsb)},
		{name: "selinux", minimal: true, gatherers: by((*probe).selinux)},
		{name: "apparmor", minimal: true, gatherers: by((*probe).apparmor)},
		{name: "fips", minimal: true, gatherers: by((*probe).fips)},
		{name: "python", minimal: true, gatherers: by((*probe).python)},
		{name: "caps", minimal: true, gatherers: by((*probe).capabilities), aliases: "system_capabilities system_capabilities_enforced"},
		{name: "pkg_mgr", minimal: true, needs: "distribution", gatherers: by(func(p *probe) any { return one("pkg_mgr", PackageManager(p.fsys)) })},
		{name: "service_mgr", minimal: true, needs: "platform distribution",
			gatherers: by(func(p *probe) any { return one("service_mgr", ServiceManager(p.call)) })},
		{name: "cmdline", minimal: true, gatherers: by((*probe).kernelArguments)},
		{name: "date_time", minimal: true, gatherers: by((*probe).dateTime)},
		{name: "env", minimal: true, gatherers: by((*probe).environment)},
		{name: "ssh_pub_keys", minimal: true, gatherers: by((*probe).hostKeys),
			aliases: "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public"},
		{name: "user", minimal: true, gatherers: by((*probe).user),
			aliases: "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids"},
		{name: "dns", minimal: true, gatherers: by((*probe).resolver)},
		{name: "local", minimal: true, foreign: true, gatherers: by((*probe).local)},
		{name: "chroot", gatherers: by((*probe).chroot), aliases: "is_chroot"},
		{name: "loadavg", gatherers: by((*probe).load)},
		{name: "systemd", gatherers: by((*probe).systemd)},
		{name: "virtual", gatherers: by((*probe).virtualization),
			aliases: "virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host"},
		{name: "hardware", needs: "platform", aliases: "processor processor_cores processor_count mounts devices",
			gatherers: by((*probe).processors, (*probe).memory, (*probe).firmware, (*probe).devices, (*probe).uptime, (*probe).lvm, (*probe).mounts)},
		{name: "network", needs: "platform distribution", gatherers: by((*probe).network),
			aliases: "interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses"},
		{name: "fibre_channel_wwn", gatherers: by((*probe).fibreChannel)},
		{name: "iscsi", gatherers: by((*probe).iscsi)},
		{name: "nvme", gatherers: by((*probe).nvme)},
		{name: "facter", foreign: true, gatherers: by((*probe).facter)},
		{name: "ohai", foreign: true, gatherers: by((*probe).ohai)},
	}
}

// choose reads gather_subset. A subset that is named beats any exclusion, and so does one that a chosen subset needs.
func choose(terms []string) ([]subset, error) {
	all := subsets()
	valid := []string{"all", "min"}
	for _, s := range all {
		valid = append(valid, s.names()...)
	}
	for _, term := range terms {
		if !strings.HasPrefix(term, "!") && !slices.Contains(valid, term) {
			slices.Sort(valid)
			return nil, diag.Errorf(diag.Pos{}, "Bad subset '%s' given to Ansible. gather_subset options allowed: %s",
				term, strings.Join(valid, ", ")).WithHint(diag.Suggest(term, valid))
		}
	}
	var wanted []string
	for _, s := range all {
		if s.wanted(terms) {
			wanted = append(append(wanted, s.name), strings.Fields(s.needs)...)
		}
	}
	return slices.DeleteFunc(all, func(s subset) bool { return !slices.Contains(wanted, s.name) }), nil
}

func (s subset) wanted(terms []string) bool {
	has := func(term string) bool { return slices.Contains(terms, term) }
	switch {
	case slices.ContainsFunc(s.names(), has):
		return true
	case has("!" + s.name):
		return false
	case s.minimal && !has("!min"):
		return true
	// "all" also names each alias, and "!min" does not take those back.
	case s.minimal && s.aliases == "":
		return false
	}
	return has("all") && !has("!all")
}
