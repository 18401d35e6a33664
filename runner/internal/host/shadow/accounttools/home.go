package accounttools

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
)

type owner struct{ uid, gid int }

func ownerOf(info fs.FileInfo) owner {
	status := statusOf(info)
	return owner{int(status.Uid), int(status.Gid)}
}

func idsOf(user host.Account) owner {
	return owner{user.Number(host.FieldID), user.Number(host.FieldPrimary)}
}

// homeFailure turns a failure with the user's files into the tool's.
func (t *tool) homeFailure(err error) error {
	if err == nil || host.IsUnforeseen(err) {
		return err
	}
	return t.fail(statusHomeFailed, "%v", err)
}

// checkPlainFolder doubts a home that is a link or a file, with which the versions of the tools deal differently.
func (t *tool) checkPlainFolder(home string) {
	if info, err := t.c.FS.Lstat(filepath.Clean(home)); err == nil && !info.IsDir() {
		t.assume("on a home that is no plain folder")
	}
}

// makeHome leaves a home that exists as it is.
func (t *tool) makeHome(home, skeleton string, user owner) error {
	files := t.c.FS
	if files.Exists(home) {
		return nil
	}
	path := ""
	for name := range strings.SplitSeq(strings.Trim(home, "/"), "/") {
		path += "/" + name
		if files.Exists(path) {
			continue
		}
		if err := files.Mkdir(path, 0); err != nil {
			t.assume("where it cannot make the home, and its versions differ in what they leave behind")
			return err
		}
		if err := t.hand(path, owner{}, 0o755); err != nil {
			return err
		}
	}
	if err := t.hand(home, user, t.homeMode()); err != nil {
		return err
	}
	if !files.IsDir(skeleton) {
		return nil
	}
	return t.copySkeleton(skeleton, home, user)
}

func (t *tool) homeMode() uint32 {
	logins := t.logins
	if t.Umask != "" {
		logins = settings{"UMASK": t.Umask}
		if _, err := strconv.ParseUint(t.Umask, 0, 32); err != nil {
			t.assume("with a umask that is no number")
		}
	}
	return uint32(t.logins.number("HOME_MODE", 0o777&^logins.number("UMASK", 0o022)))
}

func (t *tool) hand(path string, to owner, mode uint32) error {
	return cmp.Or(t.c.FS.Lchown(path, to.uid, to.gid), t.c.FS.Chmod(path, mode))
}

func (t *tool) copySkeleton(skeleton, home string, user owner) error {
	t.checkPlainFolder(skeleton)
	root := t.c.FS.RealPath(skeleton)
	return t.c.FS.WalkDir(root, func(source string, entry fs.DirEntry, err error) error {
		if err != nil || source == root {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target := filepath.Join(home, strings.TrimPrefix(source, root))
		if entry.Type() != fs.ModeSymlink {
			return t.copyEntry(source, info, target, user)
		}
		link, err := t.c.FS.Readlink(source)
		if err != nil {
			return err
		}
		// A link into the skeleton becomes one into the home.
		if rest, within := strings.CutPrefix(link, skeleton); within {
			link = home + rest
		}
		return cmp.Or(t.c.FS.Symlink(link, target), t.c.FS.Lchown(target, user.uid, user.gid))
	})
}

func (t *tool) copyEntry(source string, info fs.FileInfo, target string, user owner) error {
	files, status := t.c.FS, statusOf(info)
	mode := uint32(status.Mode) & 0o7777 //nolint:unconvert // it is narrower on macOS
	attributes, _ := files.XattrNames(source)
	if len(attributes) > 0 || !info.IsDir() && (!info.Mode().IsRegular() || status.Nlink > 1) {
		t.assume("with " + source + ", which is no plain file")
	}
	if info.IsDir() {
		return cmp.Or(files.Mkdir(target, 0o700), t.hand(target, user, mode))
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	content, err := files.ReadFile(source)
	if err != nil {
		return err
	}
	return cmp.Or(files.WriteFile(target, content, 0o600), t.hand(target, user, mode), files.SetModTime(target, info.ModTime()))
}

func (t *tool) mailbox(user host.Account) string {
	if t.logins["MAIL_DIR"] == "" && t.logins["MAIL_FILE"] != "" {
		return "" // mail is kept in the home
	}
	return cmp.Or(t.logins["MAIL_DIR"], "/var/mail") + "/" + user[host.FieldName]
}

// makeMailbox cannot fail, as useradd only warns.
func (t *tool) makeMailbox(user owner) {
	path := t.mailbox(t.passwd.named(t.Name))
	file, err := t.c.FS.OpenFile(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0)
	if err != nil {
		return
	}
	_ = file.Close()
	mode := uint32(0o600)
	if mail := t.group.named("mail"); mail != nil {
		user.gid, mode = mail.Number(host.FieldID), 0o660
	}
	_ = t.hand(path, user, mode)
}

// takeFilesAlong does to the home and the mailbox what usermod does, once the entry has changed.
func (t *tool) takeFilesAlong(old, user host.Account) error {
	from, to, home := idsOf(old), idsOf(user), user[host.FieldHome]
	if t.WithHome {
		if err := t.moveHome(old[host.FieldHome], home); err != nil {
			return err
		}
	}
	if from == to {
		return nil
	}
	mailbox := t.mailbox(user)
	if info, err := t.c.FS.Stat(mailbox); err == nil && ownerOf(info).uid == from.uid {
		_ = t.c.FS.Lchown(mailbox, to.uid, -1) // usermod only warns
	}
	info, _ := t.c.FS.Stat(home)
	if info == nil {
		return nil
	}
	// A folder of someone else's, such as /, is left alone.
	if uid := ownerOf(info).uid; !t.WithHome && uid != from.uid && uid != to.uid {
		return nil
	}
	t.checkPlainFolder(home)
	return t.chownTree(home, from, to)
}

func (t *tool) moveHome(from, to string) error {
	files := t.c.FS
	if !files.Exists(from) {
		if files.Exists(to) {
			t.assume("to move a home that is missing onto one that exists")
		}
		return nil
	}
	if files.Exists(to) {
		return fmt.Errorf("directory %s exists", to)
	}
	t.checkPlainFolder(from)
	err := files.RenameOver(from, to)
	switch {
	case errors.Is(err, syscall.EXDEV):
		t.assume("to copy a home to another file system")
		if err := files.RemoveAll(from); err != nil {
			return err
		}
		err = files.Mkdir(to, 0o700)
		t.c.Obscure(to)
		return err
	case err != nil:
		return fmt.Errorf("cannot rename directory %s to %s: %w", from, to, err)
	}
	return nil
}

// chownTree changes each of the two numbers only where a file has the old one.
func (t *tool) chownTree(root string, from, to owner) error {
	return t.c.FS.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		current := ownerOf(info)
		wanted := current
		if current.uid == from.uid {
			wanted.uid = to.uid
		}
		if current.gid == from.gid {
			wanted.gid = to.gid
		}
		if wanted == current {
			return nil
		}
		return t.c.FS.Lchown(path, wanted.uid, wanted.gid)
	})
}
