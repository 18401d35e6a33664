package accounts

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

func (a *account) remove() error {
	tools := toolsOf(a.Host, a.Local)
	withHome := a.userParams.Remove
	argv := machine.Argv{tools.program("userdel")}.If(a.Force && !a.Local, "-f").If(withHome, "-r")
	if tools == busyBox {
		argv = machine.Argv{"deluser"}.If(withHome, "--remove-home")
	}
	removed := host.AccountChange{Action: host.RemoveAccount, Database: host.Passwd, Name: a.Name, WithHome: withHome, Force: a.Force}
	return apply(a.Host, removed, argv.With(a.Name))
}

func (a *account) add(groups *groupChoice) error {
	namesake, err := groups.all.Find(a.Call, host.FieldName, a.Name)
	if err != nil {
		return err
	}
	tools := toolsOf(a.Host, a.Local)
	argv := a.useraddCommand(tools, namesake != nil)
	if tools == busyBox {
		argv, err = a.adduserCommand(groups.primary, namesake)
		if err != nil {
			return err
		}
	}
	if a.Home != nil && a.CreateHome {
		if err := a.FS.MkdirAll(filepath.Dir(filepath.Clean(*a.Home)), 0o755); err != nil {
			return err
		}
	}
	added := host.AccountChange{
		Action: host.AddAccount, Database: host.Passwd, Name: a.Name,
		AccountFields: host.AccountFields{ID: a.UID, Comment: a.Comment, Home: a.Home, Shell: a.Shell},
		System:        a.System, OwnGroup: a.Group == nil && namesake == nil, WithHome: a.CreateHome, Skeleton: a.Skeleton,
		Umask: a.Umask, LowestID: a.UIDMin, HighestID: a.UIDMax, NonUnique: a.NonUnique, SEUser: a.SEUser,
	}
	if groups.primary != nil {
		added.PrimaryGroup = new(groups.primary.Number(host.FieldID))
	}
	return apply(a.Host, added, argv.With(a.Name))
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

func (a *account) adduserCommand(primary, namesake host.Account) (machine.Argv, error) {
	if primary == nil && !a.System {
		primary = namesake
	}
	argv := machine.Argv{"adduser", "-D"}.Option("-u", a.UID).Option("-G", primary.Text(host.FieldName)).Option("-g", a.Comment).
		Option("-h", a.Home).Option("-s", a.Shell).Option("-k", a.Skeleton).If(!a.CreateHome, "-H").If(a.System, "-S")
	return argv, notOnBusyBox(map[string]bool{
		"non_unique": a.NonUnique, "seuser": a.SEUser != "", "umask": a.Umask != "", "uid_min": a.UIDMin != nil, "uid_max": a.UIDMax != nil,
	})
}

func (a *account) modify(c *change) error {
	modified := host.AccountChange{
		Action: host.ModifyAccount, Database: host.Passwd, Name: a.Name, AccountFields: c.AccountFields, WithHome: c.Home != nil && a.MoveHome,
		NonUnique: a.NonUnique,
	}
	modified.Hash = nil // set last, once all else has worked
	var err error
	if tools := toolsOf(a.Host, a.Local); tools == busyBox {
		err = a.modifyWithBusyBox(c, modified)
	} else {
		err = apply(a.Host, modified, a.usermodCommands(c, tools)...)
	}
	if err != nil || c.Hash == nil || a.Check {
		return err
	}
	return a.setHash(*c.Hash)
}

// setHash keeps the hash off the command line.
func (a *account) setHash(hash string) error {
	change := host.AccountChange{Action: host.ModifyAccount, Database: host.Passwd, Name: a.Name, AccountFields: host.AccountFields{Hash: &hash}}
	chpasswd := host.Command{Argv: []string{"chpasswd", "-e"}, Stdin: strings.NewReader(a.Name + ":" + hash + "\n")}
	return a.Accounts.Change(a.Call, change, chpasswd)
}

func (a *account) usermodCommands(c *change, tools toolset) []machine.Argv {
	usermod := machine.Argv{tools.program("usermod")}.Option("-u", c.ID).If(c.ID != nil && a.NonUnique, "-o").Option("-g", c.PrimaryGroup).
		Option("-c", c.Comment).Option("-d", c.Home).If(c.Home != nil && a.MoveHome, "-m").Option("-s", c.Shell).
		If(c.Locked != nil && *c.Locked, "-L").If(c.Locked != nil && !*c.Locked, "-U")
	chage := machine.Argv{tools.program("chage")}.Option("-m", c.MinAge).Option("-M", c.MaxAge).Option("-W", c.WarnDays)
	var commands []machine.Argv
	if tools == libuser {
		chage = chage.Option("-E", c.LastDay).Option("-I", c.Inactive)
		for _, name := range c.Join {
			commands = append(commands, machine.Argv{"lgroupmod", "-M", a.Name, name})
		}
		for _, name := range c.Leave {
			commands = append(commands, machine.Argv{"lgroupmod", "-m", a.Name, name})
		}
	} else {
		usermod = usermod.Option("-e", dateOf(c.LastDay)).Option("-f", c.Inactive)
		if c.Join != nil || c.Leave != nil {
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
func (a *account) modifyWithBusyBox(c *change, modified host.AccountChange) error {
	if err := notOnBusyBox(map[string]bool{"uid": c.ID != nil, "move_home": c.Home != nil && a.MoveHome}); err != nil {
		return err
	}
	passwd := numberFields(map[int]*int{host.FieldPrimary: c.PrimaryGroup})
	for field, text := range map[int]*string{host.FieldComment: c.Comment, host.FieldHome: c.Home, host.FieldShell: c.Shell} {
		if text != nil {
			passwd[field] = *text
		}
	}
	shadow := numberFields(map[int]*int{
		host.FieldMin: c.MinAge, host.FieldMax: c.MaxAge, host.FieldWarn: c.WarnDays, host.FieldInactive: c.Inactive, host.FieldEnds: c.LastDay,
	})
	var commands []machine.Argv
	for _, name := range c.Join {
		commands = append(commands, machine.Argv{"addgroup", a.Name, name})
	}
	for _, name := range c.Leave {
		commands = append(commands, machine.Argv{"delgroup", a.Name, name})
	}
	if c.Locked != nil {
		commands = append(commands, machine.Argv{"passwd"}.If(*c.Locked, "-l").If(!*c.Locked, "-u").With(a.Name))
	}
	return errors.Join(rewrite(a.Host, host.Passwd, a.Name, passwd), rewrite(a.Host, host.Shadow, a.Name, shadow), apply(a.Host, modified, commands...))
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
