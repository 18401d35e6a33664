// Package acl holds the acl module. It edits the kernel's own record, so it needs no setfacl.
package acl

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/posixacl"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type aclParams struct {
	Path        string `arg:"path,required,path" alias:"name" use:"written" doc:"The file or directory."`
	State       string `arg:"state" default:"query" choices:"absent,present,query" doc:"Whether to remove the entry, set it, or only list the entries."`
	Etype       string `arg:"etype" choices:"group,mask,other,user" doc:"The kind of entry."`
	Entity      string `arg:"entity" doc:"The user or group that the entry is for."`
	Permissions string `arg:"permissions" doc:"Any of r, w, x and X, or an octal digit."`
	Entry       string `arg:"entry" doc:"All three in one: [default:]ETYPE:ENTITY[:PERMISSIONS]."`
	Default     bool   `arg:"default" doc:"Is about the entries that a directory hands on to new files."`
	Recursive   bool   `arg:"recursive" alias:"recurse" doc:"Changes everything inside a directory too."`
	Follow      bool   `arg:"follow" default:"true" doc:"Follows a link at path."`
	Mask        string `arg:"recalculate_mask" default:"default" choices:"default,mask,no_mask" doc:"Whether the mask widens to cover the entries. By default it does, unless the entry is the mask."`
	NFSv4       bool   `arg:"use_nfsv4_acls" refuse:"it has POSIX ACLs only; run nfs4_setfacl with the command module" doc:"Uses NFSv4 ACLs."`
}

type aclResult struct {
	module.Result
	ACL []string `out:"acl"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "acl", Collection: "ansible.posix", Summary: "Sets, removes or lists a file's POSIX ACL entries.",
		Traits: modspec.FilesOnly | modspec.Probed,
	}, run)
}

func run(c *host.Call, p *aclParams) (*aclResult, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("the acl module works on Linux only")
	} else if !c.FS.Exists(p.Path) {
		return nil, fmt.Errorf("Path not found or not accessible: %s", p.Path)
	}
	wanted, err := p.entry(c)
	if err != nil {
		return nil, err
	}
	result, names := &aclResult{}, &fsutil.Names{}
	err = tree.Walker{
		Follow: func(path, _ string, _ fs.FileInfo) bool { return p.Follow && path == p.Path },
		Visit: func(path, _ string, info fs.FileInfo) error {
			if fsutil.IsLink(info) {
				return nil
			}
			f, err := p.visit(c, c.FS.Follow(path), info, wanted, result)
			if err != nil {
				return err
			}
			result.ACL = append(append(result.ACL, f.lines(c, names, p.Default)...), "")
			if !p.Recursive {
				return fs.SkipDir
			}
			return c.Ctx.Err()
		},
	}.Walk(c.FS, p.Path, ".")
	result.ACL = result.ACL[:max(0, len(result.ACL)-1)]
	result.Msg = "current acl"
	if p.State != "query" {
		result.Msg = strings.TrimSuffix(p.Etype+":"+p.Entity+":"+p.Permissions, ":") + " is " + p.State
	}
	return result, err
}

// visit looks before it takes the file's turn, which most files of a tree do not need.
func (p *aclParams) visit(c *host.Call, path string, info fs.FileInfo, wanted entry, result *aclResult) (*file, error) {
	f, err := readFile(c.FS, path, info)
	if err != nil || p.State == "query" {
		return f, err
	}
	if c.Check {
		return f, p.update(c, f, wanted, result)
	}
	dry, foreseen := c.DryRun(), &aclResult{}
	if err := p.update(dry, f, wanted, foreseen); err != nil || !foreseen.Changed {
		return f, err
	}
	release, err := fsutil.TakeTurn(c, path)
	if err != nil {
		return nil, err
	}
	defer release()
	info, err = c.FS.Stat(path)
	if err != nil {
		return nil, err
	}
	f, err = readFile(c.FS, path, info)
	if err != nil {
		return nil, err
	}
	return f, p.update(c, f, wanted, result)
}

// entry checks the parameters, and returns the entry that they name, as yet without permissions.
func (p *aclParams) entry(c *host.Call) (e entry, err error) {
	if p.Entry != "" {
		if err := p.splitEntry(); err != nil {
			return e, err
		}
	}
	switch {
	case p.State == "query" && (p.Recursive || p.Entry != "" || p.Mask != "default"):
		return e, errors.New("'recursive', 'entry' and 'recalculate_mask' MUST NOT be set when 'state=query'")
	case p.State == "query":
		return e, nil
	case p.Etype == "":
		return e, fmt.Errorf("'etype' MUST be set when 'state=%s'", p.State)
	case p.State == "absent" && p.Entry == "" && p.Permissions != "":
		return e, errors.New("'permissions' MUST NOT be set when 'state=absent'")
	case p.State == "absent" && p.Entity == "" && p.Entry == "":
		return e, errors.New("'entity' MUST be set when 'state=absent'")
	case p.State == "present" && (p.Permissions == "" || strings.Trim(p.Permissions, "rwxX-") != "" && !isDigit(p.Permissions)):
		return e, fmt.Errorf("permissions must be some of r, w, x, X and -, or an octal digit, not '%s'", p.Permissions)
	}
	tags := map[string]uint16{"user": posixacl.Owner, "group": posixacl.OwningGroup, "mask": posixacl.Mask, "other": posixacl.Other}
	e = entry{Tag: tags[p.Etype], ID: posixacl.NoID}
	var id int
	switch {
	case p.Entity == "":
		return e, nil
	case e.Tag == posixacl.Owner:
		id, err = fsutil.UserID(c, p.Entity)
		return entry{Tag: posixacl.User, ID: uint32(id)}, err
	case e.Tag == posixacl.OwningGroup:
		id, err = fsutil.GroupID(c, p.Entity)
		return entry{Tag: posixacl.Group, ID: uint32(id)}, err
	}
	return e, fmt.Errorf("an entry of the kind %s takes no entity", p.Etype)
}

func isDigit(text string) bool { return len(text) == 1 && text[0] >= '0' && text[0] <= '7' }

func (p *aclParams) splitEntry() error {
	if p.Etype != "" || p.Entity != "" || p.Permissions != "" {
		return errors.New("'entry' MUST NOT be set when 'entity', 'etype' or 'permissions' are set")
	}
	text := p.Entry
	if text[0]|' ' == 'd' {
		_, text, _ = strings.Cut(text, ":")
		p.Default = true
	}
	parts, kinds := strings.Split(text, ":"), []string{"user", "group", "mask", "other"}
	kind := slices.IndexFunc(kinds, func(name string) bool { return parts[0] != "" && name[0] == parts[0][0]|' ' })
	if kind < 0 || len(parts) < 2 || len(parts) > 3 {
		return fmt.Errorf("'entry' MUST be [default:]ETYPE:ENTITY[:PERMISSIONS], not '%s'", p.Entry)
	}
	p.Etype, p.Entity = kinds[kind], parts[1]
	if len(parts) == 3 && p.State == "present" {
		p.Permissions = parts[2]
	}
	return nil
}

func (p *aclParams) update(c *host.Call, f *file, wanted entry, result *aclResult) error {
	target, attribute := &f.access, posixacl.Access
	if p.Default {
		target, attribute = &f.inherited, posixacl.Default
		if !f.isDir && p.Recursive {
			return nil
		} else if !f.isDir {
			return fmt.Errorf("%s: only directories can have default ACLs", f.path)
		}
	}
	edited := slices.DeleteFunc(slices.Clone(*target), wanted.SameSubject)
	if p.State == "present" {
		wanted.Perm = permissionBits(p.Permissions, f.isDir || slices.ContainsFunc(f.access, func(e entry) bool { return e.Perm&1 != 0 }))
		edited = append(edited, wanted)
	}
	if len(edited) > 0 {
		edited = edited.completed(f.access, p.Mask == "mask" || p.Mask == "default" && wanted.Tag != posixacl.Mask)
	}
	if slices.Equal(edited, *target) {
		return nil
	}
	result.Changed = true
	if c.Diff {
		names := &fsutil.Names{}
		before, after := target.lines(c, names, ""), edited.lines(c, names, "")
		result.Diff = append(result.Diff, fsutil.TextDiff(c, f.path, strings.Join(append(before, ""), "\n"), strings.Join(append(after, ""), "\n"))...)
	}
	if c.Check {
		return nil
	}
	*target = edited
	return c.FS.SetXattr(f.path, attribute, posixacl.Encode(edited))
}

// permissionBits reads rwxX or a digit. X counts only for what is a folder or can be run already.
func permissionBits(text string, searchable bool) (bits uint16) {
	if isDigit(text) {
		return uint16(text[0] - '0')
	}
	for i, letter := range "xwr" {
		if strings.ContainsRune(text, letter) || letter == 'x' && searchable && strings.Contains(text, "X") {
			bits |= 1 << i
		}
	}
	return bits
}
