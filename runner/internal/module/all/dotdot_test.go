package all

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module/moduletest"
)

func TestDotDotAfterALinkLeadsWhereTheKernelSays(t *testing.T) {
	source := moduletest.Tree(t, map[string]string{"made": "text\n"}) + "/made"
	const key = "web ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
	for _, task := range []struct {
		module, param, path, want string
		args                      moduletest.Args
	}{
		{"file", "path", "new/made", "new/made", moduletest.Args{"state": "directory"}},
		{"file", "path", "gone/../made", "made", moduletest.Args{"state": "directory"}},
		{"copy", "dest", "only/made", "only/made", moduletest.Args{"src": source, "remote_src": true}},
		{"copy", "dest", "new/deep/", "new/deep/made", moduletest.Args{"src": source, "remote_src": true}},
		{"lineinfile", "path", "new/made", "new/made", moduletest.Args{"line": "a", "create": true}},
		{"known_hosts", "path", ".ssh/made", ".ssh/made", moduletest.Args{"name": "web", "key": key}},
		{"get_url", "dest", "both/", "both/made", moduletest.Args{"url": "file://" + source}},
		{"get_url", "dest", "only/made", "only/made", moduletest.Args{"url": "file://" + source}},
		{"yum_repository", "reposdir", "both", "both/made.repo", moduletest.Args{"name": "made", "description": "d", "baseurl": "file:///r"}},
	} {
		t.Run(task.module+" "+task.path, func(t *testing.T) {
			root := moduletest.Tree(t, map[string]string{"releases/1/a": "", "releases/only/a": "", "releases/both/a": "", "both/a": ""})
			require.NoError(t, os.Symlink("releases/1", root+"/current"))

			task.args[task.param] = root + "/current/../" + task.path
			moduletest.Run(t, task.module, task.args)

			_, err := os.Stat(filepath.Join(root, "releases", task.want))
			require.NoError(t, err)
			beside, err := filepath.Glob(root + "/*")
			require.NoError(t, err)
			require.Equal(t, []string{root + "/both", root + "/current", root + "/releases"}, beside)
		})
	}
}
