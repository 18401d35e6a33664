package archives

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

// extraction reads an archive twice. The first reading only compares, so a damaged or hostile archive is refused
// before anything changes. The second, if it is needed, writes the members that differ.
type extraction struct {
	*options
	call    *host.Call
	source  *source
	attrs   *fsutil.Attrs
	members []*member
	byName  map[string]*member
	listing []string
	matched map[string]bool
	ids     map[string]int
	buffers [2][]byte
	// stripped says that a member stood for dest itself, which then takes the task's attributes.
	stripped bool
}

type member struct {
	*tar.Header
	index int
	// name is where it goes, by a path through none of the archive's own links.
	name string
	// dotted says that the name was given with a leading "./".
	dotted bool
	// leadsTo is the target of a symbolic link, and of a hard link to one.
	leadsTo string
	// twinName is the other name of a hard link, and twin the member that had this name at the time, if any did.
	twinName string
	twin     *member
	state    state
	// awaitsAttrs marks a folder or link that is in place, and gets its attributes at the end.
	awaitsAttrs bool
}

func (m *member) isDir() bool { return m.Typeflag == tar.TypeDir }

// spelling is the name for applyAttrs. As in Ansible, the folder at the top of "./name" is dest itself.
func (m *member) spelling() string {
	name := m.name
	if m.dotted {
		name = "./" + name
	}
	if m.isDir() {
		name += "/"
	}
	return name
}

var errOutside = errors.New("leads outside dest")

func newExtraction(c *host.Call, p *UnarchiveParams, s *source, o *options) *extraction {
	size := min(max(p.BufferSize, 512), 16<<20)
	return &extraction{
		options: o, call: c, source: s, attrs: &p.Attrs, byName: map[string]*member{},
		matched: map[string]bool{}, ids: map[string]int{}, buffers: [2][]byte{make([]byte, size), make([]byte, size)},
	}
}

// read compares every member with what is in dest, and changes nothing.
func (x *extraction) read() error {
	if x.unknown != nil {
		return x.unknown
	}
	if err := x.source.each(x.survey); err != nil {
		return err
	}
	// A later member replaces one of the same name.
	x.members = slices.DeleteFunc(x.members, func(m *member) bool { return x.byName[m.name] != m })
	for _, m := range x.members {
		if m.twin != nil && m.twin != x.byName[m.twinName] {
			return fmt.Errorf("hoist does not keep a hard link, %s, to a member that a later one replaces", m.Name)
		}
	}
	return nil
}

// unpack acts on what read found.
func (x *extraction) unpack(result *unarchiveResult) error {
	if err := x.review(); err != nil {
		return err
	}
	result.Files = x.listing
	var differing, names []string
	if x.stripped {
		names = append(names, ".")
	}
	for _, m := range x.members {
		if m.state.differs() {
			differing = append(differing, m.name)
		}
		names = append(names, m.spelling())
	}
	result.noteDifferences(x.call, differing)
	if result.Changed && !x.call.Check {
		if err := x.write(); err != nil {
			return err
		}
		result.Extract = value.NewMap("rc", 0, "out", "", "err", "")
	}
	changed, err := applyAttrs(x.call, x.attrs, x.root, names)
	result.Changed = result.Changed || changed
	return err
}

func (x *extraction) survey(index int, header *tar.Header, content body) (err error) {
	if !x.selects(header.Name, x.matched) {
		return nil
	}
	name, left := x.rename(header.Name, scopeMember)
	if x.isZip {
		x.listing = append(x.listing, header.Name)
	} else {
		x.listing = append(x.listing, name)
	}
	if !left {
		x.stripped = !x.isZip
		return nil
	}
	m := &member{Header: header, index: index, dotted: strings.HasPrefix(name, "./")}
	m.name, err = x.place(name)
	if err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeSymlink:
		m.leadsTo, _ = x.rename(header.Linkname, scopeSymlink)
	case tar.TypeLink:
		twinName, _ := x.rename(header.Linkname, scopeHardLink)
		m.twinName, err = x.place(twinName)
		if err != nil || m.twinName == m.name {
			return err
		}
		m.twin = x.byName[m.twinName]
		if m.twin != nil {
			m.leadsTo = m.twin.leadsTo
		}
	}
	x.members, x.byName[m.name] = append(x.members, m), m
	m.state, err = x.compare(m, content)
	if err == nil {
		_, err = io.Copy(io.Discard, content) // a zip member's checksum comes last
	}
	if err != nil {
		return fmt.Errorf("%s: %w", header.Name, err)
	}
	return nil
}

func checkName(name string) error {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return fmt.Errorf("the member %q %w", name, errOutside)
	}
	return nil
}

// place returns a member's name as a clean path below dest, with the archive's own links resolved. Links that were
// in dest before are its owner's, and are followed wherever they lead, as tar and unzip do.
func (x *extraction) place(name string) (string, error) {
	if err := checkName(name); err != nil {
		return "", err
	}
	const maxLinks = 40
	placed := path.Clean(strings.TrimLeft(name, "/"))
	for range maxLinks {
		link := x.firstLinkAbove(placed)
		if link == nil {
			return placed, nil
		}
		placed = path.Join(path.Dir(link.name), link.leadsTo, placed[len(link.name):])
		if path.IsAbs(link.leadsTo) || checkName(placed) != nil {
			break
		}
	}
	return "", fmt.Errorf("the member %q %w, through a link", name, errOutside)
}

func (x *extraction) firstLinkAbove(name string) *member {
	for _, folder := range foldersAbove(name) {
		if m := x.byName[folder]; m != nil && m.leadsTo != "" && m.state != kept {
			return m
		}
	}
	return nil
}

// foldersAbove lists the folders that hold a clean relative name, from the top.
func foldersAbove(name string) (folders []string) {
	for i := range len(name) {
		if name[i] == '/' {
			folders = append(folders, name[:i])
		}
	}
	return folders
}

func (x *extraction) pathOf(name string) string { return tree.Join(x.root, name) }
