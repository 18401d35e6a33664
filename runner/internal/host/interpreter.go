package host

import "os"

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
