package forge

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/puppet/puppetfile"
)

const maxDownload = 512 << 20

// Latest returns the version of a module's current release. A slug is owner-name.
func (c *Client) Latest(ctx context.Context, slug string) (string, error) {
	var answer struct {
		Current struct{ Version string } `json:"current_release"`
	}
	err := c.getJSON(ctx, &answer, "v3", "modules", slug)
	switch {
	case errors.Is(err, errNotFound):
		return "", fmt.Errorf("%s has no such module", c.URL())
	case err != nil:
		return "", err
	case !puppetfile.IsExactVersion(answer.Current.Version):
		return "", fmt.Errorf("%s names no current release of it", c.URL())
	}
	return answer.Current.Version, nil
}

// A Release is an archive in the cache that has passed its checks.
type Release struct {
	// Dir holds the archive alone, under the name of its SHA256.
	Dir, SHA256 string
	// Deprecated is known only when the archive has just been fetched.
	Deprecated bool
}

func (r Release) archive() string { return filepath.Join(r.Dir, r.SHA256) }

// Fetch returns a release from the cache, with no request, or else downloads it through scratch. One release takes one caller at a time.
func (c *Client) Fetch(ctx context.Context, slug, version, cache, scratch string) (Release, error) {
	server := sha256.Sum256([]byte(c.URL()))
	name := slug + "-" + version
	release := Release{Dir: filepath.Join(cache, fmt.Sprintf("%s.%x", name, server[:8]))}
	release.SHA256 = cachedSum(release.Dir)
	if release.SHA256 != "" {
		return release, nil
	}
	var listed listing
	err := c.getJSON(ctx, &listed, "v3", "releases", name)
	if errors.Is(err, errNotFound) {
		return release, fmt.Errorf("%s has no such release", c.URL())
	}
	if err != nil {
		return release, err
	}
	draft, err := os.MkdirTemp(scratch, "release-")
	if err != nil {
		return release, err
	}
	download := filepath.Join(draft, "download")
	release.Deprecated = listed.Module.DeprecatedAt != ""
	release.SHA256, err = c.download(ctx, listed, download)
	if err != nil {
		return release, err
	}
	if _, err := checkArchive(download); err != nil {
		return release, err
	}
	if err := errors.Join(os.Rename(download, filepath.Join(draft, release.SHA256)), os.RemoveAll(release.Dir)); err != nil {
		return release, err
	}
	return release, os.Rename(draft, release.Dir)
}

// cachedSum returns "" unless dir holds an archive that still has the checksum of its name.
func cachedSum(dir string) string {
	entries, _ := os.ReadDir(dir)
	if len(entries) != 1 {
		return ""
	}
	sum, err := fsutil.Checksum(host.Real().FS, filepath.Join(dir, entries[0].Name()), "sha256")
	if err != nil || sum != entries[0].Name() {
		return ""
	}
	return sum
}

// listing is what the API says of a release.
type listing struct {
	URI    string `json:"file_uri"`
	SHA256 string `json:"file_sha256"`
	MD5    string `json:"file_md5"`
	Module struct {
		DeprecatedAt string `json:"deprecated_at"`
	}
}

// download saves a release's archive, checks it, and returns its SHA-256.
func (c *Client) download(ctx context.Context, listed listing, path string) (string, error) {
	address, err := url.Parse(listed.URI)
	if err == nil && address.Host == "" {
		// The API's paths start at the Forge's own, which may be below the server's top.
		address, err = url.Parse(c.URL() + "/" + strings.TrimPrefix(listed.URI, "/"))
	}
	if err != nil || listed.URI == "" {
		return "", fmt.Errorf("%s gives no valid address for the release's archive", c.URL())
	}
	if listed.SHA256 == "" && listed.MD5 == "" {
		return "", fmt.Errorf("%s gives no checksum for the release", c.URL())
	}
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	strong, weak := sha256.New(), md5.New()
	err = c.get(ctx, address, func(body io.Reader) error {
		size, err := io.Copy(io.MultiWriter(file, strong, weak), io.LimitReader(body, maxDownload+1))
		if size > maxDownload {
			return errors.New("it is larger than 512 MiB")
		}
		return err
	})
	if err = errors.Join(err, file.Close()); err != nil {
		return "", fmt.Errorf("the archive cannot be downloaded: %w", err)
	}
	sum := hex.EncodeToString(strong.Sum(nil))
	algorithm, found := "SHA-256", sum
	if listed.SHA256 == "" {
		algorithm, found = "MD5", hex.EncodeToString(weak.Sum(nil))
	}
	if wanted := cmp.Or(listed.SHA256, listed.MD5); !strings.EqualFold(wanted, found) {
		return "", fmt.Errorf("the archive's %s checksum is %s, and the Forge lists %.64s", algorithm, found, wanted)
	}
	return sum, nil
}
