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
	slices.Reverse(chosen)
	// Nothing is replaced before all is at hand, or a failed download would leave old collections with new dependencies.
	ready, err := in.forEach(ctx, chosen, func(c *candidate) error { return job.prepare(ctx, c) })
	if err != nil {
		return err
	}
	_, err = in.forEach(ctx, ready, func(c *candidate) error { return in.placeCollection(ctx, c, CollectionRoot(paths[0])) })
	return err
}

// forEach returns the collections for which a step worked. It stops at a failure unless errors are ignored.
func (in *Installer) forEach(ctx context.Context, collections []*candidate, step func(*candidate) error) (passed []*candidate, err error) {
	for _, c := range collections {
		switch err := step(c); {
		case err == nil:
			passed = append(passed, c)
		case in.IgnoreErrors && ctx.Err() == nil:
			in.warnf("%s was not installed: %s", c, err)
		default:
			return nil, fmt.Errorf("%s was not installed: %w", c, err)
		}
	}
	return passed, nil
}

func (in *Installer) newCollectionInstall(downloads string, paths []string) *collectionInstall {
	job := &collectionInstall{downloads: downloads, fetched: map[Collection][]need{}}
	job.resolver = resolver{
		Installer: in, fetch: job.request,
		installed: map[string]*candidate{}, given: map[string]*candidate{}, pinned: map[string]*Server{}, offers: map[string][]*candidate{},
		named: map[string]bool{},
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
	spare := filepath.Join(job.downloads, strconv.Itoa(len(job.fetched)))
	dirs, err := job.obtain(ctx, c, spare)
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
		if c.Kind == "git" {
			job.given[name].clone = spare
		}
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
