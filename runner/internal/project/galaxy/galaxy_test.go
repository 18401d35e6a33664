package galaxy

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func installer(servers ...*Server) *Installer {
	return &Installer{Servers: servers, Web: &Server{}, Say: func(string) {}, Warn: func(string) {}}
}

// archive packs names and contents. A content of "-> target" is a link.
func archive(t *testing.T, pairs ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := tar.NewWriter(&out)
	for i := 0; i < len(pairs); i += 2 {
		content := pairs[i+1]
		header := &tar.Header{Name: pairs[i], Mode: 0o4777, Size: int64(len(content))}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			header, content = &tar.Header{Name: pairs[i], Typeflag: tar.TypeSymlink, Linkname: target}, ""
		}
		require.NoError(t, writer.WriteHeader(header))
		_, err := writer.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return out.Bytes()
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// fakeGalaxy serves fixed answers on loopback, to those who have its token.
type fakeGalaxy struct {
	*Server
	t *testing.T
	// pages are files, handlers, or data for JSON.
	pages map[string]any
}

func newFakeGalaxy(t *testing.T) *fakeGalaxy {
	g := &fakeGalaxy{t: t, pages: map[string]any{"/api/": json.RawMessage(`{"available_versions": {"v1": "v1/", "v3": "v3/"}}`)}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, found := g.pages[r.URL.Path]
		if data, isFile := page.([]byte); isFile {
			_, _ = w.Write(data)
		} else if handler, isHandler := page.(http.HandlerFunc); isHandler {
			handler(w, r)
		} else if !found {
			http.NotFound(w, r)
		} else if r.Header.Get("Authorization") != "Token key" {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			_ = json.NewEncoder(w).Encode(page)
		}
	}))
	t.Cleanup(server.Close)
	g.Server = &Server{URL: server.URL, Token: "key", pause: time.Microsecond}
	return g
}

type object = map[string]any

// publish builds a collection, and lists it on a page of its own after the earlier versions.
func (g *fakeGalaxy) publish(name, version string, dependencies object) {
	dir := g.t.TempDir()
	meta, _ := json.Marshal(object{"namespace": "acme", "name": name, "version": version, "readme": "README.md", "authors": "a", "dependencies": dependencies})
	write(g.t, dir+"/galaxy.yml", meta)
	write(g.t, dir+"/README.md", []byte(version))
	require.NoError(g.t, installer().Build(dir, dir))
	file := fmt.Sprintf("/acme-%s-%s.tar.gz", name, version)
	data, err := os.ReadFile(dir + file)
	require.NoError(g.t, err)
	base := "/api/v3/collections/acme/" + name + "/versions/"
	g.pages[file] = data
	g.pages[base+version+"/"] = object{"download_url": file, "artifact": object{"sha256": fmt.Sprintf("%x", sha256.Sum256(data))}, "metadata": object{"dependencies": dependencies}}
	page := object{"data": []object{{"version": version}}}
	if earlier, found := g.pages[base]; found {
		g.pages[base+"before-"+version], page["links"] = earlier, object{"next": base + "before-" + version}
	}
	g.pages[base] = page
}

func installed(dir string) string {
	var names []string
	for _, c := range ListCollections([]string{dir}) {
		names = append(names, c.Name+":"+c.Version)
	}
	return strings.Join(names, " ")
}

func TestCollectionsFromAServer(t *testing.T) {
	g := newFakeGalaxy(t)
	for _, version := range []string{"1.9.0", "1.10.0", "2.0.0", "3.0.0-rc.1"} {
		g.publish("base", version, nil)
	}
	g.publish("app", "1.0.0", object{"acme.base": ">=1.0.0"})
	g.publish("app", "2.0.0", object{"acme.base": ">=2.0.0"})
	dir, in := t.TempDir(), installer(g.Server)
	install := func(names ...string) error {
		var wanted []Collection
		for _, name := range names {
			c, err := ParseCollection(name)
			require.NoError(t, err)
			wanted = append(wanted, c)
		}
		return in.InstallCollections(t.Context(), wanted, []string{dir})
	}

	require.NoError(t, install("acme.app", "acme.base:<2.0.0"))
	assert.Equal(t, "app:1.0.0 base:1.10.0", installed(dir), "it goes back to the app that agrees")
	require.NoError(t, install("acme.app"))
	assert.Equal(t, "app:1.0.0 base:1.10.0", installed(dir))
	require.ErrorContains(t, install("acme.app:2.0.0", "acme.base:1.9.0"), "acme.base:>=2.0.0 (dependency of acme.app:2.0.0)")
	require.ErrorContains(t, install("acme.absent"), "acme.absent:* (direct request)")

	in.Upgrade = true
	require.NoError(t, install("acme.app"))
	assert.Equal(t, "app:2.0.0 base:2.0.0", installed(dir))

	g.pages["/acme-base-3.0.0-rc.1.tar.gz"] = g.pages["/acme-base-1.9.0.tar.gz"]
	require.ErrorContains(t, install("acme.base:3.0.0-rc.1"), "checksum")
	assert.Equal(t, "app:2.0.0 base:2.0.0", installed(dir))
}

func TestRolesFromAServer(t *testing.T) {
	g := newFakeGalaxy(t)
	g.pages["/api/v1/roles/"] = object{"results": []object{{"id": 7}}}
	g.pages["/api/v1/roles/7/versions/"] = object{"results": []object{{"name": "v1.10", "download_url": "/web.tar"}, {"name": "v1.9", "download_url": "/old.tar"}}}
	g.pages["/web.tar"] = archive(t, "web-1/meta/main.yml", "dependencies: [local, a.b.c, {src: '"+g.URL+"/base.tar.gz'}]")
	g.pages["/base.tar.gz"] = archive(t, "meta/main.yml", "")
	dir := t.TempDir()
	require.NoError(t, installer(g.Server).InstallRoles(t.Context(), []Role{{Name: "acme.web", Source: "acme.web"}}, []string{dir}))
	roles, err := ListRoles(dir)
	require.NoError(t, err)
	assert.Equal(t, []InstalledRole{{"acme.web", dir + "/acme.web", true, "v1.10"}, {"base", dir + "/base", true, ""}}, roles)
	info, err := os.Stat(dir + "/base/meta/main.yml")
	require.NoError(t, err)
	assert.Zero(t, info.Mode()&(os.ModeSetuid|0o022))

	err = installer(g.Server).InstallRoles(t.Context(), []Role{{Name: "x", Source: "acme.web", Version: "3"}}, []string{dir})
	require.ErrorContains(t, err, "v1.10, v1.9")
}

func TestABadArchiveWritesNothingAndKeepsTheOldRole(t *testing.T) {
	outer := t.TempDir()
	dir, in := outer+"/roles", installer()
	in.Force = true
	install := func(data []byte) error {
		return in.InstallRoles(t.Context(), []Role{{Name: "web", Source: write(t, t.TempDir()+"/a.tar", data)}}, []string{dir})
	}
	good := archive(t, "meta/main.yml", "", "old", "kept", "files/link", "-> ../old")
	require.NoError(t, install(good))
	for name, entries := range map[string][]string{
		"parent":         {"../../../escaped", "x"},
		"absolute":       {outer + "/escaped", "x"},
		"through a link": {"out", "-> " + outer, "out/escaped", "x"},
		"link out":       {"files/out", "-> ../../beside"},
		"links chained":  {"a/up", "-> ..", "out", "-> a/up/.."},
	} {
		require.ErrorContains(t, install(archive(t, append(entries, "meta/main.yml", "")...)), "refused", name)
	}
	require.ErrorContains(t, install(good[:700]), "not a valid tar")
	require.ErrorContains(t, install(archive(t, "tasks/main.yml", "")), "meta/main.yml")
	require.ErrorContains(t, in.InstallRoles(t.Context(), []Role{{Name: "..", Source: "a.b"}}, []string{dir}), "refused")
	assert.NoFileExists(t, outer+"/escaped")
	assert.FileExists(t, dir+"/web/files/link")
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestConcurrentInstallsTakeTurns(t *testing.T) {
	dir, source := t.TempDir(), write(t, t.TempDir()+"/a.tar", archive(t, "meta/main.yml", ""))
	var group sync.WaitGroup
	said := make(chan string, 100)
	for range 4 {
		in := installer()
		in.Say = func(text string) { said <- text }
		group.Go(func() {
			assert.NoError(t, in.InstallRoles(t.Context(), []Role{{Name: "web", Source: source}}, []string{dir}))
		})
	}
	group.Wait()
	close(said)
	installs := 0
	for text := range said {
		installs += strings.Count(text, "installed successfully")
	}
	assert.Equal(t, 1, installs)
}

func TestRequirements(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/more.yml", []byte("- acme.db,2.0,db"))
	found, err := ReadRequirements(write(t, dir+"/r.yml", []byte(`
roles:
  - {src: "git+ssh://git.example.org/web.git", version: main}
  - include: more.yml
collections:
  - acme.tools
  - {name: "git@git.example.org:x.git", version: "1"}
  - {source: ./built, type: dir}`)))
	require.NoError(t, err)
	assert.Equal(t, Requirements{
		Roles:       []Role{{"web", "ssh://git.example.org/web.git", "main", "git"}, {"db", "acme.db", "2.0", ""}},
		Collections: []Collection{{Name: "acme.tools", Kind: "galaxy"}, {Name: "git@git.example.org:x.git", Version: "1", Kind: "git"}, {Name: "./built", Kind: "dir"}},
	}, found)
	for text, want := range map[string]string{"role: []": "not 'role'", "- {version: 1}": "a name or a src", "- include: bad.yml": "includes itself", "collections: [x]": "namespace.name"} {
		_, err := ReadRequirements(write(t, dir+"/bad.yml", []byte(text)))
		require.ErrorContains(t, err, want)
	}
}

func TestVersionsAreOrdered(t *testing.T) {
	order := []string{"0.9", "1.0.0-alpha", "1.0.0-alpha.2", "1.0.0-alpha.10", "1.0.0-beta", "v1.0.0", "1.2.0", "1.10.0+build"}
	for i := 1; i < len(order); i++ {
		assert.Negative(t, compareVersions(order[i-1], order[i]), order[i])
		assert.Positive(t, compareVersions(order[i], order[i-1]), order[i])
	}
}
