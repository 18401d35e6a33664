package mirror

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module"
)

type result struct {
	module.Result
	// Output is what rsync --itemize-changes would print.
	Output string `out:"output"`
	// Refused says that the failure is a refusal.
	Refused bool `out:"refused,omitempty"`
}

// refusal is work that must not be done, by the real rsync either.
type refusal string

func (e refusal) Error() string { return string(e) }

// receiver brings a destination into line with a manifest, which may come from a host that is not trusted.
type receiver struct {
	*Job
	call *host.Call
	ids  idMap
	// root is the folder that names are relative to; single is the path of a lone file that is renamed.
	root, single string
	items        map[string]*Item
	// folders holds those that exist as real folders, or would. An item is placed only inside one of them.
	folders map[string]*folder
	filters map[string]filter
	wanted  []int
	// staged holds the temporary files of --delay-updates; twins the hard links to make after them.
	staged  []stagedFile
	twins   []*Item
	written map[string]bool
	// inTheWay holds the folders that files are to replace.
	inTheWay map[string]bool
	output   bytes.Buffer
	changed  bool
}

type folder struct {
	// fresh says that it is new, so nothing in it needs looking at; touched that its attributes need setting at the end.
	fresh, touched bool
}

func receive(c *host.Call, job *Job) (any, error) {
	job.DryRun = job.DryRun || c.Check
	open, err := job.incoming(c)
	if err != nil {
		return nil, err
	}
	r := &receiver{
		Job: job, call: c, items: map[string]*Item{}, folders: map[string]*folder{}, filters: map[string]filter{},
		written: map[string]bool{}, inTheWay: map[string]bool{},
	}
	err = r.prepare()
	for i := 0; err == nil && i < len(job.Manifest.Items); i++ {
		err = errors.Join(c.Ctx.Err(), r.place(i))
	}
	if err == nil && r.Delete && !r.DeleteAfter {
		_, err = r.mirroredFolders() // reads the filter files before new ones replace them
	}
	if err == nil && !r.DryRun {
		err = r.transfer(open)
	}
	if err == nil && r.Delete {
		err = r.deleteExtras()
	}
	if !r.DryRun {
		err = errors.Join(err, r.finishFolders())
	}
	_, refused := errors.AsType[refusal](err)
	return &result{Result: module.Result{Changed: r.changed}, Output: r.output.String(), Refused: refused}, err
}

func (r *receiver) prepare() (err error) {
	for i := range r.Manifest.Items {
		item := &r.Manifest.Items[i]
		if !r.acceptable(item) {
			return refusal(fmt.Sprintf("the source lists the unsafe name %q", item.Entry.Name))
		}
		r.items[item.Entry.Name] = item
	}
	r.ids, err = newIDMap(r.call, r.Job)
	if err != nil {
		return err
	}
	// With nothing to copy, only a push makes its destination, and only one that is written as a folder.
	if len(r.items) == 0 && (!r.Pushed || !strings.HasSuffix(r.Dest, "/")) {
		return nil
	}
	r.root, r.folders["."] = r.Dest, &folder{}
	if r.call.FS.IsDir(r.Dest) {
		return nil
	}
	// A lone item takes the destination's name, even an empty folder.
	isLone := len(r.items) == 1 && r.items["."] == nil && (!r.Manifest.Items[0].Entry.IsDir() || !r.call.FS.Exists(r.Dest))
	if isLone && !strings.HasSuffix(r.Dest, "/") {
		r.root, r.single = pypath.Dir(r.Dest), r.Dest
		if r.call.FS.IsDir(r.root) {
			return nil
		} else if !r.Mkpath && !r.DryRun {
			return fmt.Errorf("the destination's directory %s does not exist", r.root)
		}
	}
	return r.makeRoot()
}

// acceptable holds an item to the rule that keeps every write inside the destination: its name is plain and new,
// and its parent was listed as a folder.
func (r *receiver) acceptable(item *Item) bool {
	name := item.Entry.Name
	if !filepath.IsLocal(name) || path.Clean(name) != name || r.items[name] != nil || name == "." && !item.Entry.IsDir() {
		return false
	}
	if twin := r.items[item.Twin]; item.Twin != "" && (twin == nil || !twin.Entry.IsFile() || !item.Entry.IsFile()) {
		return false
	}
	parent := r.items[path.Dir(name)]
	return path.Dir(name) == "." || parent != nil && parent.Entry.IsDir()
}

func (r *receiver) makeRoot() (err error) {
	switch {
	case r.DryRun:
	case r.Mkpath:
		err = r.call.FS.MkdirAll(r.root, 0o777)
	default:
		err = r.call.FS.Mkdir(r.root, 0o777)
	}
	if err != nil {
		return fmt.Errorf("cannot make the destination %s: %w", r.root, fsutil.Cause(err))
	}
	r.folders["."].fresh = true
	fmt.Fprintf(&r.output, "created directory %s\n", strings.TrimRight(r.root, "/"))
	return nil
}

func (r *receiver) pathOf(name string) string {
	switch {
	case r.single != "":
		return r.single
	case name == ".":
		return r.root + "/." // through a link, if the destination is one
	}
	return tree.Join(r.root, name)
}

// folderOf returns the path of the folder that holds name.
func (r *receiver) folderOf(name string) string { return tree.Join(r.root, path.Dir(name)) }

// place settles all about an item but a file's content and a folder's final attributes.
func (r *receiver) place(index int) (err error) {
	item := &r.Manifest.Items[index]
	name := item.Entry.Name
	parent := r.folders[path.Dir(name)]
	if parent == nil || !r.takes(item) {
		return nil
	}
	var old fs.FileInfo
	if !parent.fresh {
		old, err = r.look(item)
		if err != nil {
			return err
		}
	}
	sameKind := old != nil && kindOf(old) == item.Entry.Kind()
	if old == nil && r.Existing && name != "." {
		return nil
	}
	if old != nil && r.IgnoreExisting && (!sameKind || !old.IsDir()) {
		if r.listsContent(index) {
			return fmt.Errorf("cannot copy into %s, which is no directory and which --ignore-existing keeps", r.pathOf(name))
		}
		return nil
	}
	if old != nil && !sameKind {
		if err := r.makeWay(item, old); err != nil {
			return err
		}
		old = nil
	}
	r.settleAttributes(item, old)
	switch {
	case item.Entry.IsDir():
		return r.placeFolder(item, old)
	case item.Entry.IsFile():
		return r.placeFile(index, old)
	}
	return r.placeOther(item, old)
}

// listsContent reports whether an item is a folder that the next one is in.
func (r *receiver) listsContent(index int) bool {
	items := r.Manifest.Items
	return index+1 < len(items) && path.Dir(items[index+1].Entry.Name) == items[index].Entry.Name
}

func kindOf(info fs.FileInfo) uint32 {
	return uint32(fsutil.Sys(info).Mode) & syscall.S_IFMT //nolint:unconvert // 16 bits on macOS
}

func (r *receiver) look(item *Item) (fs.FileInfo, error) {
	target := r.pathOf(item.Entry.Name)
	if r.KeepDirLinks && item.Entry.IsDir() && r.call.FS.IsDir(target) {
		return r.call.FS.Stat(target)
	}
	return fsutil.Lstat(r.call.FS, target)
}

// takes reports whether the options ask for an item of this kind and size.
func (r *receiver) takes(item *Item) bool {
	entry, kept := &item.Entry, r.Specials
	switch entry.Kind() {
	case syscall.S_IFDIR:
		return true
	case syscall.S_IFREG:
		return entry.Size >= r.MinSize && (r.MaxSize == nil || entry.Size <= *r.MaxSize)
	case syscall.S_IFLNK:
		kept = r.Links
		if kept && r.SafeLinks {
			return !leadsOut(entry.Name, entry.Link)
		}
	case syscall.S_IFCHR, syscall.S_IFBLK:
		kept = r.Devices && r.ids.root
	}
	if !kept {
		fmt.Fprintf(&r.output, "skipping non-regular file \"%s\"\n", printable(entry.Name))
	}
	return kept
}

// touch notes that the folder around name is about to change, and makes sure that it can.
func (r *receiver) touch(name string) {
	name = path.Dir(name)
	parent, item := r.folders[name], r.items[name]
	if parent == nil || item == nil || r.DryRun {
		return
	}
	parent.touched = true
	if !r.ids.root && item.Entry.Perm()&0o700 != 0o700 {
		_ = r.call.FS.Chmod(r.pathOf(name), item.Entry.Perm()|0o700) // if this fails, so will the change, with a better message
	}
}
