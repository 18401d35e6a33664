package forge

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/e2e/mockforge"
	"hoist/runner/internal/puppet/filestore"
)

// release holds a metadata.json, and the entries. A file's content is its name.
func release(t *testing.T, entries ...tar.Header) mockforge.Release {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	for _, header := range append([]tar.Header{{Name: "./top/metadata.json"}}, entries...) {
		content := ""
		if header.Typeflag == 0 && header.Size == 0 {
			content, header.Size = header.Name, int64(len(header.Name))
		}
		require.NoError(t, writer.WriteHeader(&header))
		_, err := writer.Write([]byte(content))
		require.NoError(t, err)
	}
	_ = writer.Close() // an entry may claim more than it has
	require.NoError(t, zipped.Close())
	return mockforge.Release{Owner: "acme", Name: "m", Version: "1.0.0", Archive: archive.Bytes()}
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func forgeOf(releases ...mockforge.Release) *mockforge.Forge {
	forge := &mockforge.Forge{}
	forge.Add(releases...)
	return forge
}

func fetch(t *testing.T, address, token string) (Release, error) {
	client, err := New(address, token, []string{"no_proxy=127.0.0.1"})
	require.NoError(t, err)
	return client.Fetch(t.Context(), "acme-m", "1.0.0", t.TempDir(), t.TempDir())
}

func TestUnpackingKeepsTheModulesFilesAlone(t *testing.T) {
	published := release(t, tar.Header{Name: "._top"}, tar.Header{Name: "top/spec/fixtures/metadata.json", Mode: 0o4777},
		tar.Header{Name: "top/link", Typeflag: tar.TypeSymlink, Linkname: "/etc"},
		tar.Header{Name: "top/copy", Typeflag: tar.TypeLink, Linkname: "./top/metadata.json"})
	published.OnlyMD5 = true
	fetched, err := fetch(t, serve(t, http.StripPrefix("/api/puppet", forgeOf(published)))+"/api/puppet/", "")
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "m")
	skipped, err := fetched.Unpack(t.Context(), filestore.Store{Dir: t.TempDir()}, dir)
	require.NoError(t, err)
	assert.Equal(t, []string{"link"}, skipped)
	names, _ := filepath.Glob(dir + "/*")
	assert.Equal(t, []string{dir + "/copy", dir + "/metadata.json", dir + "/spec"}, names)
	info, err := os.Stat(dir + "/spec/fixtures/metadata.json")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o755), info.Mode())
}

func TestBadReleasesAreRefused(t *testing.T) {
	changed := func(change func(*mockforge.Release)) mockforge.Release {
		published := release(t)
		change(&published)
		return published
	}
	for want, published := range map[string]mockforge.Release{
		`"top/../../x", which would land outside`: release(t, tar.Header{Name: "top/../../x"}),
		`"top/../other/x", which would land`:      release(t, tar.Header{Name: "top/../other/x"}),
		`"/x", which would land outside`:          release(t, tar.Header{Name: "/x"}),
		`"top/l/x" behind a link`:                 release(t, tar.Header{Name: "top/l", Typeflag: tar.TypeSymlink, Linkname: ".."}, tar.Header{Name: "top/l/x"}),
		`hard link to "../x"`:                     release(t, tar.Header{Name: "top/l", Typeflag: tar.TypeLink, Linkname: "top/../../x"}),
		"or 1 GiB":                                release(t, tar.Header{Name: "top/big", Size: 2 << 30}),
		"the archive is damaged":                  release(t, tar.Header{Name: "top/short", Size: 9}),
		"no .tar.gz":                              changed(func(r *mockforge.Release) { r.Archive = []byte("<html>") }),
		"SHA-256 checksum is":                     changed(func(r *mockforge.Release) { r.Listed = []byte("x") }),
		"MD5 checksum is":                         changed(func(r *mockforge.Release) { r.Listed, r.OnlyMD5 = []byte("x"), true }),
		"points to a file URL":                    changed(func(r *mockforge.Release) { r.FileURI = "file://localhost" + t.TempDir() }),
		"has no such release":                     changed(func(r *mockforge.Release) { r.Version = "2.0.0" }),
	} {
		_, err := fetch(t, serve(t, forgeOf(published)), "")
		assert.ErrorContains(t, err, want)
	}
}

func TestTheTokenStaysWithItsForge(t *testing.T) {
	published := release(t)
	elsewhere := serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		assert.Empty(t, request.Header.Get("Authorization"))
		_, _ = w.Write(published.Archive)
	}))
	linked := published
	linked.FileURI = elsewhere + "/file"
	for token, listed := range map[string]mockforge.Release{"s3cret\n": published, "Bearer s3cret": linked} {
		forge := forgeOf(listed)
		forge.Token = "s3cret"
		address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if strings.HasPrefix(request.URL.Path, "/v3/files/") {
				http.Redirect(w, request, elsewhere, http.StatusFound)
			} else {
				forge.ServeHTTP(w, request)
			}
		}))
		_, err := fetch(t, address, token)
		require.NoError(t, err)
		_, err = fetch(t, address, "wrong-s3cret")
		require.ErrorContains(t, err, "401 Unauthorized")
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestAddressesAsPuppetfilesWriteThem(t *testing.T) {
	for address, want := range map[string]string{
		"https://forge.puppet.com": Public, "forge.puppetlabs.com": Public, "http://forgeapi.puppetlabs.com/": Public,
		"forge.example.org/api/": "https://forge.example.org/api", "http://me:word@forge.example.org:8080": "http://forge.example.org:8080",
	} {
		client, err := New(address, "", nil)
		require.NoError(t, err)
		assert.Equal(t, want, client.URL())
	}
	_, err := New("file:///srv/forge", "", nil)
	assert.Error(t, err)
}
