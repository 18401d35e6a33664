package scm

import (
	"net/http"
	"net/http/cgi" //nolint:gosec // it serves only these tests
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

type args = moduletest.Args

// fixture is an origin with the commits one (tag light), two (annotated tag v2) and four on trunk, and three on next.
type fixture struct {
	*testing.T
	origin, root, dest string
	env                []string
	commits            map[string]string
}

// everyBackend runs a test with the git program, and without it.
func everyBackend(t *testing.T, test func(*fixture)) {
	withGit(t, test)
	t.Run("library", func(t *testing.T) { test(newFixture(t).withoutGit()) })
}

// withGit is everyBackend for what needs the git program.
func withGit(t *testing.T, test func(*fixture)) {
	t.Run("program", func(t *testing.T) { test(newFixture(t)) })
}

func (f *fixture) withoutGit() *fixture {
	f.env = []string{"PATH=" + f.TempDir()}
	return f
}

func newFixture(t *testing.T) *fixture {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("these tests make their repositories with git")
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	f := &fixture{T: t, origin: t.TempDir(), root: t.TempDir(), commits: map[string]string{}}
	f.dest = filepath.Join(f.root, "app")
	f.git(f.origin, "init", "-q", "-b", "trunk")
	f.write(f.origin, ".gitignore", "*.cache\n")
	f.commit("one")
	f.git(f.origin, "tag", "light")
	f.commit("two")
	f.git(f.origin, "tag", "-a", "v2", "-m", "v2")
	f.git(f.origin, "checkout", "-qb", "next")
	f.commit("three")
	f.git(f.origin, "checkout", "-q", "trunk")
	f.commit("four")
	return f
}

func (f *fixture) git(folder string, words ...string) string {
	f.Helper()
	command := exec.Command("git", append([]string{"-C", folder, "-c", "user.name=Dev", "-c", "user.email=dev@example.org"}, words...)...)
	out, err := command.CombinedOutput()
	require.NoError(f, err, string(out))
	return strings.TrimSpace(string(out))
}

// backend offers the origin over HTTP, as /.git.
func (f *fixture) backend() http.Handler {
	git, err := exec.LookPath("git")
	require.NoError(f, err)
	return &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + f.origin}}
}

func (f *fixture) write(folder, name, content string) {
	path := filepath.Join(folder, name)
	require.NoError(f, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(f, os.WriteFile(path, []byte(content), 0o644))
}

func (f *fixture) commit(name string) {
	f.write(f.origin, "version", name)
	f.git(f.origin, "add", "-A")
	f.git(f.origin, "commit", "-qm", name)
	f.commits[name] = f.git(f.origin, "rev-parse", "HEAD")
}

func (f *fixture) request(extra args) wire.Request {
	request := moduletest.Request(inProcess, args{"repo": f.origin, "dest": f.dest})
	request.Args.Update(moduletest.Request("", extra).Args)
	request.Env = f.env
	return request
}

func (f *fixture) run(extra args) *value.Map {
	f.Helper()
	return moduletest.Send(f, f.request(extra))
}

func (f *fixture) converges(extra args) *value.Map {
	f.Helper()
	return moduletest.ConvergesWith(f, f.root, func(check bool) *value.Map {
		request := f.request(extra)
		request.Check = check
		return moduletest.Send(f, request)
	})
}

func (f *fixture) fails(extra args, text string) {
	f.Helper()
	result := module.Run(f.Context(), f.request(extra), wire.Peer{})
	require.Equal(f, true, result.At("failed"), value.Repr(result))
	require.Contains(f, result.At("msg"), text)
}

// isAt checks the checkout with the git program: its files, its commit, and the first line of its status.
func (f *fixture) isAt(commit, status string) {
	f.Helper()
	require.Equal(f, commit, moduletest.Read(f, filepath.Join(f.dest, "version")))
	require.Equal(f, f.commits[commit], f.git(f.dest, "rev-parse", "HEAD"))
	require.Equal(f, "## "+status, f.git(f.dest, "--no-optional-locks", "status", "--short", "--branch", "--untracked-files=no"))
}
