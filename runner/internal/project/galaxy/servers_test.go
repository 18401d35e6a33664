package galaxy

import (
	"compress/gzip"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const webVersions, webFile = "/api/v3/collections/acme/web/versions/", "/acme-web-1.0.0.tar.gz"

func installInto(t *testing.T, in *Installer, dir, name string) error {
	c, err := ParseCollection(name)
	require.NoError(t, err)
	return in.InstallCollections(t.Context(), []Collection{c}, []string{dir})
}

func serving(t *testing.T, versions ...string) *fakeGalaxy {
	g := newFakeGalaxy(t)
	for _, version := range versions {
		g.publish("web", version, nil)
	}
	return g
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// afterAPart sends the start of a body, and then goes on as told.
func afterAPart(rest http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "9000")
		_, _ = w.Write([]byte("{"))
		_ = http.NewResponseController(w).Flush()
		rest(w, r)
	}
}

func TestEachVersionComesFromTheFirstServerThatHasIt(t *testing.T) {
	first, second := serving(t, "1.0.0"), serving(t, "1.0.0", "2.0.0", "3.0.0-rc.1")
	delete(second.pages, webFile)
	for wanted, got := range map[string]string{"acme.web": "web:2.0.0", "acme.web:<2.0.0": "web:1.0.0"} {
		dir := t.TempDir()
		require.NoError(t, installInto(t, installer(first.Server, second.Server), dir, wanted))
		assert.Equal(t, got, installed(dir))
	}
}

func TestPrereleasesDoWhereNoServerHasARelease(t *testing.T) {
	early, dir := serving(t, "1.0.0-beta.1", "1.0.0-beta.2"), t.TempDir()
	require.ErrorContains(t, installInto(t, installer(early.Server, serving(t, "0.1.0").Server), dir, "acme.web:>0.1.0"), "Failed to resolve")
	require.NoError(t, installInto(t, installer(early.Server), dir, "acme.web"))
	assert.Equal(t, "web:1.0.0-beta.2", installed(dir))
}

func TestADependencyMayNameAPrereleaseOfWhatWasAskedForFirst(t *testing.T) {
	g, dir := serving(t, "1.0.0", "2.0.0-rc.1"), t.TempDir()
	g.publish("app", "1.0.0", object{"acme.web": "2.0.0-rc.1"})
	wanted := []Collection{{Name: "acme.web", Kind: "galaxy"}, {Name: "acme.app", Kind: "galaxy"}}
	require.NoError(t, installer(g.Server).InstallCollections(t.Context(), wanted, []string{dir}))
	assert.Equal(t, "app:1.0.0 web:2.0.0-rc.1", installed(dir))
}

func TestAFailingServerIsSkippedUnlessItIsTheOnlyOne(t *testing.T) {
	good := serving(t, "1.0.0")
	for cause, page := range map[string]any{
		"401": status(401), "503": status(503), "closed connection without response": http.HandlerFunc(hangUp), "timeout": http.HandlerFunc(stall),
		"as a Galaxy server": []byte("<html>"), "with a list": object{}, "cut short": afterAPart(hangUp),
		"404": object{"data": []object{{"version": "9.0.0"}}, "links": object{"next": "/lost"}},
	} {
		bad, dir := newFakeGalaxy(t), t.TempDir()
		bad.pages[webVersions] = page
		if cause == "timeout" {
			bad.Timeout = 20 * time.Millisecond
		}
		require.ErrorContains(t, installInto(t, installer(bad.Server), dir, "acme.web"), cause)
		in, warning := installer(bad.Server, good.Server), ""
		in.Warn = func(text string) { warning = text }
		require.NoError(t, installInto(t, in, dir, "acme.web"), cause)
		assert.Equal(t, "web:1.0.0", installed(dir))
		assert.Contains(t, warning, bad.URL)
	}
}

func TestOnlyPassingFailuresAreRetried(t *testing.T) {
	for code, want := range map[int]int32{429: 7, 502: 7, 520: 7, 401: 1, 500: 1, 503: 1, 504: 1} {
		g := newFakeGalaxy(t)
		var requests atomic.Int32
		g.pages[webVersions] = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.WriteHeader(code)
		})
		require.Error(t, installInto(t, installer(g.Server), t.TempDir(), "acme.web"))
		assert.Equal(t, want, requests.Load(), code)
	}
}

func TestAFailedUpgradeReplacesNothing(t *testing.T) {
	g, dir := newFakeGalaxy(t), t.TempDir()
	g.publish("base", "1.0.0", nil)
	g.publish("app", "1.0.0", object{"acme.base": "<2.0.0"})
	in := installer(g.Server)
	require.NoError(t, installInto(t, in, dir, "acme.app"))
	g.publish("base", "2.0.0", nil)
	g.publish("app", "2.0.0", object{"acme.base": ">=2.0.0"})
	in.Upgrade = true
	g.Timeout = time.Second
	for cause, file := range map[string]any{"checksum": []byte("other"), "cut short": afterAPart(hangUp), "timed out": afterAPart(stall), "404": status(404)} {
		g.pages["/acme-app-2.0.0.tar.gz"] = file
		require.ErrorContains(t, installInto(t, in, dir, "acme.app"), cause)
		assert.Equal(t, "app:1.0.0 base:1.0.0", installed(dir))
	}
}

func TestAnAnswerMayBeCompressedUnasked(t *testing.T) {
	g := serving(t, "1.0.0")
	page := g.pages[webVersions]
	g.pages[webVersions] = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		compressor := gzip.NewWriter(w)
		_ = json.NewEncoder(compressor).Encode(page)
		_ = compressor.Close()
	})
	require.NoError(t, installInto(t, installer(g.Server), t.TempDir(), "acme.web"))
}

func TestAnArchiveOfAnotherVersionIsRefused(t *testing.T) {
	g, dir := serving(t, "1.0.0", "2.0.0"), t.TempDir()
	g.pages[webVersions+"1.0.0/"] = g.pages[webVersions+"2.0.0/"]
	require.ErrorContains(t, installInto(t, installer(g.Server), dir, "acme.web:1.0.0"), "holds the version 2.0.0")
	assert.Empty(t, installed(dir))
}

func TestATokenDoesNotFollowARedirectToAnotherPort(t *testing.T) {
	g := serving(t, "1.0.0")
	file := g.pages[webFile].([]byte)
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		_, _ = w.Write(file)
	}))
	defer store.Close()
	g.pages[webFile] = http.HandlerFunc(http.RedirectHandler(store.URL, http.StatusFound).ServeHTTP)
	require.NoError(t, installInto(t, installer(g.Server), t.TempDir(), "acme.web"))
}

func TestAnExpiredAccessTokenIsRenewed(t *testing.T) {
	g := serving(t, "1.0.0")
	var grants atomic.Int32
	g.AuthURL, g.ClientSecret = g.URL+"/sign-in", "secret"
	g.pages["/sign-in"] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "client_credentials", r.FormValue("grant_type"))
		grants.Add(1)
		_ = json.NewEncoder(w).Encode(object{"access_token": "key", "token_type": "Token", "expires_in": 900})
	})
	for want := range int32(2) {
		require.NoError(t, installInto(t, installer(g.Server), t.TempDir(), "acme.web"))
		assert.Equal(t, want+1, grants.Load())
		g.grant.since = g.grant.since.Add(-time.Hour)
	}
}

func TestRolesComeFromTheFirstServerThatServesRoles(t *testing.T) {
	locked, empty, good := newFakeGalaxy(t), newFakeGalaxy(t), newFakeGalaxy(t)
	locked.Token = "wrong"
	empty.pages["/api/v1/roles/"] = object{"results": []object{}}
	good.pages["/api/v1/roles/"] = object{"results": []object{{"id": 7}}}
	good.pages["/api/v1/roles/7/versions/"] = object{"results": []object{{"name": "1.0", "download_url": "/web.tar"}}}
	good.pages["/web.tar"] = archive(t, "meta/main.yml", "")
	dir, roles := t.TempDir(), []Role{{Name: "acme.web", Source: "acme.web"}}
	require.ErrorContains(t, installer(empty.Server, good.Server).InstallRoles(t.Context(), roles, []string{dir}), "not found on "+empty.URL)
	require.NoError(t, installer(locked.Server, good.Server).InstallRoles(t.Context(), roles, []string{dir}))
	_, err := os.Stat(dir + "/acme.web/meta/main.yml")
	require.NoError(t, err)
}
