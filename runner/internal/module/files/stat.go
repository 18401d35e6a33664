package files

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type statParams struct {
	Path          string `arg:"path,required,path" alias:"dest,name" doc:"The path to describe."`
	Follow        bool   `arg:"follow" doc:"Describes what a link leads to, not the link."`
	GetChecksum   bool   `arg:"get_checksum" default:"true" doc:"Adds the checksum of a regular file."`
	Algorithm     string `arg:"checksum_algorithm" alias:"checksum,checksum_algo" default:"sha1" choices:"md5,sha1,sha224,sha256,sha384,sha512" doc:"The algorithm of the checksum."`
	GetMime       bool   `arg:"get_mime" alias:"mime,mime_type,mime-type" default:"true" doc:"Adds mimetype and charset, which need the 'file' program on the host."`
	GetAttributes bool   `arg:"get_attributes" alias:"attr,attributes" default:"true" doc:"Adds the flags that lsattr shows."`
	GetContext    bool   `arg:"get_selinux_context" doc:"Adds the SELinux context, as a list of its parts."`
}

type statResult struct {
	module.Result
	Stat *value.Map `out:"stat"`
}

func init() {
	module.Define(modspec.Spec{Name: "stat", Summary: "Describes a file.", Traits: modspec.ReadsOnly | modspec.FilesOnly | modspec.Probed | modspec.ReportsTimes}, stat)
}

func stat(c *host.Call, p *statParams) (*statResult, error) {
	look := c.FS.Lstat
	if p.Follow {
		look = c.FS.Stat
	}
	info, err := look(p.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return &statResult{Stat: value.NewMap("exists", false)}, nil
	} else if err != nil {
		return nil, err
	}
	fields := value.NewMap("exists", true)
	fields.Update(statFields(p.Path, info))
	addAccessFields(c, fields, p.Path, info)
	noteVarying(c, "stat", info)
	if p.GetChecksum && info.Mode().IsRegular() && fields.At("readable") == true {
		sum, err := checksumOf(c, p.Path, info, p.Algorithm)
		if err != nil {
			return nil, err
		}
		fields.Set("checksum", sum)
	}
	if p.GetMime {
		kind, charset := mimeType(c, p.Path)
		fields.Update(value.NewMap("mimetype", kind, "charset", charset))
	}
	if p.GetAttributes {
		addFlagFields(c.FS, fields, p.Path, info)
	}
	if p.GetContext {
		fields.Set("selinux_context", value.NewList(nil, nil, nil))
		if label := fsutil.Context(c.FS, p.Path); label != "" {
			fields.Set("selinux_context", value.Strings(strings.SplitN(label, ":", 4)))
		}
	}
	return &statResult{Stat: fields}, nil
}

// statFields are those that stat and find share.
func statFields(path string, info fs.FileInfo) *value.Map {
	sys, perm := fsutil.Sys(info), fsutil.Perm(info)
	is := func(kind uint32) bool { return uint32(sys.Mode)&syscall.S_IFMT == kind } //nolint:unconvert // 16 bits on macOS
	accessed, changed := host.TimesOf(info)
	return value.NewMap(
		"path", path, "mode", strconv.FormatUint(uint64(perm|0o10000), 8)[1:],
		"isdir", is(syscall.S_IFDIR), "ischr", is(syscall.S_IFCHR), "isblk", is(syscall.S_IFBLK), "isreg", is(syscall.S_IFREG),
		"isfifo", is(syscall.S_IFIFO), "islnk", is(syscall.S_IFLNK), "issock", is(syscall.S_IFSOCK),
		"uid", int(sys.Uid), "gid", int(sys.Gid), "size", int(sys.Size),
		"inode", value.From(sys.Ino), "dev", value.From(sys.Dev), "nlink", value.From(sys.Nlink),
		"atime", seconds(accessed), "mtime", seconds(info.ModTime()), "ctime", seconds(changed),
		"wusr", perm&0o200 != 0, "rusr", perm&0o400 != 0, "xusr", perm&0o100 != 0,
		"wgrp", perm&0o020 != 0, "rgrp", perm&0o040 != 0, "xgrp", perm&0o010 != 0,
		"woth", perm&0o002 != 0, "roth", perm&0o004 != 0, "xoth", perm&0o001 != 0,
		"isuid", perm&syscall.S_ISUID != 0, "isgid", perm&syscall.S_ISGID != 0,
	)
}

func addAccessFields(c *host.Call, fields *value.Map, path string, info fs.FileInfo) {
	sys := fsutil.Sys(info)
	fields.Update(value.NewMap(
		"blocks", int(sys.Blocks), "block_size", value.From(sys.Blksize), "device_type", value.From(sys.Rdev),
		"readable", c.FS.Access(path, unix.R_OK) == nil,
		"writeable", c.FS.Access(path, unix.W_OK) == nil, "executable", c.FS.Access(path, unix.X_OK) == nil,
	))
	if fsutil.IsLink(info) {
		target, _ := c.FS.Readlink(path)
		fields.Update(value.NewMap("lnk_source", c.FS.RealPath(path), "lnk_target", target))
	}
	if name := fsutil.UserName(c, int(sys.Uid)); name != "" {
		fields.Set("pw_name", name)
	}
	if name := fsutil.GroupName(c, int(sys.Gid)); name != "" {
		fields.Set("gr_name", name)
	}
}

func addFlagFields(fsys host.FS, fields *value.Map, path string, info fs.FileInfo) {
	var flags fsutil.Flags
	var version any
	if info.IsDir() || info.Mode().IsRegular() {
		var number *uint32
		flags, number, _ = fsutil.ReadFlags(fsys, path)
		if number != nil {
			version = strconv.FormatUint(uint64(*number), 10)
		}
	}
	fields.Update(value.NewMap("version", version, "attributes", value.Strings(flags.Names()), "attr_flags", flags.String()))
}

func mimeType(c *host.Call, path string) (kind, charset string) {
	if _, err := c.LookPath("file"); err != nil {
		return "unknown", "unknown"
	}
	info, err := c.FS.Lstat(path)
	if err == nil && info.IsDir() {
		return "inode/directory", "binary"
	}
	if c.Shadowed(path) || c.Impersonates() {
		c.Varies("stat.mimetype", "stat.charset")
		return "unknown", "unknown"
	}
	question := host.Command{Argv: []string{"file", "--brief", "--mime-type", "--mime-encoding", "--", path}}.InCLocale()
	if err == nil && (info.Mode().IsRegular() || fsutil.IsLink(info)) {
		question.MimeOf = path
	}
	out, err := c.Must(question.Asking())
	if kind, charset, found := strings.Cut(strings.TrimSpace(out.Stdout), "; charset="); err == nil && found {
		return kind, charset
	}
	return "unknown", "unknown"
}
