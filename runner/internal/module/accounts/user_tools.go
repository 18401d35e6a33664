package accounts

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/module/machine"
)

func (a *account) removeCommand() machine.Argv {
	tools := toolsOf(a.Host, a.Local)
	if tools == busyBox {
		return machine.Argv{"deluser"}.If(a.userParams.Remove, "--remove-home").With(a.Name)
	}
	return machine.Argv{tools.program("userdel")}.If(a.Force && !a.Local, "-f").If(a.userParams.Remove, "-r").With(a.Name)
}

func (a *account) add(groups *groupChoice) error {
	namesake, err := groups.all.find(fieldName, a.Name)
	if err != nil {
		return err
	}
	tools := toolsOf(a.Host, a.Local)
	argv := a.useraddCommand(tools, namesake != nil)
	if tools == busyBox {
		if argv, err = a.adduserCommand(groups.primary, namesake); err != nil {
			return err
		}
	}
	if a.Home != nil && a.CreateHome {
		if err := a.FS.MkdirAll(filepath.Dir(filepath.Clean(*a.Home)), 0o755); err != nil {
			return err
		}
	}
	return a.Apply(argv.With(a.Name)...)
}

func (a *account) useraddCommand(tools toolset, hasNamesake bool) machine.Argv {
	argv := machine.Argv{tools.program("useradd")}.Option("-u", a.UID).If(a.UID != nil && a.NonUnique, "-o").
		Option("-Z", a.SEUser).Option("-g", a.Group).Option("-c", a.Comment).Option("-d", a.Home).Option("-s", a.Shell).
		If(a.System, "-r").Option("-KUID_MIN=", a.UIDMin).Option("-KUID_MAX=", a.UIDMax)
	if a.Group == nil && hasNamesake {
		// The user's own group cannot be made, as its name is taken.
		argv = argv.If(a.Local, "-n").If(!a.Local, "-N")
	}
	if !a.CreateHome {
		return argv.With("-M")
	}
	return argv.If(!a.Local, "-m").Option("-k", a.Skeleton).Option("-KUMASK=", a.Umask)
}

func (a *account) adduserCommand(primary, namesake record) (machine.Argv, error) {
	if primary == nil && !a.System {
		primary = namesake
	}
	argv := machine.Argv{"adduser", "-D"}.Option("-u", a.UID).Option("-G", primary.text(fieldName)).Option("-g", a.Comment).
		Option("-h", a.Home).Option("-s", a.Shell).Option("-k", a.Skeleton).If(!a.CreateHome, "-H").If(a.System, "-S")
	return argv, notOnBusyBox(map[string]bool{
		"non_unique": a.NonUnique, "seuser": a.SEUser != "", "umask": a.Umask != "", "uid_min": a.UIDMin != nil, "uid_max": a.UIDMax != nil,
	})
}

func (a *account) modify(c *change) error {
	var err error
	if tools := toolsOf(a.Host, a.Local); tools == busyBox {
		err = a.modifyWithBusyBox(c)
	} else {
		err = a.applyAll(a.usermodCommands(c, tools))
	}
	if err != nil || c.hash == nil {
		return err
	}
	return a.ApplyInput(a.Name+":"+*c.hash+"\n", "chpasswd", "-e")
}

func (a *account) applyAll(commands []machine.Argv) error {
	for _, argv := range commands {
		if err := a.Apply(argv...); err != nil {
			return err
		}
	}
	return nil
}

func (a *account) usermodCommands(c *change, tools toolset) []machine.Argv {
	usermod := machine.Argv{tools.program("usermod")}.Option("-u", c.uid).If(c.uid != nil && a.NonUnique, "-o").Option("-g", c.gid).
		Option("-c", c.comment).Option("-d", c.home).If(c.home != nil && a.MoveHome, "-m").Option("-s", c.shell).
		If(c.lock != nil && *c.lock, "-L").If(c.lock != nil && !*c.lock, "-U")
	chage := machine.Argv{tools.program("chage")}.Option("-m", c.minAge).Option("-M", c.maxAge).Option("-W", c.warnDays)
	var commands []machine.Argv
	if tools == libuser {
		chage = chage.Option("-E", c.lastDay).Option("-I", c.inactive)
		for _, name := range c.join {
			commands = append(commands, machine.Argv{"lgroupmod", "-M", a.Name, name})
		}
		for _, name := range c.leave {
			commands = append(commands, machine.Argv{"lgroupmod", "-m", a.Name, name})
		}
	} else {
		usermod = usermod.Option("-e", dateOf(c.lastDay)).Option("-f", c.inactive)
		if c.join != nil || c.leave != nil {
			usermod = usermod.If(a.Append, "-a").With("-G", strings.Join(c.groups, ","))
		}
	}
	for _, argv := range []machine.Argv{usermod, chage} {
		if len(argv) > 1 {
			commands = append(commands, argv.With(a.Name))
		}
	}
	return commands
}

func dateOf(day *int) *string {
	switch {
	case day == nil:
		return nil
	case *day == never:
		return new("")
	}
	return new(time.Unix(int64(*day)*secondsPerDay, 0).UTC().Format(time.DateOnly))
}

// modifyWithBusyBox edits the files for what would need usermod or chage, which BusyBox lacks.
func (a *account) modifyWithBusyBox(c *change) error {
	if err := notOnBusyBox(map[string]bool{"uid": c.uid != nil, "move_home": c.home != nil && a.MoveHome}); err != nil {
		return err
	}
	passwd := numberFields(map[int]*int{fieldPrimary: c.gid})
	for field, text := range map[int]*string{fieldComment: c.comment, fieldHome: c.home, fieldShell: c.shell} {
		if text != nil {
			passwd[field] = *text
		}
	}
	shadow := numberFields(map[int]*int{
		fieldMin: c.minAge, fieldMax: c.maxAge, fieldWarn: c.warnDays, fieldInactive: c.inactive, fieldEnds: c.lastDay,
	})
	var commands []machine.Argv
	for _, name := range c.join {
		commands = append(commands, machine.Argv{"addgroup", a.Name, name})
	}
	for _, name := range c.leave {
		commands = append(commands, machine.Argv{"delgroup", a.Name, name})
	}
	if c.lock != nil {
		commands = append(commands, machine.Argv{"passwd"}.If(*c.lock, "-l").If(!*c.lock, "-u").With(a.Name))
	}
	return errors.Join(rewrite(a.Host, "passwd", a.Name, passwd), rewrite(a.Host, "shadow", a.Name, shadow), a.applyAll(commands))
}

func numberFields(numbers map[int]*int) map[int]string {
	fields := map[int]string{}
	for field, n := range numbers {
		switch {
		case n == nil:
		case *n < 0:
			fields[field] = ""
		default:
			fields[field] = strconv.Itoa(*n)
		}
	}
	return fields
}
