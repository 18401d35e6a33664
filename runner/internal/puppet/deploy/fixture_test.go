package deploy

import (
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"hoist/e2e/mockforge"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "no_proxy": "127.0.0.1",
		"GIT_AUTHOR_NAME": "t", "GIT_AUTHOR_EMAIL": "t@example.org", "GIT_COMMITTER_NAME": "t", "GIT_COMMITTER_EMAIL": "t@example.org",
	} {
		_ = os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

// files maps paths to content. "-> x" makes a link, and "#!" an executable.
type files map[string]string

// A bridge has repositories, a Forge and a cache.
type bridge struct {
	*testing.T
	dir      string
	forge    *mockforge.Forge
	forgeURL string
	options  Options
	warnings []string
}

func newBridge(t *testing.T) *bridge {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	b := &bridge{T: t, dir: t.TempDir(), forge: &mockforge.Forge{}}
	server := httptest.NewServer(b.forge)
	t.Cleanup(server.Close)
	b.forgeURL = server.URL
	b.options = Options{
		CacheDir: b.path("cache"), Kept: 5, Grace: time.Hour, ForgeURL: server.URL,
		Warn: func(text string) { b.warnings = append(b.warnings, strings.ReplaceAll(text, b.dir, "$DIR")) },
	}
	return b
}

func (b *bridge) path(names ...string) string { return filepath.Join(b.dir, filepath.Join(names...)) }

func (b *bridge) git(repo string, args ...string) string { return b.gitWith("", repo, args...) }

func (b *bridge) gitWith(stdin, repo string, args ...string) string {
	b.Helper()
	command := exec.Command("git", append([]string{"-C", b.path(repo)}, args...)...)
	command.Stdin = strings.NewReader(stdin)
	output, err := command.CombinedOutput()
	require.NoError(b, err, "%s", output)
	return strings.TrimSpace(string(output))
}

// write puts the bridge's folder in the place of $DIR.
func (b *bridge) write(folder string, content files) {
	b.Helper()
	for name, text := range content {
		path, mode := b.path(folder, name), fs.FileMode(0o644)
		text = strings.ReplaceAll(text, "$DIR", b.dir)
		require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(b, os.RemoveAll(path))
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			require.NoError(b, os.Symlink(target, path))
		} else {
			require.NoError(b, os.WriteFile(path, []byte(text), mode))
		}
	}
}

// commit makes the repository if need be, with the branch master.
func (b *bridge) commit(repo string, content files) string {
	b.Helper()
	b.write(repo, content)
	if _, err := os.Stat(b.path(repo, ".git")); err != nil {
		b.git(repo, "init", "-q", "--template=", "-b", "master")
	}
	b.git(repo, "add", "--ignore-removal", ".")
	b.git(repo, "commit", "-q", "--allow-empty", "-m", "change")
	return b.git(repo, "rev-parse", "HEAD")
}

func (b *bridge) release(slug string, content files) mockforge.Release {
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			tree[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		} else if strings.HasPrefix(text, "#!") {
			tree[name].Mode = 0o755
		}
	}
	release, err := mockforge.Pack(slug, tree)
	require.NoError(b, err)
	return release
}

func (b *bridge) source(version string, modules ...Module) Source {
	return Source{Repo: b.path("control"), Version: version, Modules: modules}
}

func (b *bridge) deploy(source Source) Snapshot {
	b.Helper()
	b.warnings = nil
	snapshots, err := Deploy(b.Context(), b.options, []Source{source})
	require.NoError(b, err)
	return snapshots[0]
}

// fail returns the text of the error that the sources must give.
func (b *bridge) fail(sources ...Source) string {
	b.Helper()
	_, err := Deploy(b.Context(), b.options, sources)
	require.Error(b, err)
	return strings.NewReplacer(b.dir, "$DIR", b.forgeURL, "$FORGE").Replace(err.Error())
}

func (b *bridge) names(folder string) (names []string) {
	entries, err := os.ReadDir(b.path("cache", folder))
	require.NoError(b, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s Snapshot) path(name string) string { return filepath.Join(s.Dir, s.Environment, name) }

func (b *bridge) read(s Snapshot, name string) string {
	b.Helper()
	content, err := os.ReadFile(s.path(name))
	require.NoError(b, err)
	return string(content)
}

// tree describes all under dir but git's and r10k's own files.
func tree(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	root := os.DirFS(dir)
	require.NoError(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		info, err := entry.Info()
		require.NoError(t, err)
		switch {
		case entry.Name() == ".git":
			return fs.SkipDir
		case name == ".r10k-deploy.json":
		case entry.IsDir():
			found[name] = "folder"
		case entry.Type() == fs.ModeSymlink:
			found[name], err = fs.ReadLink(root, name)
		default:
			var content []byte
			content, err = fs.ReadFile(root, name)
			found[name] = fmt.Sprintf("executable %t: %q", info.Mode()&0o100 != 0, content)
		}
		return err
	}))
	return found
}
