package deploy

import (
	"context"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withAndWithoutGit runs a test with each client.
func withAndWithoutGit(t *testing.T, test func(*testing.T, *bridge)) {
	t.Run("git", func(t *testing.T) { test(t, newBridge(t)) })
	t.Run("go-git", func(t *testing.T) {
		b := newBridge(t)
		b.options.Env = []string{"PATH=" + t.TempDir()}
		test(t, b)
	})
}

func TestRefsAreLookedAtAgain(t *testing.T) {
	withAndWithoutGit(t, func(t *testing.T, b *bridge) {
		b.commit("lib", files{"a": "old"})
		b.git("lib", "tag", "-a", "-m", "one", "v1")
		b.git("lib", "branch", "topic")
		b.commit("control", files{"Puppetfile": "mod 'tag', git: '$DIR/lib', tag: 'v1'\nmod 'branch', git: 'file://$DIR/lib', branch: 'topic'"})
		head := Module{Name: "head", Repo: b.path("lib")}
		expect := func(want string) {
			snapshot := b.deploy(b.source("", head))
			for _, name := range []string{"tag", "branch", "head"} {
				assert.Equal(t, want, b.read(snapshot, "modules/"+name+"/a"), name)
			}
		}
		expect("old")
		b.git("lib", "checkout", "-q", "--orphan", "main")
		b.commit("lib", files{"a": "new"})
		b.git("lib", "tag", "-f", "-a", "-m", "moved", "v1")
		b.git("lib", "branch", "-f", "topic")
		expect("new")
		b.git("lib", "tag", "-d", "v1")
		b.git("lib", "branch", "-D", "topic")
		assert.Contains(t, b.fail(b.source("")), "with 2 faults")
	})
}

func TestWhatIsPinnedAndCachedNeedsNoRemote(t *testing.T) {
	withAndWithoutGit(t, func(t *testing.T, b *bridge) {
		b.forge.Add(b.release("acme-exact-1.0.0", nil), b.release("acme-any-1.0.0", nil))
		older := b.commit("lib", files{"a": "older"})
		newer := b.commit("lib", files{"a": "newer"})
		commit := b.commit("control", files{"Puppetfile": "mod 'acme/exact', '1.0.0'\nmod 'acme/any'\nmod 'lib', git: '$DIR/lib', ref: '" + newer + "'"})
		b.deploy(b.source(commit))
		b.forge.Requests()
		require.NoError(t, os.RemoveAll(b.path("lib")))
		require.NoError(t, os.RemoveAll(b.path("control")))
		assert.False(t, b.deploy(b.source(commit)).Made)
		assert.Equal(t, "older", b.read(b.deploy(b.source(commit, Module{Name: "lib", Repo: b.path("lib"), Version: older[:9]})), "modules/lib/a"))
		assert.Empty(t, b.forge.Requests())
		assert.Contains(t, b.fail(b.source("master")), "cannot deploy $DIR/control at master")
		assert.False(t, b.deploy(b.source(commit)).Made)
	})
}

func TestAPasswordInAURLReachesTheServerAlone(t *testing.T) {
	withAndWithoutGit(t, func(t *testing.T, b *bridge) {
		git, _ := exec.LookPath("git")
		backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + b.dir, "GIT_HTTP_EXPORT_ALL=1"}}
		backend.Stderr = io.Discard
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if user, password, _ := request.BasicAuth(); user != "ci" || password != "s3cret/'$x" {
				w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			backend.ServeHTTP(w, request)
		}))
		defer server.Close()
		var secrets []string
		b.options.Secret = func(text string) { secrets = append(secrets, text) }
		use := func(user string) {
			b.commit("control", files{"Puppetfile": "mod 'lib', git: '" + strings.Replace(server.URL, "//", "//"+user, 1) + "/lib'"})
		}
		use("ci:s3cret%2F%27$x@")
		for _, content := range []string{"cloned", "fetched"} {
			b.commit("lib", files{"a": content})
			assert.Equal(t, content, b.read(b.deploy(b.source("")), "modules/lib/a"))
		}
		assert.Subset(t, secrets, []string{"s3cret%2F%27$x", "s3cret/'$x"})
		for _, user := range []string{"", "ci:s3cret-wrong@", "ci:s3cret/raw@", "s3cret-token@"} {
			use(user)
			assert.NotContains(t, b.fail(b.source("")), "s3cret")
		}
	})
}

func TestGitsOwnSettingsHold(t *testing.T) {
	b := newBridge(t)
	b.commit("lib", files{"a": "lib"})
	b.commit("control", files{"Puppetfile": "mod 'lib', git: 'company:lib'"})
	b.write(".", files{
		"gitconfig": "[url \"ssh://git.invalid$DIR/\"]\ninsteadOf = company:\n[core]\nsshCommand = $DIR/ssh\nautocrlf = true\n[ssh]\nvariant = simple\n",
		"ssh":       "#!/bin/sh\nexec sh -c \"$2\"\n",
	})
	b.options.Env = []string{"GIT_CONFIG_GLOBAL=" + b.path("gitconfig"), "GIT_DIR=" + b.path("absent")}
	assert.Equal(t, "lib", b.read(b.deploy(b.source("")), "modules/lib/a"))
}

func TestCancellingEndsAFetchThatHangs(t *testing.T) {
	withAndWithoutGit(t, func(t *testing.T, b *bridge) {
		ctx, cancel := context.WithCancel(t.Context())
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
			cancel()
			<-request.Context().Done()
		}))
		defer server.Close() // it waits until the client has gone
		_, err := Deploy(ctx, b.options, []Source{{Repo: server.URL + "/control"}})
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestTheTokenGoesOnlyToTheForgeThatWasConfigured(t *testing.T) {
	b := newBridge(t)
	b.forge.Token, b.options.ForgeToken = "s3cret", "s3cret"
	b.forge.Add(b.release("acme-f-1.0.0", files{"a": "forge"}))
	b.commit("control", files{"Puppetfile": "forge '" + b.forgeURL + "/'\nmod 'acme/f', :latest"})
	assert.Equal(t, "forge", b.read(b.deploy(b.source("")), "modules/f/a"))
	b.options.ForgeURL = ""
	assert.Contains(t, b.fail(b.source("")), "401 Unauthorized. It got no token")
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	b := newBridge(t)
	b.write("control", files{"a": ""})
	b.git("control", "init", "-q", "-b", "master", "--object-format=sha256")
	assert.Contains(t, b.fail(b.source("")), "its HEAD names no branch that exists")
	b.commit("control", nil)
	for _, version := range []string{"HEAD", "master"} {
		assert.Contains(t, b.fail(b.source(version)), "named by SHA-256")
	}
	b.commit("converted", files{".gitattributes": "\n*.bat eol=crlf\n"})
	b.options.Env = []string{"PATH=" + t.TempDir()}
	assert.Contains(t, b.fail(Source{Repo: b.path("converted")}), ".gitattributes:2 sets eol=crlf, which needs git installed")
}
