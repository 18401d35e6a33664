package fsutil

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

const (
	contextXattr  = "security.selinux"
	policyDefault = "_default"
)

// selinuxEnabled looks each time, because a task may install or remove the configuration.
func selinuxEnabled(fsys host.FS) bool {
	return host.SELinuxLoaded() && fsys.Exists("/etc/selinux/config")
}

// Context returns a file's SELinux context, or "" where SELinux is off.
func Context(fsys host.FS, path string) string {
	if !selinuxEnabled(fsys) {
		return ""
	}
	label, _ := fsys.Xattr(path, contextXattr)
	return strings.TrimRight(string(label), "\x00")
}

// RestoreContext gives the file at path the context that the policy has for name, if SELinux is on and has one.
func RestoreContext(c *host.Call, path, name string) error {
	if !selinuxEnabled(c.FS) || hasFixedContext(c.FS, path) {
		return nil
	}
	// Without the policy's tools, the file keeps the context that it took from its folder.
	if label, _ := policyContext(c, name); label != "" && label != Context(c.FS, path) {
		return setContext(c.FS, path, label)
	}
	return nil
}

func policyContext(c *host.Call, path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	question := host.Command{Argv: []string{"matchpathcon", "-n", absolute}}.InCLocale()
	out, err := c.Must(question.Asking("/etc/selinux"))
	if label := strings.TrimSpace(out.Stdout); strings.Contains(label, ":") {
		return label, err
	}
	return "", err
}

func setContext(fsys host.FS, path, label string) error {
	if err := fsys.SetXattr(path, contextXattr, []byte(label+"\x00")); err != nil {
		return fmt.Errorf("invalid selinux context: %s: %w", label, err)
	}
	return nil
}

func (a *Attrs) hasContext() bool {
	return a.SEUser != "" || a.SERole != "" || a.SEType != "" || a.SELevel != ""
}

// applyContext labels the file at path, which is or will be called name.
func (a *Attrs) applyContext(c *host.Call, path, name string, changes *Changes) error {
	if !a.hasContext() || !selinuxEnabled(c.FS) || hasFixedContext(c.FS, path) {
		return nil
	}
	asked := []string{a.SEUser, a.SERole, a.SEType, a.SELevel}
	var policy string
	if slices.Contains(asked, policyDefault) {
		var err error
		policy, err = policyContext(c, name)
		if err != nil {
			return fmt.Errorf("cannot find the default SELinux context of %s: %w", name, err)
		}
	}
	current := Context(c.FS, path)
	wanted := mergeContext(current, policy, asked)
	if wanted == current {
		return nil
	}
	changes.Add("secontext", value.Strings(contextParts(current)), value.Strings(contextParts(wanted)))
	if c.Check {
		return nil
	}
	return setContext(c.FS, path, wanted)
}

// contextParts cuts a context into user, role, type and level. The level may hold colons.
func contextParts(label string) []string { return strings.SplitN(label, ":", 4) }

func mergeContext(current, policy string, asked []string) string {
	parts, defaults := contextParts(current), contextParts(policy)
	if current == "" {
		parts = []string{"system_u", "object_r", "unlabeled_t", "s0"}
	}
	for i := range parts {
		if asked[i] != policyDefault && asked[i] != "" {
			parts[i] = asked[i]
		} else if asked[i] == policyDefault && policy != "" && i < len(defaults) {
			parts[i] = defaults[i]
		}
	}
	return strings.Join(parts, ":")
}
