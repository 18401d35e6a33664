package galaxy

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
)

// prepare downloads a collection if it comes from a server, and checks it against its manifest.
func (job *collectionInstall) prepare(ctx context.Context, c *candidate) error {
	if c.installed {
		return nil
	}
	if c.server != nil {
		c.dir = filepath.Join(job.downloads, c.name)
		archive := c.dir + ".tar"
		if err := c.server.download(ctx, c.release.DownloadURL, archive, c.release.Artifact.SHA256); err != nil {
			return err
		}
		if err := cmp.Or(unpack(archive, c.dir), checkLinks(c.dir)); err != nil {
			return err
		}
	}
	info, err := readInfo(c.dir)
	switch {
	case err != nil:
	case info.FullName() != c.name:
		err = fmt.Errorf("the archive holds %s instead", info.FullName())
	case c.server != nil && compareVersions(info.Version, c.version) != 0:
		err = fmt.Errorf("the archive holds the version %s instead", info.Version)
	case c.clone != "" && !isWithin(pypath.Real(c.dir), pypath.Real(c.clone)):
		err = fmt.Errorf("its folder is refused: %w", errOutside)
	case isBuilt(c.dir):
		_, err = verifiedFiles(c.dir)
	case c.clone != "":
		err = checkSources(c, info)
	}
	return err
}

// checkSources refuses to install a file of the controller's that a repository links to. Links that are not installed may lead anywhere.
func checkSources(c *candidate, info Info) error {
	quiet := &Installer{Warn: func(string) {}}
	entries, err := quiet.sourceFiles(pypath.Real(c.dir), info)
	if err != nil {
		return err
	}
	clone := pypath.Real(c.clone)
	for _, entry := range entries {
		if !isWithin(pypath.Real(filepath.Join(c.dir, entry.Name)), clone) {
			return fmt.Errorf("the link %s is refused: %w", entry.Name, errOutside)
		}
	}
	return nil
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
		if isWithin(dir, dest) {
			return fmt.Errorf("installing it would replace its own source, %s", dir)
		}
		info, err := readInfo(dir)
		if err != nil {
			return err
		}
		// The destination may lie inside the source, as with -p collections.
		if inner, err := filepath.Rel(pypath.Abs(dir), root); err == nil && filepath.IsLocal(inner) {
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

func isWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, pypath.Abs(path))
	return err == nil && filepath.IsLocal(relative)
}
