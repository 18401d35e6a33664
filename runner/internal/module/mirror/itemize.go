package mirror

import (
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"unicode/utf8"

	"hoist/runner/internal/host/fsutil"
)

// flags are the letters cstpoguax of rsync's --itemize-changes, with a dot for what is the same.
type flags string

const (
	same    flags = "........."
	created flags = "+++++++++"
)

func (f flags) with(letter byte, differs bool) flags {
	if !differs || f == created {
		return f
	}
	at := strings.IndexByte("cstpoguax", letter|' ')
	return f[:at] + flags(rune(letter)) + f[at+1:]
}

// differences compares the attributes of an item with those of what is in its place.
func (r *receiver) differences(item *Item, old fs.FileInfo) flags {
	if old == nil {
		return created
	}
	entry := &item.Entry
	uid, gid := fsutil.Owner(old)
	return same.with('t', r.keepsTime(item) && !r.sameTime(item, old)).
		with('p', !entry.IsLink() && entry.Perm() != fsutil.Perm(old)).
		with('o', entry.UID >= 0 && entry.UID != uid).
		with('g', entry.GID >= 0 && entry.GID != gid)
}

// withContent adds the letters of something that is written anew.
func (r *receiver) withContent(f flags, item *Item, old fs.FileInfo) flags {
	isFile := item.Entry.IsFile()
	return f.with('c', r.Checksum || !isFile).with('s', isFile && old != nil && old.Size() != item.Entry.Size).
		with('t', !r.keepsTime(item)).with('T', !r.Times)
}

// itemize reports a change. update is '.' if only attributes may differ.
func (r *receiver) itemize(update byte, item *Item, f flags) {
	if update == '.' && f == same {
		return
	}
	kind, suffix := 'S', ""
	switch item.Entry.Kind() {
	case syscall.S_IFREG:
		kind = 'f'
		if item.Twin != "" {
			suffix = " => " + item.Twin
		}
	case syscall.S_IFDIR:
		kind, suffix = 'd', "/"
	case syscall.S_IFLNK:
		kind, suffix = 'L', " -> "+item.Entry.Link
	case syscall.S_IFCHR, syscall.S_IFBLK:
		kind = 'D'
	}
	r.changed = true
	fmt.Fprintf(&r.output, "%c%c%s %s\n", update, kind, f, printable(item.Entry.Name+suffix))
}

// printable escapes control characters and stray bytes as rsync does, so that a name is one line of text.
func printable(name string) string {
	var out strings.Builder
	for name != "" {
		letter, size := utf8.DecodeRuneInString(name)
		if letter < ' ' && letter != '\t' || letter == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\#%03o`, name[0])
		} else {
			out.WriteString(name[:size])
		}
		name = name[size:]
	}
	return out.String()
}
