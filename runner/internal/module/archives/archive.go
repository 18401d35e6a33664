package archives

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type archiveParams struct {
	Path              []string `arg:"path,required,path" use:"written" doc:"The files and directories to pack, which may hold wildcards."`
	Dest              string   `arg:"dest,path" use:"written" doc:"The archive. For a single file it defaults to the file's name and the format."`
	Format            string   `arg:"format" default:"gz" choices:"bz2,gz,tar,xz,zip" doc:"The format. bz2 needs the bzip2 program on the host."`
	ExcludePath       []string `arg:"exclude_path,path" null:"checked" doc:"Paths to take out of the list that path expands to."`
	ExclusionPatterns []string `arg:"exclusion_patterns,path" doc:"Shell patterns for members to leave out."`
	ForceArchive      bool     `arg:"force_archive" doc:"Makes a tar file of a single file too, instead of only compressing it."`
	Remove            bool     `arg:"remove" doc:"Removes what was packed. An archive that holds the only copy of earlier files is kept beside the new one."`
	fsutil.Attrs
}

type archiveResult struct {
	module.Result
	Dest      string   `out:"dest"`
	DestState string   `out:"dest_state"`
	Root      string   `out:"arcroot"`
	Archived  []string `out:"archived"`
	Missing   []string `out:"missing"`
	Expanded  []string `out:"expanded_paths"`
	Excluded  []string `out:"expanded_exclude_paths"`
	Backup    string   `out:"backup_file,omitempty"`
	*fsutil.Info
}

func init() {
	module.Define(modspec.Spec{
		Name: "archive", Collection: "community.general", Summary: "Packs or compresses files on the host.",
		Traits: modspec.FilesOnly,
	}, archive)
}

func archive(c *host.Call, p *archiveParams) (*archiveResult, error) {
	result := &archiveResult{Expanded: expand(c.FS, p.Path), Excluded: expand(c.FS, p.ExcludePath), DestState: "absent"}
	paths := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(result.Expanded))),
		func(path string) bool { return slices.Contains(result.Excluded, path) })
	k, err := p.plan(c, paths)
	if err != nil {
		return nil, err
	}
	result.Dest, result.Root = p.Dest, k.root
	for _, path := range paths {
		if _, err := c.FS.Lstat(path); err != nil {
			result.Missing = append(result.Missing, path)
		} else if err := p.gather(k, path); err != nil {
			return nil, err
		}
	}
	if len(result.Missing) < len(paths) {
		err = p.pack(k, paths, result)
	}
	if err == nil && c.FS.Exists(p.Dest) {
		var changes fsutil.Changes
		changes, err = p.Apply(c, c.FS.Follow(p.Dest))
		result.Changed, result.Info = result.Changed || changes.Any(), fsutil.Describe(c, p.Dest)
		result.DestState = destState(k, p.Dest, len(result.Missing), len(paths))
	}
	return result, err
}

func (p *archiveParams) pack(k *packer, paths []string, result *archiveResult) error {
	for _, file := range k.files {
		if p.Format != "zip" || !file.info.IsDir() { // Ansible does not list a zip file's folders
			result.Archived = append(result.Archived, file.path)
		}
	}
	if err := p.update(k, result); err != nil || !p.Remove {
		return err
	}
	removed, err := k.removeSources(paths, p.Dest, result.Backup)
	result.Changed = result.Changed || removed
	return err
}

// update writes the archive unless dest holds the same already.
func (p *archiveParams) update(k *packer, result *archiveResult) error {
	same, err := k.matches(p.Dest)
	if same || err != nil {
		return err
	}
	precious := p.Remove && k.holdsOnlyCopy(p.Dest)
	if precious && !slices.ContainsFunc(k.files, func(file packedFile) bool { return !file.info.IsDir() }) {
		result.Archived = nil
		return nil // an earlier run took every file, and only their folders are left
	}
	result.Backup, err = k.save(p.Dest, fsutil.WriteOptions{Attrs: &p.Attrs, Backup: precious})
	result.Changed = err == nil
	if result.Backup != "" {
		k.call.Warnf("%s held the only copy of earlier files, so it is kept as %s. To keep none, remove dest first.", p.Dest, result.Backup)
	}
	return err
}

func hasWildcard(path string) bool { return strings.ContainsAny(path, "*?") }

func expand(fsys host.FS, patterns []string) (paths []string) {
	for _, pattern := range patterns {
		if hasWildcard(pattern) {
			paths = append(paths, fsutil.Glob(fsys, pattern)...)
		} else {
			paths = append(paths, pattern)
		}
	}
	return paths
}

func (p *archiveParams) plan(c *host.Call, paths []string) (*packer, error) {
	if len(paths) == 0 {
		return nil, errors.New("Error, no source paths were found")
	}
	several := p.ForceArchive || len(paths) > 1 || c.FS.IsDir(paths[0]) || slices.ContainsFunc(p.Path, hasWildcard)
	if p.Dest == "" && several {
		return nil, errors.New(`Error, must specify "dest" when archiving multiple files or trees`)
	} else if p.Dest == "" {
		p.Dest = paths[0] + "." + p.Format
	}
	if p.Remove && slices.ContainsFunc(paths, func(path string) bool {
		return strings.HasPrefix(c.FS.RealPath(p.Dest), c.FS.RealPath(path)+"/")
	}) {
		return nil, errors.New("Error, created archive can not be contained in source paths when remove=true")
	}
	k := &packer{call: c, format: p.Format, root: commonRoot(paths), names: map[string]bool{}}
	k.bare = !several && p.Format != "zip" && p.Format != "tar"
	source, _ := c.FS.Stat(paths[0])
	dest, _ := c.FS.Stat(p.Dest)
	if len(paths) == 1 && !slices.ContainsFunc(p.Path, hasWildcard) && host.SameFile(source, dest) {
		return nil, fmt.Errorf("dest is the file to pack, %s", paths[0])
	}
	if link, _ := c.FS.Lstat(paths[0]); k.bare && link != nil && (source == nil || !source.Mode().IsRegular()) {
		return nil, fmt.Errorf("%s is no regular file, so it cannot be compressed; force_archive packs it", paths[0])
	}
	return k, p.Validate()
}

// commonRoot returns the deepest folder that holds all the paths, with its final slash.
func commonRoot(paths []string) string {
	root, _ := filepath.Split(paths[0])
	for _, path := range paths {
		for !strings.HasPrefix(path, root) {
			root, _ = filepath.Split(root[:len(root)-1])
		}
	}
	return root
}

// gather lists a file, or what a folder holds.
func (p *archiveParams) gather(k *packer, top string) error {
	dest, _ := k.call.FS.Stat(p.Dest)
	return tree.Walker{
		Follow: func(path, _ string, target fs.FileInfo) bool {
			return path == top && (k.bare || target.IsDir()) || p.Format == "zip" && !target.IsDir()
		},
		Visit: func(path, _ string, info fs.FileInfo) error {
			name := strings.TrimLeft(strings.TrimPrefix(path, k.root), "/")
			tested := name
			if p.Format == "zip" {
				tested = path
			}
			excluded := !k.bare && slices.ContainsFunc(p.ExclusionPatterns, func(pattern string) bool { return pyre.Fnmatch(pattern, tested) })
			packable := (path != top || !info.IsDir()) && !host.SameFile(info, dest) && info.Mode()&fs.ModeSocket == 0
			if packable && !excluded && !k.names[name] {
				k.files, k.names[name] = append(k.files, packedFile{path, name, info}), true
			}
			return k.call.Ctx.Err()
		},
	}.Walk(k.call.FS, top, ".")
}

func destState(k *packer, dest string, missing, total int) string {
	compressed := k.bare
	if missing == total {
		named, _ := regexp.MatchString(`(?i)\.(tar|tar\.(gz|bz2|xz)|tgz|tbz2|zip)$`, dest)
		compressed = !named
	} else if missing > 0 {
		return "incomplete"
	}
	if compressed {
		return "compress"
	}
	return "archive"
}
