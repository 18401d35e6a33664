package scm

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// writeIndex notes the files as they are now, so that a later look need not read them. It writes an empty index too.
func (l *library) writeIndex(files map[string]object.TreeEntry) error {
	staged := &index.Index{Version: 2}
	for name, file := range files {
		info, err := os.Lstat(filepath.Join(l.Dest, name))
		if err != nil {
			return err
		}
		stat := fsutil.Sys(info)
		_, changed := host.TimesOf(info)
		staged.Entries = append(staged.Entries, &index.Entry{
			Name: name, Hash: file.Hash, Mode: file.Mode, Size: uint32(info.Size()), ModifiedAt: info.ModTime(), CreatedAt: changed,
			Dev: uint32(stat.Dev), Inode: uint32(stat.Ino), UID: stat.Uid, GID: stat.Gid,
		})
	}
	var encoded bytes.Buffer
	if err := index.NewEncoder(&encoded).Encode(staged); err != nil {
		return err
	}
	return fsutil.Replace(l.call.FS, filepath.Join(l.gitDir(), "index"), &encoded, func(temp string) error { return os.Chmod(temp, 0o666&^l.umask()) })
}
