//go:build linux

package galaxy

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module/moduletest"
)

func TestARepositoryMayLinkOutOnlyWhereNothingIsInstalled(t *testing.T) {
	repo, dir, private := t.TempDir(), t.TempDir(), write(t, t.TempDir()+"/private", nil)
	write(t, repo+"/web/galaxy.yml", []byte("{namespace: acme, name: web, version: 1.0.0}"))
	write(t, repo+"/LICENSE", []byte("terms"))
	moduletest.Program(t, repo, "git", "init", "-q")
	installWith := func(link, target string) error {
		require.NoError(t, os.Symlink(target, repo+"/"+link))
		moduletest.Program(t, repo, "git", "add", ".")
		moduletest.Program(t, repo, "git", "-c", "user.name=Dev", "-c", "user.email=dev@example.org", "commit", "-qm", link)
		return installInto(t, installer(), dir, "git+file://"+repo+"#web")
	}
	require.NoError(t, installWith("elsewhere", private))
	require.NoError(t, installWith("web/LICENSE", "../LICENSE"))
	require.ErrorContains(t, installWith("web/private", private), "refused")
	assert.FileExists(t, dir+"/ansible_collections/acme/web/LICENSE")
	assert.NoFileExists(t, dir+"/ansible_collections/acme/web/private")
}
