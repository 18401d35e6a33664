package conn

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/conn/become"
)

var becomeMethods = []string{become.Sudo, become.Su}

// CheckBecomeMethod refuses a become plugin that hoist lacks.
func CheckBecomeMethod(name string) error {
	if slices.Contains(becomeMethods, fqcn.Short(name)) {
		return nil
	}
	return unknownPlugin("become", name, becomeMethods, becomeMethods)
}

func resolveBecome(s *settings) become.Method {
	cfg, options, keywords := s.config, s.options, &s.keywords
	wanted := options.Become || cfg.Become
	if keywords.Become != nil {
		wanted = *keywords.Become
	}
	if !s.flag(wanted, "ansible_become") {
		return become.Method{}
	}
	name := s.text(cmp.Or(keywords.BecomeMethod, options.BecomeMethod, cfg.BecomeMethod), "ansible_become_method")
	s.fail(CheckBecomeMethod(name))
	if s.err != nil {
		return become.Method{}
	}
	m := become.Method{Name: become.Su, User: cfg.SuUser, Exe: cfg.SuExe, Flags: cfg.SuFlags, Password: cfg.SuPass}
	if fqcn.Short(name) == become.Sudo {
		m = become.Method{Name: become.Sudo, User: cfg.SudoUser, Exe: cfg.SudoExe, Flags: cfg.SudoFlags, Password: cfg.SudoPass}
		m.Dir = s.text(cfg.SudoChdir, "ansible_sudo_chdir")
	}
	own := "ansible_" + m.Name
	m.User = cmp.Or(s.text(cmp.Or(keywords.BecomeUser, options.BecomeUser, m.User, cfg.BecomeUser), "ansible_become_user", own+"_user"), "root")
	m.Exe = s.text(cmp.Or(keywords.BecomeExe, m.Exe, cfg.BecomeExe), "ansible_become_exe", own+"_exe")
	m.Flags = s.text(cmp.Or(keywords.BecomeFlags, m.Flags, cfg.BecomeFlags), "ansible_become_flags", own+"_flags")
	m.Password = s.text(cmp.Or(options.BecomePassword, m.Password, cfg.BecomePass), "ansible_become_password", "ansible_become_pass", own+"_pass")
	// The prompt takes one line, and the rest would be read as the task.
	m.Password = strings.TrimRight(m.Password, "\r\n")
	if strings.Contains(m.Password, "\n") {
		s.fail(errors.New("the become password has more than one line"))
	}
	return m
}
