package shadow

import (
	"errors"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
)

// Linux's limits on a name, a path and the links in a path.
const longestName, longestPath, mostLinks = 255, 4095, 40

// place is a name in a folder, and what is there.
type place struct {
	// node is nil if nothing is.
	*node
	// parent is nil for the root.
	parent *place
	// path has no link in it. real is where the disk has the node, or empty if it does not.
	name, path, real string
	// bound is nil for a name that is left to the real folder.
	bound *binding
	// shadowed says that the disk may not let the real process come here, though the shadow does.
	shadowed bool
}

func (p *place) exists() bool   { return p != nil && p.node != nil }
func (p *place) obscured() bool { return p.bound != nil && p.bound.Obscured }

// incidental reports whether the place has another path in each run.
func (p *place) incidental() bool {
	return p != nil && (p.Varying&host.VariesName != 0 || p.parent.incidental())
}

// arrival is where a path has led.
type arrival struct {
	*place
	// last is the path's last name, which may be a dot or two, and is empty for the root. slash says that a slash follows it.
	last  string
	slash bool
}

// named reports whether the path ends in a name that can be made or removed.
func (a arrival) named() bool { return a.last != "" && a.last != "." && a.last != ".." }

// lastLink says what becomes of a link at the end of a path.
type lastLink int

const (
	followLink lastLink = iota
	// keepLink follows it only if a slash comes after it, as lstat does.
	keepLink
	// keepName never follows it, as the calls that make and remove names do.
	keepName
	// followToCreate follows it unless a slash comes after it, as an open that may make a file does.
	followToCreate
)

// walker resolves one path.
type walker struct {
	*files
	// visit, if set, is shown each place on the way, and makes the walk the shadow's own: it needs no permission, and casts no doubt.
	visit func(*place)
	links int
}

// walk resolves a path, whose last name alone may be missing. Its error is bare.
func (f *files) walk(path string, last lastLink) (arrival, error) {
	if full := f.tree.full; full != nil {
		return arrival{}, f.blame(full.Step, full.reason())
	}
	return (&walker{files: f}).resolve(path, last)
}

// find is walk for a path that must lead to something.
func (f *files) find(path string, last lastLink) (*place, error) {
	at, err := f.walk(path, last)
	switch {
	case err != nil:
		return nil, err
	case !at.exists():
		return nil, syscall.ENOENT
	case at.slash && !at.isDir():
		return nil, syscall.ENOTDIR
	}
	return at.place, nil
}

// peek returns what is at a path for the shadow's own use. It is nil if the path's folder is missing.
func (f *files) peek(path string, last lastLink) *place {
	at, _ := (&walker{files: f, visit: func(*place) {}}).resolve(path, last)
	return at.place
}

// checkPath refuses a text that can be no path.
func checkPath(path string) error {
	switch {
	case path == "":
		return syscall.ENOENT
	case strings.Contains(path, "\x00"):
		return syscall.EINVAL
	case len(path) > longestPath:
		return syscall.ENAMETOOLONG
	}
	return nil
}

func (w *walker) resolve(path string, last lastLink) (arrival, error) {
	if err := checkPath(path); err != nil {
		return arrival{}, err
	}
	start, err := w.start(path)
	if err != nil {
		return arrival{}, err
	}
	at, err := w.descend(start, path, last)
	if err == nil {
		w.note(at.place)
	}
	return at, err
}

// start returns the folder that a path begins in.
func (w *walker) start(path string) (*place, error) {
	if path[0] == '/' {
		return w.root()
	}
	current, err := syscall.Getwd()
	if err != nil {
		return nil, err
	}
	at := w.peek(current, followLink)
	// A new user's agent would start elsewhere if it could not enter the folder of root's.
	if !at.exists() || w.view.Impersonates() && w.may(at, mayRead|maySearch) != nil {
		return nil, w.giveUp("uses the relative path " + path + " in a folder that a preview cannot reach")
	}
	return at, w.enter(at)
}

func (w *walker) root() (*place, error) {
	n, err := w.realNode("/")
	if err != nil {
		return nil, err
	}
	// The root is in no folder, so it is obscured under its own empty name.
	root := &place{node: n, path: "/", real: "/", bound: w.bindingOf(n.id(), "")}
	return root, w.enter(root)
}

func (w *walker) descend(at *place, path string, last lastLink) (arrival, error) {
	end := arrival{place: at}
	for rest := strings.TrimLeft(path, "/"); rest != ""; {
		name, after, slash := strings.Cut(rest, "/")
		rest = strings.TrimLeft(after, "/")
		next, err := w.step(end.place, name)
		if err != nil {
			return arrival{}, err
		}
		end = arrival{place: next, last: name, slash: slash}
		follows := rest != "" || last == followLink || last == keepLink && slash || last == followToCreate && !slash
		if follows && next.exists() && next.isLink() {
			end, err = w.follow(next, rest == "", last)
			if err != nil {
				return arrival{}, err
			}
			end.slash = end.slash || slash
		}
	}
	return end, nil
}

func (w *walker) step(from *place, name string) (*place, error) {
	if err := w.search(from); err != nil {
		w.note(from)
		return nil, err
	}
	switch {
	case name == "." || name == ".." && from.parent == nil:
		return from, nil
	case name == "..":
		return from.parent, nil
	case len(name) > longestName:
		return nil, syscall.ENAMETOOLONG
	}
	next, err := w.child(from, name)
	if err != nil && w.visit == nil {
		return nil, w.diskError(from, err)
	} else if err != nil {
		return nil, err
	}
	return next, w.enter(next)
}

func (w *walker) search(folder *place) error {
	switch {
	case !folder.exists():
		return syscall.ENOENT
	case !folder.isDir():
		return syscall.ENOTDIR
	case w.visit != nil:
		return nil
	}
	return w.may(folder, maySearch)
}

func (w *walker) enter(at *place) error {
	if w.visit != nil {
		w.visit(at)
	} else if at.obscured() {
		w.note(at)
		return w.blame(at.bound.ObscuredBy, obscuredReason(at.path))
	}
	return nil
}

func (w *walker) note(at *place) {
	if w.visit == nil && !isTemporary(at.path) {
		w.view.noteLooked(at.path)
	}
}

// isTemporary knows the names of fsutil's temporary files, which would crowd the others out of a verdict.
func isTemporary(path string) bool { return strings.Contains(path, "/.hoist-") }

func (w *walker) follow(link *place, isLast bool, last lastLink) (arrival, error) {
	w.note(link)
	w.links++
	if w.links > mostLinks {
		return arrival{}, syscall.ELOOP
	}
	if isLast && w.visit == nil && w.isProtected(link, "symlinks") {
		return arrival{}, syscall.EACCES
	}
	target, err := w.target(link)
	if err != nil {
		return arrival{}, err
	}
	if atOrBelow(link.real, "/proc") && !w.leadsTo(link.real, target) {
		return w.followInKernel(link)
	}
	from := link.parent
	if strings.HasPrefix(target, "/") {
		from, err = w.root()
		if err != nil {
			return arrival{}, err
		}
	}
	if !isLast || last != followToCreate {
		last = followLink
	}
	return w.descend(from, target, last)
}

// leadsTo reports whether a real link leads where its text says. Those of /proc may lead to a pipe, or into another namespace.
func (f *files) leadsTo(link, target string) bool {
	behind, behindErr := f.disk.Stat(link)
	named, namedErr := f.disk.Stat(target)
	return strings.HasPrefix(target, "/") && behindErr == nil && namedErr == nil && nodeOf(behind, "").id() == nodeOf(named, "").id()
}

func (w *walker) followInKernel(link *place) (arrival, error) {
	info, err := w.disk.Stat(link.real)
	if err != nil {
		return arrival{}, bare(err)
	}
	behind := *link
	behind.node = nodeOf(info, link.real)
	return arrival{place: &behind, last: link.name}, nil
}

func (f *files) target(link *place) (string, error) {
	if link.isMade() {
		return link.Target, nil
	}
	target, err := f.disk.Readlink(link.real)
	return target, bare(err)
}

// child looks a name up in a folder. It checks no permission.
func (f *files) child(folder *place, name string) (*place, error) {
	at := &place{parent: folder, name: name, path: joinPath(folder.path, name), bound: f.bindingOf(folder.id(), name)}
	at.shadowed = folder.shadowed || folder.Altered || at.bound != nil
	if at.bound != nil {
		at.node = f.stored(at.bound.Node)
		if at.node != nil {
			at.real = at.Origin
		}
		return at, nil
	}
	if folder.isMade() {
		return at, nil
	}
	real := joinPath(folder.real, name)
	n, err := f.realNode(real)
	if errors.Is(err, syscall.ENOENT) {
		return at, nil
	}
	at.node, at.real = n, real
	return at, err
}

// realNode returns the node of a real file, with whatever the shadow has changed of it.
func (f *files) realNode(path string) (*node, error) {
	n := f.folders[path]
	if n == nil {
		info, err := f.disk.Lstat(path)
		if err != nil {
			return nil, bare(err)
		}
		n = nodeOf(info, path)
		if n.isDir() {
			f.folders[path] = n
		}
	}
	if changed := f.stored(n.id()); changed != nil && (changed.Origin == path || f.hasOrigin(changed)) {
		return changed, nil
	}
	return n, nil
}

// hasOrigin is false once a task that really ran has removed the origin, whose number may then be another file's.
func (f *files) hasOrigin(n *node) bool {
	info, err := f.disk.Lstat(n.Origin)
	if err != nil {
		return errors.Is(err, syscall.EACCES)
	}
	return nodeOf(info, "").id() == n.id()
}

// diskError makes the real file system's error bare. A refusal counts only if the real run would be refused too.
func (f *files) diskError(at *place, err error) error {
	err = bare(err)
	if errors.Is(err, syscall.EACCES) && (f.foreign || at.shadowed || at.Altered) {
		return f.giveUp("reads " + at.path + ", which its user may read only after an earlier task's change")
	}
	return err
}
