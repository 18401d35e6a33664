package mirror

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

var sums tree.Memo[string]

// scanner lists a source.
type scanner struct {
	*Options
	call     *host.Call
	manifest Manifest
	listed   map[string]bool
	// filters holds the filter inside each folder, and given that of the options alone.
	given   filter
	filters map[string]filter
	inodes  map[[2]uint64]string
	// top is the name of the source being walked, and device its filesystem.
	top    string
	device uint64
	// implied are the parents of a --relative source, below root, until they are listed.
	root    string
	implied []string
	// contentAsked says that the source ended in a slash.
	contentAsked bool
}

func scan(c *host.Call, job *Job) (*Manifest, error) {
	s := &scanner{Options: &job.Options, call: c, listed: map[string]bool{}, filters: map[string]filter{}, inodes: map[[2]uint64]string{}}
	for _, source := range job.sources(c.FS) {
		if _, err := c.FS.Lstat(source); fsutil.Missing(err) && s.IgnoreMissingArgs {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("cannot read the source %s: %w", source, fsutil.Cause(err))
		}
		if err := s.add(source); err != nil {
			return nil, err
		}
	}
	if s.PruneEmptyDirs {
		s.prune()
	}
	s.nameOwners()
	return &s.manifest, nil
}

func (job *Job) sources(fsys host.FS) []string {
	if job.FilesFrom != nil {
		root := job.Source + "/"
		for strings.Contains(root, "/./") { // only the mark after it is to count
			root = strings.ReplaceAll(root, "/./", "/")
		}
		var sources []string
		for _, name := range *job.FilesFrom {
			sources = append(sources, strings.TrimRight(root, "/")+"/./"+strings.TrimLeft(name, "/"))
		}
		return sources
	}
	if !job.Glob || fsys.Exists(job.Source) {
		return []string{job.Source}
	}
	matches := fsutil.Glob(fsys, job.Source)
	if len(matches) == 0 {
		return []string{job.Source}
	}
	return matches
}

// SourceName returns the folder that a source's names are relative to, and its own name: "." for a folder's content.
func SourceName(source string, relative bool) (root, name string) {
	if !relative {
		root, name = path.Split(source)
		if name == "" || name == "." || name == ".." {
			return source, "."
		}
		return root, name
	}
	if root, name, marked := strings.Cut(source, "/./"); marked {
		return root + "/", path.Clean(name)
	}
	name = strings.TrimLeft(source, "/")
	return source[:len(source)-len(name)], path.Clean(name)
}

func (s *scanner) add(source string) (err error) {
	root, name := SourceName(source, s.Relative)
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the relative source %s leads out of the destination", source)
	}
	f, err := newFilter(s.Rules, "", "")
	s.given = f
	if err == nil {
		f, err = f.atRoot(s.call.FS, root)
	}
	if err == nil && name != "." {
		f, err = f.pass(s.call.FS, root, ".")
	}
	var implied []string
	if s.FilesFrom != nil && name != "." && strings.HasPrefix(source, root+"././") {
		implied = []string{"."}
	}
	for i := 0; err == nil && i < len(name); i++ {
		if name[i] == '/' {
			implied = append(implied, name[:i])
			f, err = f.pass(s.call.FS, tree.Join(root, name[:i]), name[:i])
		}
	}
	if err != nil {
		return err
	}
	s.root, s.implied = root, implied
	s.top, s.contentAsked, s.filters[path.Dir(name)] = name, name == "." || strings.HasSuffix(source, "/"), f
	return tree.Walker{Follow: s.follows, Visit: s.visit}.Walk(s.call.FS, source, name)
}

// listImplied lists the parents of a --relative source, once it is clear that the source is wanted.
func (s *scanner) listImplied() error {
	names := s.implied
	s.implied = nil
	for _, name := range names {
		folder := tree.Join(s.root, name)
		info, err := s.call.FS.Stat(folder)
		if err == nil {
			err = s.list(folder, name, info, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) follows(link, name string, target fs.FileInfo) bool {
	return s.CopyDirLinks && target.IsDir() || s.copiesReferent(link, name)
}

func (s *scanner) copiesReferent(link, name string) bool {
	if !s.CopyUnsafeLinks {
		return s.CopyLinks
	}
	text, _ := s.call.FS.Readlink(link)
	return s.CopyLinks || leadsOut(name, text)
}

// leadsOut counts a ".." after a name too, since that name may be a link.
func leadsOut(name, target string) bool {
	rest := target
	for strings.HasPrefix(rest, "../") {
		rest = strings.TrimLeft(rest[2:], "/")
	}
	return path.IsAbs(target) || strings.Contains(rest+"/", "/../") || !filepath.IsLocal(path.Join(path.Dir(name), target))
}

func (s *scanner) visit(source, name string, info fs.FileInfo) (err error) {
	f := s.filters[path.Dir(name)]
	deciding := f
	if name == s.top {
		deciding = s.given // no folder's own file can exclude a source itself
	}
	if name != "." && deciding.excludes(name, info.IsDir(), func(r Rule) bool { return r.has("s") || !r.has("r") }) {
		return fs.SkipDir
	}
	if fsutil.IsLink(info) && s.copiesReferent(source, name) {
		return fmt.Errorf("symlink has no referent: %s", source)
	}
	if !info.IsDir() {
		return s.list(source, name, info, false)
	}
	if !s.Recursive && !s.Dirs {
		s.call.Warnf("skipping directory %s: neither recursive nor dirs is set", source)
		return fs.SkipDir
	}
	device := uint64(fsutil.Sys(info).Dev) //nolint:unconvert // 32 bits on macOS
	if name == s.top {
		s.device = device
	}
	descend := (s.Recursive || name == s.top && s.contentAsked) && (device == s.device || !s.OneFileSystem)
	if err := s.list(source, name, info, !descend); err != nil {
		return err
	}
	if !descend {
		return fs.SkipDir
	}
	s.filters[name], err = f.enter(s.call.FS, source, name)
	return err
}

func (s *scanner) list(source, name string, info fs.FileInfo, shallow bool) (err error) {
	if err := cmp.Or(s.call.Ctx.Err(), s.listImplied()); err != nil || s.listed[name] {
		return err
	}
	s.listed[name] = true
	sys := fsutil.Sys(info)
	item := Item{Shallow: shallow, Top: name == s.top, Device: uint64(sys.Rdev)} //nolint:unconvert // 32 bits on macOS
	item.Entry, err = tree.NewEntry(s.call.FS, source, name, info)
	if err != nil {
		return err
	}
	if item.Entry.IsFile() {
		item.Path = source
		if inode := [2]uint64{uint64(sys.Dev), sys.Ino}; s.HardLinks && sys.Nlink > 1 { //nolint:unconvert // 32 bits on macOS
			item.Twin = s.inodes[inode]
			if item.Twin == "" {
				s.inodes[inode] = name
			}
		}
		if s.Checksum {
			item.Entry.Sum, err = sums.Of(source, info, func() (string, error) { return fsutil.Checksum(s.call.FS, source, "sha1") })
		}
	}
	s.manifest.Items = append(s.manifest.Items, item)
	return err
}

// prune drops the folders that hold no file at any depth.
func (s *scanner) prune() {
	needed := map[string]bool{".": true}
	for _, item := range s.manifest.Items {
		for name := item.Entry.Name; !item.Entry.IsDir() && !needed[name]; name = path.Dir(name) {
			needed[name] = true
		}
	}
	s.manifest.Items = slices.DeleteFunc(s.manifest.Items, func(item Item) bool { return !needed[item.Entry.Name] })
}

func (s *scanner) nameOwners() {
	if s.NumericIDs || !s.Owner && !s.Group {
		return
	}
	var names fsutil.Names
	s.manifest.Users, s.manifest.Groups = map[int]string{}, map[int]string{}
	for _, item := range s.manifest.Items {
		uid, gid := item.Entry.UID, item.Entry.GID
		s.manifest.Users[uid], s.manifest.Groups[gid] = names.Of(s.call, uid, gid)
	}
}
