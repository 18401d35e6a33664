package galaxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/atomicfile"
	pypath "hoist/runner/internal/base/py/path"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

var (
	neverBuilt     = []string{manifestFile, filesFile, "galaxy.yml", "galaxy.yaml", ".git", "*.pyc", "*.retry", "tests/output"}
	neverBuiltDirs = []string{"CVS", ".bzr", ".hg", ".git", ".svn", "__pycache__", ".tox"}
)

// Build writes the collection whose source is in dir as an archive in outputDir.
func (in *Installer) Build(dir, outputDir string) error {
	if yamlFile(dir, "galaxy") == "" {
		return fmt.Errorf("%s has no galaxy.yml", dir)
	}
	info, err := readInfo(dir)
	if err != nil {
		return err
	}
	if !semanticVersion().MatchString(info.Version) || info.Readme == nil || len(info.Authors) == 0 {
		return errors.New("galaxy.yml must give readme, authors, and a version such as 1.0.0")
	}
	archive := filepath.Join(outputDir, fmt.Sprintf("%s-%s-%s.tar.gz", info.Namespace, info.Name, info.Version))
	if pypath.IsFile(archive) && !in.Force {
		return fmt.Errorf("the file '%s' already exists. Use --force to build it again", archive)
	}
	scratch, err := os.MkdirTemp("", "hoist-build-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	built := filepath.Join(scratch, "built")
	if err := in.assemble(dir, info, built); err != nil {
		return err
	}
	data, err := pack(built)
	if err = cmp.Or(err, os.MkdirAll(outputDir, 0o755)); err != nil {
		return err
	}
	if err := atomicfile.Write(archive, data, 0o644); err != nil {
		return err
	}
	in.sayf("Created collection for %s at %s", info.FullName(), archive)
	return nil
}

// assemble makes in a new folder the collection as it is installed: from a source, or from a built one whose checksums it verifies.
func (in *Installer) assemble(dir string, info Info, built string) error {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	var entries []fileEntry
	if isBuilt(dir) {
		entries, err = verifiedFiles(dir)
	} else {
		entries, err = in.sourceFiles(dir, info)
	}
	if err != nil {
		return err
	}
	root, err := newRoot(built, 0o755)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, entry := range entries {
		if err := copyEntry(root, dir, entry); err != nil {
			return err
		}
	}
	if !isBuilt(dir) {
		err = writeManifests(built, info, entries)
	}
	return cmp.Or(err, checkLinks(built))
}

func describeFile(dir, name string) (fileEntry, error) {
	entry := fileEntry{Name: name, Type: "dir", Format: 1}
	path := filepath.Join(dir, name)
	if pypath.IsDir(path) {
		return entry, nil
	}
	if !pypath.IsFile(path) {
		return entry, fmt.Errorf("the collection's %s is missing, or is not a regular file", name)
	}
	sum, err := fsutil.Checksum(host.Real().FS, path, "sha256")
	entry.Type, entry.ChecksumType, entry.Checksum = "file", new("sha256"), &sum
	return entry, err
}

// verifiedFiles returns what a built collection lists, which is all of it that gets installed.
func verifiedFiles(dir string) ([]fileEntry, error) {
	var m manifest
	var list fileList
	if err := cmp.Or(checkLinks(dir), readJSON(filepath.Join(dir, manifestFile), &m), readJSON(filepath.Join(dir, filesFile), &list)); err != nil {
		return nil, err
	}
	entries := append(list.Files, fileEntry{Name: filesFile, Checksum: m.Files.Checksum}, fileEntry{Name: manifestFile})
	for i, listed := range entries {
		if !filepath.IsLocal(listed.Name) {
			return nil, fmt.Errorf("the collection's file %s is refused: %w", listed.Name, errOutside)
		}
		if listed.Type == "dir" {
			continue
		}
		actual, err := describeFile(dir, listed.Name)
		if err != nil {
			return nil, err
		}
		if listed.Checksum != nil && (actual.Checksum == nil || *actual.Checksum != *listed.Checksum) {
			return nil, fmt.Errorf("the collection's %s does not have the checksum that its manifest gives", listed.Name)
		}
		entries[i] = actual
	}
	return entries, nil
}

func (in *Installer) sourceFiles(dir string, info Info) ([]fileEntry, error) {
	if info.hasDirectives {
		return nil, errors.New("hoist cannot honour the manifest key of galaxy.yml: use build_ignore")
	}
	patterns := slices.Concat(neverBuilt, info.buildIgnore, []string{info.Namespace + "-" + info.Name + "-*.tar.gz"})
	var entries []fileEntry
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, found fs.DirEntry, err error) error {
		ignored := name != "." && slices.ContainsFunc(patterns, func(pattern string) bool { return pyre.Fnmatch(pattern, name) })
		switch {
		case err != nil:
			return err
		case found.IsDir() && (ignored || slices.Contains(neverBuiltDirs, found.Name())):
			return fs.SkipDir
		case ignored:
			return nil
		case !found.IsDir() && pypath.IsDir(filepath.Join(dir, name)) && innerLink(dir, name) == "":
			in.warnf("Skipping '%s' as it is a symbolic link to a directory outside the collection", name)
			return nil
		}
		entry, err := describeFile(dir, name)
		entries = append(entries, entry)
		return err
	})
	return entries, err
}

// innerLink returns the relative target of a link that stays inside dir, or "".
func innerLink(dir, name string) string {
	path := filepath.Join(dir, name)
	target, err := filepath.EvalSymlinks(path)
	if _, linkErr := os.Readlink(path); err != nil || linkErr != nil {
		return ""
	}
	if inside, err := filepath.Rel(dir, target); err != nil || !filepath.IsLocal(inside) {
		return ""
	}
	relative, _ := filepath.Rel(filepath.Dir(path), target)
	return relative
}

func copyEntry(root *os.Root, dir string, entry fileEntry) error {
	name := filepath.Clean(entry.Name)
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if target := innerLink(dir, name); target != "" {
		return root.Symlink(target, name)
	}
	if entry.Type == "dir" {
		return root.MkdirAll(name, 0o755)
	}
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// Of a mode, a collection keeps only whether the file is executable.
	if info.Mode()&0o100 != 0 {
		return writeInto(root, name, file, 0o755)
	}
	return writeInto(root, name, file, 0o644)
}

func writeManifests(dir string, info Info, entries []fileEntry) error {
	if err := writeJSON(filepath.Join(dir, filesFile), fileList{Files: entries, Format: 1}); err != nil {
		return err
	}
	files, err := describeFile(dir, filesFile)
	if err != nil {
		return err
	}
	return writeJSON(filepath.Join(dir, manifestFile), manifest{Info: info, Files: files, Format: 1})
}

func writeJSON(path string, content any) error {
	data, err := json.MarshalIndent(content, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}
