package loginwatch

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/protocol/wire"
)

// moduleFiles are what the modules that shape or refuse a session read, besides the files that their arguments name.
var moduleFiles = map[string][]string{
	"pam_limits.so":    {"/etc/security/limits.conf", "/etc/security/limits.d/*.conf"},
	"pam_env.so":       {"/etc/security/pam_env.conf", "/etc/environment"},
	"pam_umask.so":     {"/etc/default/login"},
	"pam_group.so":     {"/etc/security/group.conf"},
	"pam_access.so":    {"/etc/security/access.conf", "/etc/security/access.d/*.conf"},
	"pam_time.so":      {"/etc/security/time.conf"},
	"pam_cap.so":       {"/etc/security/capability.conf"},
	"pam_namespace.so": {"/etc/security/namespace.conf", "/etc/security/namespace.d/*.conf"},
}

// moduleReach is for the modules that run a program or ask a server.
var moduleReach = map[string]wire.Reach{
	"pam_exec.so": wire.OnTheHost, "pam_script.so": wire.OnTheHost, "pam_python.so": wire.OnTheHost,
	"pam_sss.so": wire.Anywhere, "pam_ldap.so": wire.Anywhere, "pam_krb5.so": wire.Anywhere, "pam_winbind.so": wire.Anywhere,
}

var fileArguments = []string{"conf", "conffile", "envfile", "accessfile", "file"}

// addService watches a PAM service as it applies to a user.
func (w *Watch) addService(name string, user nss.User) { w.addStack(name, user, 0) }

func (w *Watch) addStack(name string, user nss.User, depth int) {
	if depth > maxDepth {
		return
	}
	for _, line := range w.readStack(name) {
		words := strings.Fields(line)
		for i, word := range words {
			if slices.Contains([]string{"@include", "include", "substack"}, word) && i+1 < len(words) {
				w.addStack(words[i+1], user, depth+1)
			}
			w.addModuleFiles(word, user)
			w.noteModule(word)
		}
	}
}

// readStack finds a service as PAM does: the system's own file comes before the vendor's.
func (w *Watch) readStack(name string) []string {
	if filepath.IsAbs(name) {
		lines, _ := w.read(name)
		return lines
	}
	lines, err := w.read("/etc/pam.d/" + name)
	if err != nil {
		lines, _ = w.read("/usr/lib/pam.d/" + name)
	}
	return lines
}

func (w *Watch) addModuleFiles(word string, user nss.User) {
	argument, path, _ := strings.Cut(word, "=")
	if slices.Contains(fileArguments, argument) && filepath.IsAbs(path) {
		w.add(path)
	}
	if word == "user_readenv=1" {
		w.add(user.Home + "/.pam_environment")
	}
	w.miss(moduleReach[filepath.Base(word)])
	for _, pattern := range moduleFiles[filepath.Base(word)] {
		w.add(w.expand(pattern)...)
	}
}

// expand returns the paths that a pattern stands for. Only its last part may have wildcards.
func (w *Watch) expand(pattern string) []string {
	if !strings.ContainsAny(filepath.Base(pattern), "*?[") {
		return []string{pattern}
	}
	paths, _ := w.list(filepath.Dir(pattern), filepath.Base(pattern))
	return paths
}
