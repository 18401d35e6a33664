package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

// copier is one run of copy. It first compares each entry, which settles all but content, and then fetches
// the content that differs in one stream.
type copier struct {
	*Destination
	Offer
	call *host.Call
	open func(selection string) (io.ReadCloser, error)
	// content is that of a single small file, which then needs no stream.
	content []byte
	// onHost is remote_src, under which a directory's files keep the modes of their sources.
	onHost, preserve bool
	// sources holds the path of each entry under remote_src.
	sources []string
	// inheritsThroughLink gives a file that replaces a link the attributes of the one behind it, which copy does not.
	inheritsThroughLink bool
	dirAttrs            fsutil.Attrs
	// wanted holds the entries whose content is needed, paths where each goes, and found what was there.
	wanted  []int
	paths   map[int]string
	found   map[int]fs.FileInfo
	newDirs []int
	// top is the directory that gets `mode` under remote_src.
	top    string
	files  int
	result copyResult
}

func newCopier(c *host.Call, d *Destination) (*copier, error) {
	k := &copier{Destination: d, call: c, open: c.Peer.Open, content: c.Content, dirAttrs: d.Attrs, paths: map[int]string{}, found: map[int]fs.FileInfo{}}
	k.MaxDiffSize = fsutil.MaxDiffSize
	k.preserve = d.Mode == "preserve"
	if k.preserve {
		d.Mode = nil
	}
	k.dirAttrs.Mode = d.DirectoryMode
	if d.DirectoryMode == "preserve" {
		k.dirAttrs.Mode = nil
	}
	return k, errors.Join(d.Validate(), k.dirAttrs.Validate(), fsutil.CheckValidate(d.Check))
}

// offerFromHost makes the offer of remote_src.
func (k *copier) offerFromHost(p *CopyParams) error {
	info, err := k.call.FS.Stat(p.Src)
	if fsutil.Missing(err) {
		return fmt.Errorf("Source %s not found", p.Src)
	} else if err != nil {
		return err
	}
	k.onHost, k.Tree, k.Origin = true, info.IsDir(), p.Src
	err = WalkSource(k.call.FS, p.Src, p.LocalFollow != nil && *p.LocalFollow, func(source string, entry tree.Entry, _ fs.FileInfo) (err error) {
		if entry.IsFile() {
			entry.Sum, err = fsutil.Checksum(k.call.FS, source, "sha1")
		}
		k.Entries, k.sources = append(k.Entries, entry), append(k.sources, source)
		return err
	})
	k.open = tree.Serve(k.Entries, func(index int) (io.ReadCloser, error) { return k.call.FS.Open(k.sources[index]) })
	return err
}

// WalkSource visits what copy takes from src, each under its name relative to dest.
func WalkSource(fsys host.FS, src string, followLinks bool, visit func(path string, entry tree.Entry, info fs.FileInfo) error) error {
	name := path.Base(src)
	if strings.HasSuffix(src, "/") || name == ".." {
		name = "."
	}
	return tree.Walker{
		Follow: func(link, _ string, _ fs.FileInfo) bool { return followLinks || link == src },
		Visit: func(source, name string, info fs.FileInfo) error {
			entry, err := tree.NewEntry(fsys, source, name, info)
			if err != nil {
				return err
			}
			if !entry.IsFile() && !entry.IsDir() && !entry.IsLink() {
				return fmt.Errorf("cannot copy invalid source '%s': not a file", source)
			}
			return visit(source, entry, info)
		},
	}.Walk(fsys, src, name)
}

func (k *copier) compareTree() error {
	if !strings.HasSuffix(k.Dest, "/") && !k.onHost {
		k.Dest += "/"
	}
	if len(k.Entries) == 1 && !k.onHost {
		return nil // Ansible makes nothing of an empty directory
	}
	// As in Ansible, a dest that is made for a named source takes the source's place in this.
	k.top = tree.Join(k.Dest, k.Entries[0].Name)
	if !strings.HasSuffix(k.Dest, "/") && !k.call.FS.Exists(k.Dest) {
		k.top = k.Dest
	}
	holdsFiles, flat := map[string]bool{}, true
	for _, entry := range k.Entries[1:] {
		flat = flat && !entry.IsDir()
		for folder := path.Dir(entry.Name); entry.IsFile() && !holdsFiles[folder]; folder = path.Dir(folder) {
			holdsFiles[folder] = true
		}
	}
	for i := range k.Entries {
		entry := &k.Entries[i]
		target, err := tree.Join(k.Dest, entry.Name), k.call.Ctx.Err()
		switch {
		case err != nil:
		case entry.IsFile():
			err = k.compare(i, target, k.Follow && flat)
		case entry.IsLink():
			err = k.placeLink(entry, target)
		default:
			// Like Ansible, leave alone a directory that is there already and only holds what is copied.
			err = k.placeDir(i, target, k.onHost || i > 0 && !holdsFiles[entry.Name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k *copier) makeDir(path string) error {
	made, err := fsutil.MakeDirs(k.call, path, &k.dirAttrs)
	k.result.Changed = k.result.Changed || made
	return err
}

func (k *copier) placeDir(index int, target string, withAttrs bool) error {
	if !k.call.FS.IsDir(target) {
		if k.onHost && k.dirAttrs.Mode == nil && !k.call.Check {
			k.newDirs = append(k.newDirs, index)
		}
		return k.makeDir(target)
	}
	if !withAttrs {
		return nil
	}
	return k.setAttrs(&k.dirAttrs, k.call.FS.Follow(target))
}

// setCopiedDirAttrs finishes the directories of remote_src, once they are filled: their modes may forbid writing.
// As in Ansible, `mode` is then that of the top directory alone.
func (k *copier) setCopiedDirAttrs() error {
	for _, index := range k.newDirs {
		target := tree.Join(k.Dest, k.Entries[index].Name)
		if err := fsutil.CopyACLs(k.call.FS, k.call.FS.Follow(k.sources[index]), target); err != nil {
			return err
		}
		if err := k.call.FS.Chmod(target, k.Entries[index].Perm()); err != nil {
			return err
		}
	}
	if !k.onHost || k.preserve {
		return nil
	}
	return k.setAttrs(&k.Attrs, k.call.FS.Follow(k.top))
}

func (k *copier) placeLink(entry *tree.Entry, target string) error {
	if old, _ := k.call.FS.Readlink(target); old != entry.Link {
		k.result.Changed = true
		if k.call.Check {
			return nil
		}
		if err := fsutil.Symlink(k.call.FS, entry.Link, target); err != nil {
			return err
		}
	}
	return k.setAttrs(&k.dirAttrs, target)
}

func (k *copier) setAttrs(attrs *fsutil.Attrs, path string) error {
	changes, err := attrs.Apply(k.call, path)
	k.note(changes, path)
	return err
}

func (k *copier) note(changes fsutil.Changes, path string) {
	if !changes.Any() {
		return
	}
	k.result.Changed = true
	if k.call.Diff {
		changes.Add("path", path, path)
		k.result.Diff = append(k.result.Diff, changes.Diff(""))
	}
}

// attrsOf returns the attributes that an entry's file is to have.
func (k *copier) attrsOf(entry *tree.Entry) *fsutil.Attrs {
	if !k.preserve && (!k.onHost || !k.Tree) {
		return &k.Attrs
	}
	_, _, _ = k.IDs(k.call) // so that each copy starts with the accounts looked up; a failure comes again on use
	attrs := k.Attrs
	attrs.Mode = nil
	if k.preserve {
		attrs.Mode = int(entry.Perm())
	}
	return &attrs
}

// compare settles a file whose content is right, and otherwise adds it to those wanted.
func (k *copier) compare(index int, target string, follow bool) error {
	entry := &k.Entries[index]
	if follow && k.call.FS.Exists(target) {
		target = k.call.FS.Follow(target)
	}
	k.files++
	k.result.Dest, k.result.Src = target, k.Origin
	old, err := fsutil.Lstat(k.call.FS, target)
	if err != nil || old != nil && !k.Force {
		return err
	}
	k.result.Checksum = entry.Sum
	if !holds(k.call.FS, target, old, entry) {
		k.wanted, k.paths[index], k.found[index] = append(k.wanted, index), target, old
		k.result.Changed = k.result.Changed || k.call.Check
		return nil
	}
	return k.keep(entry, target, old)
}

// keep gives a file whose content is right its attributes.
func (k *copier) keep(entry *tree.Entry, target string, old fs.FileInfo) error {
	changes, err := k.attrsOf(entry).ApplyTo(k.call, target, old)
	k.note(changes, target)
	k.result.Path = target
	return err
}

// holds reports whether the file at path has the entry's content. One that cannot be read does not.
func holds(fsys host.FS, path string, info fs.FileInfo, entry *tree.Entry) bool {
	// Files under /proc and /sys give 0 or a page as their size.
	if info == nil || !info.Mode().IsRegular() || info.Size() != entry.Size && fsutil.Sys(info).Blocks != 0 {
		return false
	}
	sum, _ := fsutil.Checksum(fsys, path, "sha1")
	return sum == entry.Sum
}
