package cli

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/base/version"
)

// release and commit may be set with -ldflags "-X hoist/runner/cli.release=...". The commit is otherwise the one that Go recorded.
var release, commit = "0.1.0", ""

func describeBuild() string {
	revision := commit
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = cmp.Or(revision, setting.Value[:min(12, len(setting.Value))])
			}
		}
	}
	details := runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH
	if revision != "" {
		details = "commit " + revision + ", " + details
	}
	return release + " (" + details + ")"
}

// printVersion answers to an Ansible name in Ansible's layout, because scripts read their versions and paths from it.
func (a *app) printVersion(program string) error {
	if ansibleCommands[program] == "" {
		return a.print("hoist %s\n  follows ansible-core %s\n", describeBuild(), version.Ansible)
	}
	if err := a.LoadConfig(""); err != nil {
		return err
	}
	return a.print(`%s [core %s]
  config file = %s
  configured module search path = %s
  ansible collection location = %s
  executable location = %s
  hoist version = %s
`, program, version.Ansible, cmp.Or(a.Config.File, "None"), value.Repr(value.Strings(a.Config.ModulePath)),
		strings.Join(a.Config.CollectionsPaths, ":"), executable(), describeBuild())
}

// executable returns the path of this program.
func executable() string {
	path, _ := os.Executable()
	return cmp.Or(path, os.Args[0])
}
