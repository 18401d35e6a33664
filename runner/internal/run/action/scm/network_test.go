package scm

import (
	"encoding/pem"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheLibraryTrustsWhatTheStoreHoldsNow(t *testing.T) {
	f := newFixture(t).withoutGit()
	server := httptest.NewTLSServer(f.backend())
	defer server.Close()
	store, repo := t.TempDir(), args{"repo": server.URL + "/.git"}
	t.Setenv("SSL_CERT_FILE", filepath.Join(store, "bundle"))

	f.fails(repo, "unknown authority")
	f.write(store, "bundle", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	require.Equal(t, f.commits["four"], f.run(repo).At("after"))
	f.write(store, "bundle", "")
	f.fails(repo, "unknown authority")
}
