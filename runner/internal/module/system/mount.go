package system

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/machine"
)

const defaultFstab = "/etc/fstab"

type mountParams struct {
	Path      string `arg:"path,required,path" alias:"name" out:"name" doc:"The mount point."`
	State     string `arg:"state,required" choices:"absent,absent_from_fstab,mounted,present,unmounted,remounted,ephemeral" doc:"present and absent_from_fstab edit fstab; unmounted, remounted and ephemeral act on the mount; mounted and absent do both."`
	Source    string `arg:"src,path" out:"src,omitempty" doc:"The device, share or folder to mount."`
	Type      string `arg:"fstype" out:"fstype,omitempty" doc:"The kind of file system."`
	Options   string `arg:"opts" out:"opts" doc:"The mount options. 'defaults' by default."`
	HideOpts  bool   `arg:"opts_no_log" default:"false" doc:"Keep the options out of the result, as they hold a password."`
	Dump      string `arg:"dump" default:"0" out:"dump" doc:"The fifth field of fstab."`
	PassNo    string `arg:"passno" default:"0" out:"passno" doc:"The order in which it is checked at boot; 0 is never."`
	Boot      bool   `arg:"boot" default:"true" doc:"Mount it at boot. false adds noauto."`
	FstabPath string `arg:"fstab" out:"fstab" doc:"The table. /etc/fstab by default."`
	Backup    bool   `arg:"backup" default:"false" doc:"Keep a dated copy of the table."`
}

type mountResult struct {
	module.Result
	*mountParams
	AtBoot     string `out:"boot"`
	BackupFile string `out:"backup_file"`
}

func init() {
	var rules modspec.Rules
	for _, state := range []string{"mounted", "present", "ephemeral"} {
		rules.If = append(rules.If, modspec.RequiredIf{Param: "state", Value: state, Needs: []string{"src", "fstype"}})
	}
	machine.Define(modspec.Spec{Name: "mount", Collection: "ansible.posix", Summary: "Mounts file systems, and lists them in fstab.", Rules: rules}, mount)
}

// mountPoint is one run of the mount module.
type mountPoint struct {
	*mountParams
	host   *machine.Host
	result *mountResult
}

func mount(h *machine.Host, p *mountParams) (*mountResult, error) {
	if err := machine.CheckName("path", p.Path); err != nil {
		return nil, err
	}
	m := &mountPoint{mountParams: p, host: h, result: &mountResult{mountParams: p, AtBoot: "yes"}}
	p.Options, p.FstabPath = cmp.Or(p.Options, "defaults"), cmp.Or(p.FstabPath, defaultFstab)
	if !p.Boot {
		p.Options, m.result.AtBoot = p.Options+",noauto", "no"
	}
	err := m.ensure()
	if p.HideOpts {
		const hidden = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
		if err != nil {
			err = errors.New(strings.ReplaceAll(err.Error(), p.Options, hidden))
		}
		p.Options = hidden
	}
	return m.result, err
}

func (m *mountPoint) ensure() error {
	// Two tasks that both found nothing mounted would mount twice.
	release, err := m.host.TakeTurnAt("the mount point " + filepath.Clean(m.Path))
	if err != nil {
		return err
	}
	defer release()
	switch m.State {
	case "present", "absent_from_fstab":
		_, err := m.editTable(m.State == "present")
		return err
	case "absent":
		return m.ensureAbsent()
	case "unmounted":
		return m.unmount()
	case "remounted":
		return m.remount()
	}
	return m.ensureMounted()
}

// editTable returns a function that puts the entry back as it was, and keeps what others have written since.
func (m *mountPoint) editTable(present bool) (undo func() error, err error) {
	wanted := fstabEntry{m.Source, m.Path, m.Type, m.Options, cmp.Or(m.Dump, "0"), cmp.Or(m.PassNo, "0")}
	for i := range wanted {
		wanted[i] = escapeField(wanted[i])
	}
	var before, after string
	var changed bool
	err = m.host.Edit(m.FstabPath, func(f *machine.File) (err error) {
		before = f.Text
		after, changed = editFstab(before, wanted, present)
		if changed {
			m.result.BackupFile, err = f.SaveWithBackup(after, m.Backup)
		}
		return err
	})
	if err != nil || !changed {
		return func() error { return nil }, err
	}
	m.result.Changed = true
	return func() error {
		return m.host.Rewrite(m.FstabPath, func(text string) (string, error) {
			if text == after {
				return before, nil
			}
			return restoreFstab(text, before, wanted), nil
		})
	}, nil
}

// mountedSource returns the source of the last mount on the path.
func (m *mountPoint) mountedSource() (source string, mounted bool) {
	text, _ := m.host.Read("/proc/self/mounts")
	// The folder itself is not looked at unless it must be, as a dead server would hang that.
	for _, resolve := range []func(string) string{filepath.Clean, fsutil.RealPath} {
		path := resolve(m.host.Path(m.Path))
		for _, line := range slices.Backward(machine.Lines(text)) {
			if fields := strings.Fields(line); len(fields) > 1 && m.host.Path(unescapeField(fields[1])) == path {
				return unescapeField(fields[0]), true
			}
		}
	}
	return "", false
}

// isSource reports whether what is mounted is the task's source, by name, through a link, or as a bind mount.
func (m *mountPoint) isSource(mounted string) bool {
	device := m.Source
	if tag, name, ok := strings.Cut(device, "="); ok {
		device = "/dev/disk/by-" + strings.ToLower(tag) + "/" + strings.Trim(name, `"`)
	}
	if mounted == m.Source || fsutil.RealPath(device) == fsutil.RealPath(mounted) {
		return true
	}
	from, fromErr := os.Stat(m.host.Path(m.Source))
	here, hereErr := os.Stat(m.host.Path(m.Path))
	return fromErr == nil && hereErr == nil && os.SameFile(from, here)
}

func (m *mountPoint) run(doing string, argv machine.Argv) error {
	if err := m.host.Apply(argv.With(m.host.Path(m.Path))...); err != nil {
		return fmt.Errorf("Error %s %s: %w", doing, m.Path, err)
	}
	m.result.Changed = true
	return nil
}

func (m *mountPoint) mountCommand(options ...string) machine.Argv {
	ephemeral := m.State == "ephemeral"
	if m.Options != "defaults" && (ephemeral || m.State == "remounted") {
		options = append(options, m.Options)
	}
	return machine.Argv{"mount"}.Option("-o", strings.Join(options, ",")).
		If(ephemeral, "-t", m.Type, m.Source).If(!ephemeral && m.FstabPath != defaultFstab, "-T", m.host.Path(m.FstabPath))
}

func (m *mountPoint) unmount() error {
	if _, mounted := m.mountedSource(); !mounted {
		return nil
	}
	return m.run("unmounting", machine.Argv{"umount"})
}

// remount falls back on a fresh mount, unless that would lose options that fstab does not have.
func (m *mountPoint) remount() error {
	err := m.run("remounting", m.mountCommand("remount"))
	if err == nil || m.State == "remounted" && m.Options != "defaults" {
		return err
	}
	if unmountErr := m.run("unmounting", machine.Argv{"umount"}); unmountErr != nil {
		return errors.Join(err, unmountErr)
	}
	return m.run("mounting", m.mountCommand())
}

func (m *mountPoint) ensureAbsent() error {
	undo, err := m.editTable(false)
	if err != nil || !m.result.Changed {
		return err
	}
	if err := m.unmount(); err != nil {
		// With the entry gone, the next run would see nothing to do.
		m.result.Changed = false
		return errors.Join(err, undo())
	}
	if !filepath.IsAbs(m.Path) { // swap's "none"
		return nil
	}
	return m.host.Remove(m.Path)
}

func (m *mountPoint) ensureMounted() (err error) {
	undo := func() error { return nil }
	if m.State == "mounted" {
		if undo, err = m.editTable(true); err != nil {
			return err
		}
	}
	switch source, mounted := m.mountedSource(); {
	case !mounted:
		err = m.mountAfresh()
	case m.State == "ephemeral" && !m.isSource(source):
		err = fmt.Errorf("%s is already mounted with a different source, %s: unmount it first", m.Path, source)
	case m.State == "ephemeral" || m.result.Changed:
		if err = m.remount(); err == nil && !m.isSource(source) {
			m.host.Warnf("%s was remounted, which keeps its source, %s. To change that, unmount it first.", m.Path, source)
		}
	}
	if err != nil {
		m.result.Changed = false
		return errors.Join(err, undo())
	}
	return nil
}

func (m *mountPoint) mountAfresh() error {
	var made []string
	for folder := filepath.Clean(m.Path); !m.host.Exists(folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		made = append(made, folder)
	}
	var err error
	if made != nil {
		_, err = fsutil.MakeDirs(m.host.Call, m.host.Path(m.Path), nil)
	}
	if err == nil {
		err = m.run("mounting", m.mountCommand())
	}
	if err != nil {
		for _, folder := range made {
			_ = m.host.Remove(folder)
		}
	}
	return err
}
