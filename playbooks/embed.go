// Package playbooks holds the bridge's playbooks, built into the binary.
package playbooks

import "embed"

// Files are the playbooks.
//
//go:embed *.yaml
var Files embed.FS
