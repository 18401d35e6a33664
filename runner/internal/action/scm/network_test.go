package scm

import (
	"encoding/pem"
	"net/http/cgi" //nolint:gosec // it serves only this test
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheLibraryTrustsWhatTheStoreHoldsNow(t *testing.T) {
	f := newFixture(t, inProcess)
	f.env = []string{"PATH=" + t.TempDir()}
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	server := httptest.NewTLSServer(&cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + f.origin},
	})
	defer server.Close()
	store, repo := t.TempDir(), args{"repo": server.URL + "/.git"}
	t.Setenv("SSL_CERT_FILE", filepath.Join(store, "bundle"))

	f.fails(repo, "unknown authority")
	f.write(store, "bundle", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	require.Equal(t, f.commits["four"], f.run(repo).At("after"))
	f.write(store, "bundle", "")
	f.fails(repo, "unknown authority")
}
