package system

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// mountOptions are in the order in which they were written. A later one beats an earlier one.
type mountOptions []string

func splitOptions(text string) mountOptions {
	quoted := false
	return strings.FieldsFunc(text, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ',' && !quoted
	})
}

func (o mountOptions) has(option string) bool { return slices.Contains(o, option) }

func (o mountOptions) isBind() bool { return o.has("bind") || o.has("rbind") }

func (o mountOptions) value(name string) (text string, found bool) {
	for _, option := range slices.Backward(o) {
		if text, found := strings.CutPrefix(option, name+"="); found {
			return strings.Trim(text, `"`), true
		}
	}
	return "", false
}

// last returns the last option that is among the choices, or "".
func (o mountOptions) last(choices ...string) string {
	for _, option := range slices.Backward(o) {
		if slices.Contains(choices, option) {
			return option
		}
	}
	return ""
}

// spelledOut adds the flags that an option such as `user` implies.
func (o mountOptions) spelledOut() (all mountOptions) {
	for _, option := range o {
		switch option {
		case "user", "users":
			all = append(all, "noexec", "nosuid", "nodev")
		case "owner", "group":
			all = append(all, "nosuid", "nodev")
		}
		all = append(all, option)
	}
	return all
}

// switches are the flags that the kernel shows, each with the option that takes it off.
func switches(wanted mountOptions, live *liveMount) [][2]string {
	pairs := [][2]string{{"ro", "rw"}, {"nosuid", "suid"}, {"nodev", "dev"}, {"noexec", "exec"}, {"nodiratime", "diratime"}, {"nosymfollow", "symfollow"}}
	if wanted.isBind() || live.isServed() {
		return pairs
	}
	return append(pairs, [2]string{"sync", "async"}, [2]string{"lazytime", "nolazytime"})
}

// drift returns the options that the mount lacks, as a remount takes them. Only what the task names is compared, since
// systemd, the kernel or another task may have added a flag, and only what the kernel shows as it was given.
func (m *mountPoint) drift(table mountTable, live *liveMount) (lacking mountOptions) {
	if live.kind == "autofs" || kindFamily(live.kind) == "fuse" { // a FUSE program takes the options that it likes
		return nil
	}
	wanted := splitOptions(m.Options).spelledOut()
	current := slices.Concat(live.flags, live.shared)
	// inherited are the flags that a fresh mount has whatever it is told.
	var inherited mountOptions
	if wanted.isBind() {
		current = live.flags
		inherited = cmp.Or(table.holding(m.host.FS, m.Source), live).flags
	} else if m.isReadOnlyMedium(live) {
		inherited = mountOptions{"ro"}
	}
	for _, pair := range switches(wanted, live) {
		on, off := pair[0], pair[1]
		asked := wanted.last(on, off)
		if asked == on && !current.has(on) || asked == off && current.has(on) && !inherited.has(on) {
			lacking = append(lacking, asked)
		}
	}
	asked := askedAtime(wanted)
	if asked != "" && asked != shownAtime(live) && (asked != "relatime" || !inherited.has("noatime")) {
		lacking = append(lacking, asked)
	}
	if wanted.isBind() {
		return lacking
	}
	return append(lacking, m.valueDrift(wanted, live)...)
}

// remountFlags returns the flags that a remount must be given beside the entry's, as it drops those that it is not given.
// A new entry is all that the mount is to have, as in Ansible. Under an old one, what others have added stays.
func (m *mountPoint) remountFlags(live *liveMount) (flags mountOptions) {
	wanted := splitOptions(m.Options).spelledOut()
	keepsOthers := !m.edited && m.State != "ephemeral"
	for _, pair := range switches(wanted, live) {
		isSet := live.flags.has(pair[0]) || !wanted.isBind() && live.shared.has(pair[0])
		if keepsOthers && isSet && wanted.last(pair[0], pair[1]) == "" {
			flags = append(flags, pair[0])
		}
	}
	// The kernel keeps all the access time flags if it is given none of them, and none otherwise.
	atime := shownAtime(live)
	if m.edited && m.listed != nil && askedAtime(splitOptions(m.listed.options)) != "" {
		atime = "relatime"
	}
	return append(flags, cmp.Or(askedAtime(wanted), atime))
}

func (m *mountPoint) isReadOnlyMedium(live *liveMount) bool {
	if !live.flags.has("ro") {
		return false
	}
	protected, _ := m.host.Read("/sys/dev/block/" + live.device + "/ro")
	return protected == "1\n" || slices.Contains([]string{"iso9660", "udf", "squashfs", "erofs", "cramfs", "romfs"}, live.kind) ||
		live.kind == "overlay" && live.shared.has("ro")
}

func shownAtime(live *liveMount) string {
	return cmp.Or(live.flags.last("noatime", "relatime"), "strictatime")
}

// askedAtime follows the kernel, for which strictatime beats noatime, and that beats relatime, in any order.
func askedAtime(wanted mountOptions) string {
	switch {
	case wanted.last("strictatime", "nostrictatime") == "strictatime":
		return "strictatime"
	case wanted.last("noatime", "atime") == "noatime":
		return "noatime"
	}
	return wanted.last("relatime")
}

// valueDrift compares the options of the file system itself.
func (m *mountPoint) valueDrift(wanted mountOptions, live *liveMount) (lacking mountOptions) {
	for _, name := range []string{"size", "nr_inodes", "hidepid", "errors", "commit"} {
		asked, isGiven := wanted.value(name)
		if isGiven && !m.hasValue(live, name, asked) {
			lacking = append(lacking, name+"="+asked)
		}
	}
	return lacking
}

func (m *mountPoint) hasValue(live *liveMount, name, asked string) bool {
	shown, isShown := live.shared.value(name)
	switch {
	case live.kind == "tmpfs" && (name == "size" || name == "nr_inodes"):
		amount, isAmount := parseAmount(asked)
		if !isAmount {
			return true
		}
		usage, err := m.host.FS.Statfs(live.path)
		if err != nil {
			return true
		}
		page := uint64(m.host.Kernel.PageSize())
		return name == "size" && usage.Blocks == (amount+page-1)/page || name == "nr_inodes" && usage.Inodes == amount
	case live.kind == "proc" && name == "hidepid":
		names := strings.NewReplacer("0", "off", "1", "noaccess", "2", "invisible", "4", "ptraceable")
		return names.Replace(cmp.Or(shown, "0")) == names.Replace(asked)
	}
	return !isShown || kindFamily(live.kind) != "ext" || shown == asked || asked == "0"
}

// parseAmount reads a number such as 512m. A percentage is none.
func parseAmount(text string) (amount uint64, ok bool) {
	digits := strings.TrimRight(text, "kKmMgGtT")
	amount, err := strconv.ParseUint(digits, 0, 64)
	if unit := strings.ToLower(text[len(digits):]); unit != "" {
		amount <<= 10 * (1 + strings.Index("kmgt", unit))
	}
	return amount, err == nil
}
