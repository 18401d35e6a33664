package archives

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/tree"
	"hoist/runner/internal/value"
)

// extraction reads an archive twice. The first reading only compares, so a damaged or hostile archive is refused
// before anything changes. The second, if it is needed, writes the members that differ.
type extraction struct {
	*options
	call   *module.Call
	source *source
	attrs  *fsutil.Attrs
	// root is dest, with links resolved.
	root    string
	members []*member
	byName  map[string]*member
	listing []string
	matched map[string]bool
	ids     map[string]int
	// inside holds the folders that are known to exist within root.
	inside  map[string]bool
	buffers [2][]byte
	// stripped says that a member stood for dest itself, which then takes the task's attributes.
	stripped bool
}

type member struct {
	*tar.Header
	index int
	// name and link are where it goes, and what it then points to.
	name, link string
	// stale content is written. A misdressed member needs only attributes. A kept one is left as it is.
	stale, misdressed, kept bool
}

func newExtraction(c *module.Call, p *UnarchiveParams, s *source) (*extraction, error) {
	o, err := parseOptions(p, s.isZip())
	if err == nil && !c.Check {
		_, _, err = p.IDs(c)
	}
	size := min(max(p.BufferSize, 512), 16<<20)
	return &extraction{
		options: o, call: c, source: s, attrs: &p.Attrs, root: fsutil.RealPath(p.Dest), byName: map[string]*member{},
		matched: map[string]bool{}, ids: map[string]int{}, inside: map[string]bool{}, buffers: [2][]byte{make([]byte, size), make([]byte, size)},
	}, err
}

func (x *extraction) run(result *unarchiveResult, listFiles bool) error {
	if err := x.source.each(x.survey); err != nil {
		return err
	}
	if err := x.review(); err != nil {
		return err
	}
	var differing []string
	for _, m := range x.members {
		if m.stale || m.misdressed {
			differing = append(differing, m.name+"\n")
		}
	}
	if result.Changed = differing != nil; result.Changed && x.call.Diff {
		result.Diff = []module.Diff{{Prepared: strings.Join(differing, "")}}
	}
	if listFiles {
		result.Files = x.listing
	}
	if result.Changed && !x.call.Check {
		if err := x.write(); err != nil {
			return err
		}
		result.Extract = value.NewMap("rc", 0, "out", "", "err", "")
	}
	changed, err := x.applyAttrs()
	result.Changed = result.Changed || changed
	return err
}

func (x *extraction) selects(name string) bool {
	if slices.ContainsFunc(x.exclude, func(p pattern) bool { return p.matches(name) }) {
		return false
	}
	selected := len(x.include) == 0
	for _, p := range x.include {
		if p.matches(name) {
			x.matched[p.text], selected = true, true
		}
	}
	return selected
}

func (x *extraction) survey(index int, header *tar.Header, content io.Reader) (err error) {
	if !x.selects(header.Name) {
		return nil
	}
	name, left := x.rename(header.Name, scopeMember)
	if x.listing = append(x.listing, name); x.storedNames || x.isZip {
		x.listing[len(x.listing)-1] = header.Name
	}
	if !left {
		x.stripped = !x.isZip && !x.storedNames
		return nil
	}
	m := &member{Header: header, index: index}
	if m.name, err = confine(name); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeSymlink:
		m.link, _ = x.rename(header.Linkname, scopeSymlink)
	case tar.TypeLink:
		m.link, _ = x.rename(header.Linkname, scopeHardLink)
		if m.link, err = confine(m.link); err != nil || m.link == m.name {
			return err
		}
	}
	x.members, x.byName[m.name] = append(x.members, m), m
	if err := x.compare(m, content); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, content) // a zip member's checksum comes last
	return err
}

// confine returns a member's name as a clean path below dest.
func confine(name string) (string, error) {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return "", fmt.Errorf("the member %q leads outside dest", name)
	}
	return path.Clean(strings.TrimLeft(name, "/")), nil
}

// review checks what can be known only from the whole list, in which a later member replaces one of the same name.
func (x *extraction) review() error {
	for _, p := range x.include {
		if !x.matched[p.text] {
			return fmt.Errorf("%s: not found in archive", p.text)
		}
	}
	if len(x.listing) == 0 {
		return errors.New("every member is excluded")
	}
	x.members = slices.DeleteFunc(x.members, func(m *member) bool { return x.byName[m.name] != m })
	for _, m := range x.members {
		if m.name == "." && m.Typeflag != tar.TypeDir {
			return fmt.Errorf("the member %q would replace dest", m.Name)
		}
		if target := x.byName[m.link]; m.Typeflag == tar.TypeLink && target != nil && target.stale && !m.kept {
			m.stale = true
		}
	}
	return nil
}

func (x *extraction) pathOf(name string) string { return tree.Join(x.root, name) }

func (x *extraction) compare(m *member, content io.Reader) error {
	target := x.pathOf(m.name)
	old, _ := os.Lstat(target)
	switch {
	case old == nil:
		m.stale = true
	case m.Typeflag == tar.TypeDir && fsutil.IsLink(old):
		// A link such as /lib stands for the folder, unless writing through it would leave dest.
		m.kept = fsutil.IsDir(target) && (x.keepDirLinks || x.within(target))
		m.stale = !m.kept
	case x.keepOld || x.keepDirs && old.IsDir() || x.keepNewer && !old.IsDir() && old.ModTime().Unix() > m.ModTime.Unix():
		m.kept = true
	case m.Typeflag == tar.TypeLink:
		twin, _ := os.Lstat(x.pathOf(m.link))
		m.stale = !os.SameFile(old, twin)
	case m.Typeflag == tar.TypeSymlink:
		link, _ := os.Readlink(target)
		m.stale = link != m.link
	case old.Mode().Type() != m.FileInfo().Mode().Type():
		m.stale = true
	default:
		m.misdressed = x.misdressed(m, old)
		if old.Mode().IsRegular() {
			same, err := x.sameContent(target, old.Size() == m.Size, content)
			m.stale = !same
			return err
		}
	}
	return nil
}

// misdressed compares what `tar --diff` does, less what the task's own attributes override.
func (x *extraction) misdressed(m *member, old fs.FileInfo) bool {
	if x.attrs.Mode == nil && x.permOf(m)&^0o2000 != fsutil.Perm(old)&^0o2000 {
		return true
	}
	uid, gid := x.ownerOf(m)
	oldUID, oldGID := fsutil.Owner(old)
	return !old.IsDir() && (uid >= 0 && x.attrs.Owner == "" && uid != oldUID || gid >= 0 && x.attrs.Group == "" && gid != oldGID ||
		!x.touch && old.ModTime().Unix() != m.ModTime.Unix())
}

func (x *extraction) sameContent(path string, sameSize bool, content io.Reader) (bool, error) {
	if !sameSize {
		return false, nil
	}
	file, err := fsutil.Open(path, os.O_RDONLY, 0)
	if err != nil {
		return false, nil //nolint:nilerr // a file that cannot be read is replaced
	}
	defer func() { _ = file.Close() }()
	for {
		n, err := io.ReadFull(file, x.buffers[0])
		if _, readErr := io.ReadFull(content, x.buffers[1][:n]); readErr != nil || !bytes.Equal(x.buffers[0][:n], x.buffers[1][:n]) {
			return false, readErr
		} else if err != nil {
			return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF), nil
		}
	}
}
