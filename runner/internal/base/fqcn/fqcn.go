// Package fqcn reads the fully qualified collection names of modules, plugins and roles.
package fqcn

import "strings"

// Short drops the prefixes that name Ansible's own content. Another collection's name stays whole.
func Short(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}
