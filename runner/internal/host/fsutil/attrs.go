// Package fsutil is what every module that touches files shares: attributes, the atomic write, checksums and diffs.
package fsutil

import (
	"fmt"
	"io/fs"
	"syscall"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

// Attrs are the parameters that describe a file apart from its content. A module embeds them in its own.
// An empty field leaves the file as it is. Attrs remembers the accounts that it looks up, so it serves one goroutine.
type Attrs struct {
	Owner        string `arg:"owner" doc:"The name or number of the user that owns the file."`
	Group        string `arg:"group" doc:"The name or number of the file's group."`
	Mode         any    `arg:"mode" doc:"Permissions, as quoted octal ('0644') or in chmod's symbolic form (u=rw,go=r)."`
	SEUser       string `arg:"seuser" doc:"The user of the SELinux context; _default takes the policy's."`
	SERole       string `arg:"serole" doc:"The role of the SELinux context; _default takes the policy's."`
	SEType       string `arg:"setype" doc:"The type of the SELinux context; _default takes the policy's."`
	SELevel      string `arg:"selevel" doc:"The level of the SELinux context; _default takes the policy's."`
	Attributes   string `arg:"attributes" alias:"attr" doc:"Flags as chattr takes them: +i adds, -i removes, and i alone sets exactly."`
	UnsafeWrites *bool  `arg:"unsafe_writes" null:"checked" doc:"Overwrites the file in place where it cannot be replaced by a rename, as with a bind mount."`

	owner, group knownID
}

// Changes lists the attributes that differed. The zero value means none.
type Changes struct{ Before, After *value.Map }

// Any reports whether anything differed.
func (ch Changes) Any() bool { return ch.After.Len() > 0 }

// Add records one difference.
func (ch *Changes) Add(name string, before, after any) {
	if ch.After == nil {
		ch.Before, ch.After = value.NewMap(), value.NewMap()
	}
	ch.Before.Set(name, before)
	ch.After.Set(name, after)
}

// Merge records other's differences too.
func (ch *Changes) Merge(other Changes) {
	for name, after := range other.After.Fields() {
		ch.Add(name, other.Before.At(name), after)
	}
}

// Diff shows the changes under the given header.
func (ch Changes) Diff(header string) host.Diff {
	return host.Diff{Before: ch.Before.Clone(), After: ch.After.Clone(), BeforeHeader: header, AfterHeader: header}
}

// IsZero reports whether no attribute is asked for.
func (a *Attrs) IsZero() bool {
	return a.Owner == "" && a.Group == "" && a.Mode == nil && a.Attributes == "" && !a.hasContext()
}

// Validate refuses a mode or flags that do not parse. Call it before anything is changed.
func (a *Attrs) Validate() error {
	if _, err := ResolveMode(a.Mode, 0, false); err != nil {
		return err
	}
	_, err := resolveFlags(a.Attributes, 0)
	return err
}

// Apply gives path the attributes; in check mode it only says what differs. It does not follow a link at path.
// In check mode a missing path counts as a change, because the task would have made it.
func (a *Attrs) Apply(c *host.Call, path string) (Changes, error) {
	var changes Changes
	if a.IsZero() {
		return changes, nil
	}
	info, err := c.FS.Lstat(path)
	if c.Check && Missing(err) {
		changes.Add("state", "absent", "present")
		return changes, a.Validate()
	} else if err != nil {
		return changes, err
	}
	return a.ApplyTo(c, path, info)
}

// ApplyTo is Apply for a caller that has just called FS.Lstat.
func (a *Attrs) ApplyTo(c *host.Call, path string, info fs.FileInfo) (Changes, error) {
	if c.Check || !info.Mode().IsRegular() {
		return a.apply(c, path, info)
	}
	if changes, err := a.apply(c.DryRun(), path, info); err == nil && !changes.Any() {
		return changes, nil
	}
	// An edit that is under way would put back the attributes that it found.
	release, err := TakeTurn(c, path)
	if err != nil {
		return Changes{}, err
	}
	defer release()
	info, err = c.FS.Lstat(path)
	if err != nil {
		return Changes{}, err
	}
	return a.apply(c, path, info)
}

func (a *Attrs) apply(c *host.Call, path string, info fs.FileInfo) (Changes, error) {
	var changes Changes
	if err := a.Validate(); err != nil {
		return changes, err
	}
	// An immutable file takes no other change, so flags are cleared first and set last.
	if err := a.applyFlags(c, path, info, &changes, true); err != nil {
		return changes, err
	}
	if err := a.applyContext(c, path, path, &changes); err != nil {
		return changes, err
	}
	if err := a.applyAccess(c, path, info, &changes); err != nil {
		return changes, err
	}
	err := a.applyFlags(c, path, info, &changes, false)
	return changes, err
}

// applyAccess sets owner, group and mode.
func (a *Attrs) applyAccess(c *host.Call, path string, info fs.FileInfo, changes *Changes) error {
	chowned, err := a.applyOwner(c, path, info, changes)
	if err != nil || a.Mode == nil || IsLink(info) {
		return err
	}
	old := Perm(info)
	current := old
	if chowned && old&(syscall.S_ISUID|syscall.S_ISGID) != 0 {
		// chown has dropped these bits, and a symbolic mode must not bring them back.
		info, err = c.FS.Lstat(path)
		if err != nil {
			return err
		}
		current = Perm(info)
	}
	wanted, err := ResolveMode(a.Mode, current, info.IsDir())
	if err != nil {
		return err
	}
	if wanted != old {
		changes.Add("mode", FormatMode(old), FormatMode(wanted))
	}
	if wanted == current || c.Check {
		return nil
	}
	return c.FS.Chmod(path, wanted)
}

func (a *Attrs) applyOwner(c *host.Call, path string, info fs.FileInfo, changes *Changes) (chowned bool, err error) {
	uid, gid, err := a.IDs(c)
	if err != nil {
		return false, err
	}
	oldUID, oldGID := Owner(info)
	if uid == oldUID {
		uid = -1
	} else if uid >= 0 {
		changes.Add("owner", oldUID, uid)
	}
	if gid == oldGID {
		gid = -1
	} else if gid >= 0 {
		changes.Add("group", oldGID, gid)
	}
	if c.Check || uid < 0 && gid < 0 {
		return false, nil
	}
	if err := c.FS.Lchown(path, uid, gid); err != nil && uid < 0 {
		return false, fmt.Errorf("chgrp failed: %w", err)
	} else if err != nil {
		return false, fmt.Errorf("chown failed: %w", err)
	}
	return true, nil
}

// IDs returns the numbers of the owner and group, with -1 for one that is not asked for.
func (a *Attrs) IDs(c *host.Call) (uid, gid int, err error) {
	uid, err = a.owner.of(c, a.Owner, UserID)
	if err != nil {
		return -1, -1, fmt.Errorf("chown failed: %w", err)
	}
	gid, err = a.group.of(c, a.Group, GroupID)
	if err != nil {
		return -1, -1, fmt.Errorf("chgrp failed: %w", err)
	}
	return uid, gid, nil
}

type knownID struct {
	name string
	id   int
}

func (k *knownID) of(c *host.Call, name string, lookUp func(*host.Call, string) (int, error)) (int, error) {
	if name == "" {
		return -1, nil
	}
	if k.name != name {
		id, err := lookUp(c, name)
		if err != nil {
			return -1, err
		}
		*k = knownID{name, id}
	}
	return k.id, nil
}
