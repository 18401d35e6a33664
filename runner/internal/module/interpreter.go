package module

import (
	"os"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/wire"
)

// FindPython returns the path of the first candidate that the host has, or "". It starts none.
// As in Ansible, it goes by the login's PATH, and not by the task's.
func FindPython(candidates []string) string {
	var login Call
	for _, candidate := range candidates {
		if path, err := login.LookPath(candidate); err == nil && IsProgram(path) {
			return path
		}
	}
	return ""
}

// IsProgram reports whether path is a file that may be run.
func IsProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

// reportPython answers a request's question about the host's Python.
func (c *Call) reportPython(data *value.Map) {
	if path := FindPython(c.Pythons); path != "" {
		data.Set(wire.PythonKey, path)
	}
}
