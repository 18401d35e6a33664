// Package version says which release of Ansible hoist follows.
package version

// Ansible is the release of ansible-core whose behaviour hoist follows.
const Ansible = "2.20.3"

// The parts of Ansible.
const (
	AnsibleMajor    = 2
	AnsibleMinor    = 20
	AnsibleRevision = 3
)
