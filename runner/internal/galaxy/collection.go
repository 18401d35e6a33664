package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// collectionInstall is one run of InstallCollections.
type collectionInstall struct {
	resolver
	// downloads is a temporary folder, and fetched what has been put there.
	downloads string
	fetched   map[Collection][]need
}

// InstallCollections installs collections and their dependencies under the first of paths.
// One that is under any of the paths, at a version that will do, counts as installed.
func (in *Installer) InstallCollections(ctx context.Context, wanted []Collection, paths []string) error {
	downloads, err := os.MkdirTemp("", "hoist-collections-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(downloads) }()
	job := in.newCollectionInstall(downloads, paths)
	in.sayf("Process install dependency map")
	var needs []need
	for _, c := range wanted {
		more, err := job.request(ctx, c)
		if err != nil {
			return err
		}
		needs = append(needs, more...)
	}
	chosen, err := job.solve(ctx, needs, 0, nil)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(chosen, func(c *candidate) bool { return !c.installed }) {
		in.sayf("Nothing to do. All requested collections are already installed. If you want to reinstall them, consider using `--force`.")
		return nil
	}
	in.sayf("Starting collection install process")
	// Dependencies go first, so that a collection is never there without them.
	for _, c := range slices.Backward(chosen) {
		if err := in.placeCollection(ctx, c, CollectionRoot(paths[0])); err != nil && (!in.IgnoreErrors || ctx.Err() != nil) {
			return fmt.Errorf("%s was not installed: %w", c, err)
		} else if err != nil {
			in.warnf("%s was not installed: %s", c, err)
		}
	}
	return nil
}

func (in *Installer) newCollectionInstall(downloads string, paths []string) *collectionInstall {
	job := &collectionInstall{downloads: downloads, fetched: map[Collection][]need{}}
	job.resolver = resolver{
		Installer: in, fetch: job.request,
		installed: map[string]*candidate{}, given: map[string]*candidate{}, pinned: map[string]*Server{}, offers: map[string][]*candidate{},
	}
	for _, c := range slices.Backward(ListCollections(paths)) {
		job.installed[c.FullName()] = &candidate{name: c.FullName(), version: c.Version, dependencies: c.Dependencies, installed: true}
	}
	return job
}

// request turns what was asked for into needs. A path or URL is fetched now, to learn which collections it holds.
func (job *collectionInstall) request(ctx context.Context, c Collection) ([]need, error) {
	if c.Kind == "galaxy" {
		if c.Server != "" {
			job.pinned[c.Name] = job.serverAt(c.Server)
		}
		return []need{{name: c.Name, versions: cmp.Or(c.Version, "*")}}, nil
	}
	if needs, done := job.fetched[c]; done {
		return needs, nil
	}
	dirs, err := job.obtain(ctx, c, filepath.Join(job.downloads, strconv.Itoa(len(job.fetched))))
	if err != nil {
		return nil, fmt.Errorf("the collection at %s cannot be used: %w", redact(c.Name), err)
	}
	for _, dir := range dirs {
		info, err := readInfo(dir)
		if err != nil {
			return nil, fmt.Errorf("the collection at %s cannot be used: %w", redact(c.Name), err)
		}
		name, versions := info.FullName(), "*"
		if c.Kind != "git" {
			versions = cmp.Or(c.Version, "*")
		}
		job.given[name] = &candidate{name: name, version: info.Version, dependencies: info.Dependencies, dir: dir}
		// A branch moves on while its version stays the same, so a repository is always installed.
		if have := job.installed[name]; have != nil && have.version == info.Version && c.Kind != "git" && !job.Force && !job.ForceDeps {
			job.given[name] = have
		}
		job.fetched[c] = append(job.fetched[c], need{name: name, versions: versions})
	}
	return job.fetched[c], nil
}

// obtain returns the folders of the collections that a path or URL holds, using spare if they must be fetched.
func (job *collectionInstall) obtain(ctx context.Context, c Collection, spare string) ([]string, error) {
	dir := c.Name
	switch c.Kind {
	case "file", "url":
		archive, err := job.localArchive(ctx, c.Name, spare+".tar")
		if err != nil {
			return nil, err
		}
		if err := cmp.Or(unpack(archive, spare), checkLinks(spare)); err != nil {
			return nil, err
		}
		return []string{spare}, nil
	case "git":
		address, version, _ := strings.Cut(strings.TrimPrefix(c.Name, "git+"), ",")
		address, folder, _ := strings.Cut(address, "#")
		if c.Version != "*" {
			version = cmp.Or(version, c.Version)
		}
		if err := job.clone(ctx, address, version, spare); err != nil {
			return nil, err
		}
		if err := checkLinks(spare); err != nil {
			return nil, err
		}
		dir = filepath.Join(spare, filepath.Clean("/"+folder))
	}
	if isCollection(dir) {
		return []string{dir}, nil
	}
	if dirs := slices.DeleteFunc(subfolders(dir), func(inner string) bool { return !isCollection(inner) }); len(dirs) > 0 {
		return dirs, nil
	}
	return nil, errors.New("neither it nor a folder in it has a galaxy.yml or a MANIFEST.json")
}

func (in *Installer) placeCollection(ctx context.Context, c *candidate, root string) error {
	if c.installed {
		in.sayf("'%s' is already installed, skipping.", c)
		return nil
	}
	dest := filepath.Join(root, strings.Replace(c.name, ".", "/", 1))
	in.sayf("Installing '%s' to '%s'", c, dest)
	err := in.locked(ctx, dest, func(scratch string) error {
		dir, built := c.dir, filepath.Join(scratch, "built")
		if c.server != nil {
			dir = filepath.Join(scratch, "content")
			if err := c.server.download(ctx, c.release.DownloadURL, dir+".tar", c.release.Artifact.SHA256); err != nil {
				return err
			}
			if err := cmp.Or(unpack(dir+".tar", dir), checkLinks(dir)); err != nil {
				return err
			}
		} else if isWithin(dir, dest) {
			return fmt.Errorf("installing it would replace its own source, %s", dir)
		}
		info, err := readInfo(dir)
		if err != nil || info.FullName() != c.name {
			return cmp.Or(err, fmt.Errorf("the archive holds %s instead", info.FullName()))
		}
		// The destination may lie inside the source, as with -p collections.
		if inner, err := filepath.Rel(absolute(dir), root); err == nil && filepath.IsLocal(inner) {
			info.buildIgnore = append(info.buildIgnore, inner)
		}
		if err := in.assemble(dir, info, built); err != nil {
			return err
		}
		return replace(built, dest)
	})
	if err == nil {
		in.sayf("%s was installed successfully", c)
	}
	return err
}

func absolute(path string) string {
	full, _ := filepath.Abs(path)
	return cmp.Or(full, path)
}

func isWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, absolute(path))
	return err == nil && filepath.IsLocal(relative)
}
