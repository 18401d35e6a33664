package system

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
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
	machine.Define(modspec.Spec{
		Name: "mount", Collection: "ansible.posix", Summary: "Mounts file systems, and lists them in fstab.", Rules: rules,
		Traits: modspec.Probed,
	}, mount)
}

// mountPoint is one run of the mount module.
type mountPoint struct {
	*mountParams
	host   *machine.Host
	result *mountResult
	// listed is the entry that fstab had, if any. edited says that the task has changed fstab, and undo takes that back.
	listed *fstabEntry
	edited bool
	undo   func() error
}

func mount(h *machine.Host, p *mountParams) (*mountResult, error) {
	if err := machine.CheckName("path", p.Path); err != nil {
		return nil, err
	}
	if slices.Contains([]string{"mounted", "present", "ephemeral"}, p.State) {
		if err := errors.Join(machine.CheckName("src", p.Source), machine.CheckName("fstype", p.Type)); err != nil {
			return nil, err
		}
	}
	m := &mountPoint{mountParams: p, host: h, result: &mountResult{mountParams: p, AtBoot: "yes"}}
	p.Options, p.FstabPath = cmp.Or(p.Options, "defaults"), cmp.Or(p.FstabPath, defaultFstab)
	if !p.Boot {
		p.Options, m.result.AtBoot = p.Options+",noauto", "no"
	}
	err := m.ensure()
	if err != nil {
		m.result.Changed = false
	}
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
	release, err := fsutil.TakeTurnAt(m.host.Call, "the mount point "+filepath.Clean(m.Path))
	if err != nil {
		return err
	}
	defer release()
	switch m.State {
	case "present", "absent_from_fstab":
		return m.editTable(m.State == "present")
	case "absent":
		return m.ensureAbsent()
	case "unmounted":
		return m.unmount()
	case "remounted":
		return m.ensureRemounted()
	case "ephemeral":
		return m.ensureMounted()
	}
	if err := m.editTable(true); err != nil {
		return err
	}
	if err := m.ensureMounted(); err != nil {
		return errors.Join(err, m.undoEdit())
	}
	return nil
}

func (m *mountPoint) entry() fstabEntry {
	return fstabEntry{m.Source, m.Path, m.Type, m.Options, cmp.Or(m.Dump, "0"), cmp.Or(m.PassNo, "0")}
}

func (m *mountPoint) editTable(present bool) error {
	var before, after string
	err := m.host.Edit(m.FstabPath, func(f *machine.File) (err error) {
		before, after = f.Text, editFstab(f.Text, m.entry(), present)
		if after != before {
			m.result.BackupFile, err = f.SaveWithBackup(after, m.Backup)
		}
		return err
	})
	if m.result.BackupFile != "" {
		m.host.Varies("backup_file")
	}
	m.listed, m.edited = findInFstab(before, m.entry()), err == nil && after != before
	m.result.Changed = m.edited
	m.undo = func() error {
		return m.host.Rewrite(m.FstabPath, func(text string) (string, error) {
			if text == after {
				return before, nil
			}
			return restoreFstab(text, before, m.entry()), nil
		})
	}
	return err
}

// undoEdit puts the entry back as it was, and keeps what others have written since.
func (m *mountPoint) undoEdit() error {
	if !m.edited {
		return nil
	}
	m.edited = false
	return m.undo()
}

func (m *mountPoint) ensureAbsent() error {
	if err := m.editTable(false); err != nil || !filepath.IsAbs(m.Path) { // swap's "none"
		return err
	}
	// What fstab did not list was mounted by something else, such as a unit of systemd.
	if !m.edited {
		stack, err := m.stack()
		if len(stack) > 0 {
			m.host.Warnf("%s stays mounted, as %s does not list it. Use state=unmounted to unmount it.", m.Path, m.FstabPath)
		}
		return err
	}
	if err := m.unmount(); err != nil {
		return errors.Join(err, m.undoEdit())
	}
	if _, isForeseen := m.foreseen(); isForeseen {
		return nil // what the mount hid is unknown
	}
	// A file or a link there is not the mount's to remove.
	info, err := fsutil.Lstat(m.host.FS, m.Path)
	if err != nil || info == nil || !info.IsDir() {
		return err
	}
	return m.host.Remove(m.Path)
}
