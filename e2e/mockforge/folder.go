package mockforge

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Read returns the releases in a folder, oldest first. Each is OWNER-NAME-VERSION.tar.gz, or a folder of that name with its files.
func Read(dir string) (releases []Release, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		slug, file := strings.TrimSuffix(entry.Name(), ".tar.gz"), filepath.Join(dir, entry.Name())
		var release Release
		if slug == entry.Name() {
			release, err = Pack(slug, os.DirFS(file))
		} else {
			release, err = named(slug)
			if err == nil {
				release.Archive, err = os.ReadFile(file)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		releases = append(releases, release)
	}
	slices.SortStableFunc(releases, func(a, b Release) int { return slices.Compare(numbers(a.Version), numbers(b.Version)) })
	return releases, nil
}

func numbers(version string) []int {
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch)
	return []int{major, minor, patch}
}

func named(slug string) (Release, error) {
	words := strings.SplitN(slug, "-", 3)
	if len(words) != 3 {
		return Release{}, errors.New("the name is not OWNER-NAME-VERSION")
	}
	return Release{Owner: words[0], Name: words[1], Version: words[2]}, nil
}

// Pack makes the release OWNER-NAME-VERSION of a module's files. It adds a metadata.json if they have none.
func Pack(slug string, files fs.FS) (Release, error) {
	release, err := named(slug)
	if err != nil {
		return release, err
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	err = addFiles(writer, slug, files)
	if _, missing := fs.Stat(files, "metadata.json"); missing != nil {
		metadata := fmt.Appendf(nil, `{"name": %q, "version": %q, "author": %q, "license": "MIT", "source": "", "dependencies": []}`,
			release.module(), release.Version, release.Owner)
		header := &tar.Header{Name: slug + "/metadata.json", Mode: 0o644, Size: int64(len(metadata))}
		err = errors.Join(err, writer.WriteHeader(header))
		_, _ = writer.Write(metadata) // Close reports a failure
	}
	err = errors.Join(err, writer.Close(), zipped.Close())
	release.Archive = archive.Bytes()
	return release, err
}

func addFiles(writer *tar.Writer, top string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		header := &tar.Header{Name: path.Join(top, name), Mode: 0o644}
		var content []byte
		if entry.IsDir() || info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
		switch {
		case entry.IsDir():
			header.Typeflag = tar.TypeDir
		case entry.Type() == fs.ModeSymlink:
			header.Typeflag = tar.TypeSymlink
			header.Linkname, err = fs.ReadLink(files, name)
		default:
			content, err = fs.ReadFile(files, name)
			header.Size = int64(len(content))
		}
		if err = errors.Join(err, writer.WriteHeader(header)); err != nil {
			return err
		}
		_, err = writer.Write(content)
		return err
	})
}
