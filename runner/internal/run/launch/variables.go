package launch

import (
	"os/exec"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/base/version"
)

// runVariables are those that describe the command line.
func runVariables(r *Request) *value.Map {
	p := r.Project
	tags := r.Tags
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	run := value.NewMap(
		"ansible_version", value.NewMap(
			"string", version.Ansible, "full", version.Ansible,
			"major", version.AnsibleMajor, "minor", version.AnsibleMinor, "revision", version.AnsibleRevision,
		),
		"ansible_check_mode", r.Check, "ansible_diff_mode", r.Diff, "ansible_forks", r.Forks, "ansible_verbosity", r.Verbosity,
		"ansible_run_tags", value.Strings(tags), "ansible_skip_tags", value.Strings(r.SkipTags),
		"ansible_inventory_sources", value.Strings(p.Inventory.Sources()), "ansible_config_file", nil,
	)
	if p.Config.File != "" {
		run.Set("ansible_config_file", p.Config.File)
	}
	if limit := p.Inventory.Limit(); limit != "" {
		run.Set("ansible_limit", limit)
	}
	python, err := exec.LookPath("python3")
	if err != nil {
		python = "/usr/bin/python3"
	}
	run.Set("ansible_playbook_python", python)
	return run
}
