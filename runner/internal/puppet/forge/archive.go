package forge

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/puppet/filestore"
)

const (
	maxUnpacked = 1 << 30
	maxEntries  = 200_000
	maxPath     = 4096
)

// each visits an archive's entries, with clean names. It refuses one that would leave the archive's folder.
func each(archive string, visit func(*tar.Header, io.Reader) error) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("the archive is no .tar.gz: %w", err)
	}
	reader := tar.NewReader(unzipped)
	var size int64
	for count := 1; ; count++ {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("the archive is damaged: %w", err)
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		size += min(max(header.Size, 0), maxUnpacked+1)
		if count > maxEntries || size > maxUnpacked {
			return fmt.Errorf("the archive holds more than %d files or 1 GiB", maxEntries)
		}
		if max(len(header.Name), len(header.Linkname)) > maxPath {
			return fmt.Errorf("the archive has a path of more than %d bytes", maxPath)
		}
		if path.IsAbs(header.Name) || slices.Contains(strings.Split(header.Name, "/"), "..") {
			return outside(header.Name)
		}
		header.Name = path.Clean(header.Name)
		if err := visit(header, reader); err != nil {
			return err
		}
	}
}

func outside(name string) error {
	return fmt.Errorf("the archive has the path %q, which would land outside the module's folder", name)
}

// checkArchive refuses an unsafe archive, and returns the prefix of the module's files: the folder of the topmost metadata.json.
func checkArchive(archive string) (prefix string, err error) {
	var metadata string
	var names, originals []string
	links := map[string]bool{}
	err = each(archive, func(header *tar.Header, _ io.Reader) error {
		names = append(names, header.Name)
		switch {
		case header.Typeflag == tar.TypeSymlink:
			links[header.Name] = true
		case header.Typeflag == tar.TypeLink:
			originals = append(originals, path.Clean(header.Linkname))
		case path.Base(header.Name) == "metadata.json" && (metadata == "" || len(header.Name) < len(metadata)):
			metadata = header.Name
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if metadata == "" {
		return "", errors.New("the archive has no metadata.json")
	}
	prefix = strings.TrimSuffix(metadata, "metadata.json")
	for _, name := range names {
		for folder := path.Dir(name); folder != "." && len(links) > 0; folder = path.Dir(folder) {
			if links[folder] {
				return "", fmt.Errorf("the archive has the path %q behind a link, so it could land outside the module's folder", name)
			}
		}
	}
	for _, original := range originals {
		if !filepath.IsLocal(original) || !strings.HasPrefix(original, prefix) {
			return "", fmt.Errorf("the archive has a hard link to %q, which is outside the module's folder", original)
		}
	}
	return prefix, nil
}

// Unpack writes the release to dir, which does not exist. As r10k does, it leaves out links and devices, and returns their names.
func (r Release) Unpack(ctx context.Context, files filestore.Store, dir string) (skipped []string, err error) {
	prefix, err := checkArchive(r.archive())
	if err != nil {
		return nil, err
	}
	if err := filestore.Mkdir(dir); err != nil {
		return nil, err
	}
	err = each(r.archive(), func(header *tar.Header, content io.Reader) error {
		name, inside := strings.CutPrefix(header.Name, prefix)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !inside:
			return nil
		case header.Typeflag == tar.TypeDir:
			return filestore.MkdirAll(dir, name)
		case !slices.Contains([]byte{tar.TypeReg, tar.TypeLink, tar.TypeCont, tar.TypeGNUSparse}, header.Typeflag):
			skipped = append(skipped, name)
			return nil
		}
		if err := filestore.MkdirAll(dir, path.Dir(name)); err != nil {
			return err
		}
		// The last entry of a name counts.
		target := filepath.Join(dir, name)
		_ = os.Remove(target)
		if header.Typeflag == tar.TypeLink {
			return os.Link(filepath.Join(dir, strings.TrimPrefix(path.Clean(header.Linkname), prefix)), target)
		}
		_, err := files.Write(target, filestore.ModeOf(header.FileInfo().Mode()), header.Size, content)
		return err
	})
	return skipped, err
}
