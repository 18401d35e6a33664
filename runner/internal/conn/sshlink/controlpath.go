package sshlink

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/conn/sshconf"
)

// overridesControlPath reports whether Ansible would give ssh a ControlPath of its own, in place of the configuration's.
func (t Target) overridesControlPath() bool {
	args := strings.ToLower(t.Args + " " + t.CommonArgs + " " + t.ExtraArgs)
	return strings.Contains(args, "controlpersist") && !strings.Contains(args, "controlpath")
}

// usesControlPath reports whether the configured ControlPath counts. Where Ansible would override it,
// a master that is already there is only the last resort.
func (s *system) usesControlPath(ctx context.Context, settings *sshconf.Settings, denied bool) bool {
	if !settings.Multiplexed || !s.target.overridesControlPath() {
		return settings.Multiplexed
	}
	return denied && s.hasOwnMaster(ctx)
}

// hasOwnMaster reports whether a master is logged in as this link's user. All users share a path that lacks %r.
func (s *system) hasOwnMaster(ctx context.Context) bool {
	check := slices.Concat(s.args, []string{"-O", "check", s.target.Host})
	if exec.CommandContext(ctx, s.program(), check...).Run() != nil {
		return false
	}
	ask := slices.Concat([]string{"-o", "BatchMode=yes"}, s.args, []string{"-T", s.target.Host, "id -un"})
	answer, err := exec.CommandContext(ctx, s.program(), ask...).Output()
	return err == nil && strings.HasSuffix("\n"+string(answer), "\n"+s.user+"\n") // a login script may print first
}

// socketFolder returns the folder for temporary files, unless ssh could not name a socket there.
func socketFolder() string {
	const longest = 56 // a socket's path has 103 bytes at most, and ssh adds to the name that it is given
	folder := os.TempDir()
	if len(folder) > longest || !filepath.IsAbs(folder) || strings.ContainsAny(folder, `%$"\`) {
		return "/tmp"
	}
	return folder
}
