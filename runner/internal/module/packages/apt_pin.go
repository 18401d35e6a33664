package packages

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/module/machine"
)

// forcingPriority is the lowest priority that beats every pin which does not force a version.
const forcingPriority = 1001

// askAptPath returns a setting that names a file (KEY/f) or a folder (KEY/d).
func askAptPath(h *machine.Host, key string) (string, error) {
	out, err := h.About("/etc/apt/apt.conf", "/etc/apt/apt.conf.d").Run("apt-config", "shell", "path", key)
	if err != nil {
		return "", err
	}
	words, err := shell.Split(out.Stdout)
	if err != nil || len(words) != 1 {
		return "", fmt.Errorf("apt-config gives no path for %s", key)
	}
	return filepath.Clean(strings.TrimPrefix(words[0], "path=")), nil
}

// askOffers asks apt for its candidates, given the versions that the specs name. Those are pins that apt reads after the
// host's, so they beat a pin on a whole repository, but not one on that very package.
func (a *aptRun) askOffers(specs []aptSpec) (map[string]*offer, error) {
	var names []string
	var pins strings.Builder
	for _, spec := range specs {
		names = append(names, spec.name)
		if spec.operator == "=" {
			fmt.Fprintf(&pins, "Package: %s\nPin: version %s\nPin-Priority: %d\n\n", a.status.key(spec.name), spec.version, forcingPriority)
		}
	}
	options := machine.Argv{}.Option("-t", a.DefaultRelease)
	if pins.Len() == 0 {
		return a.askPolicyOrRefetch(options, "", names)
	}
	if a.Previewing() {
		hostPins, err := a.readHostPins()
		if err != nil {
			return nil, err
		}
		return a.askPolicyOrRefetch(options, hostPins+pins.String(), names)
	}
	folder, err := a.FS.MkdirTemp("", "hoist-pins-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = a.FS.RemoveAll(folder) }()
	if err := a.linkHostPins(folder); err != nil {
		return nil, err
	}
	if err := a.FS.WriteFile(filepath.Join(folder, "task"), []byte(pins.String()), 0o600); err != nil {
		return nil, err
	}
	return a.askPolicyOrRefetch(options.With("-o", "Dir::Etc::PreferencesParts="+folder), "", names)
}

func (a *aptRun) linkHostPins(folder string) error {
	parts, err := askAptPath(a.Host, "Dir::Etc::PreferencesParts/d")
	if err != nil || !a.FS.IsDir(parts) {
		return err
	}
	entries, err := a.FS.ReadDir(parts)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if err := a.FS.Symlink(filepath.Join(parts, entry.Name()), filepath.Join(folder, "host-"+entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// readHostPins returns the host's pins as one text, in the order in which apt reads them.
func (a *aptRun) readHostPins() (string, error) {
	main, err := askAptPath(a.Host, "Dir::Etc::Preferences/f")
	if err != nil {
		return "", err
	}
	parts, err := askAptPath(a.Host, "Dir::Etc::PreferencesParts/d")
	if err != nil {
		return "", err
	}
	paths := slices.DeleteFunc(a.Glob(parts+"/*"), func(path string) bool {
		extension := filepath.Ext(path)
		return a.FS.IsDir(path) || !isPlainPartName(filepath.Base(path)) || extension != "" && extension != ".pref"
	})
	var pins strings.Builder
	for _, path := range append([]string{main}, paths...) {
		text, err := a.Read(path)
		if err != nil {
			return "", err
		}
		pins.WriteString(text + "\n\n")
	}
	return pins.String(), nil
}

// askPolicyOrRefetch fetches the package lists again if apt cannot read them.
func (a *aptRun) askPolicyOrRefetch(options machine.Argv, pins string, names []string) (map[string]*offer, error) {
	offers, err := askPolicyWith(a.Host, options, pins, names)
	if err == nil || a.Check {
		return offers, err
	}
	if _, unreadable := askApt(a.Host, "apt-cache", "stats"); unreadable == nil {
		return nil, err
	}
	once := updateRetries{Retries: 1}
	if failure := once.update(a.Host, a.LockTimeout); failure != nil {
		return nil, err
	}
	return askPolicyWith(a.Host, options, pins, names)
}
