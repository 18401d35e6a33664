package footprint

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var installs = []string{
	"git clone x y", "/usr/bin/git -C x pull", "git fetch >log 2>&1", "A=1 sudo -u git git pull", "ansible-galaxy role install -r r.yml",
	"puppet module install x", "bundle exec librarian-puppet install", "r10k deploy environment", "g10k -puppetfile", "sh -c 'git \\\n clone x'",
	"./install.sh", "bash -e /opt/install_modules.sh", "tools/install-roles", "timeout 60 env A=1 git pull", "flock -w 5 /lock git pull",
	"su - git -c 'cd x && git pull'", `git clone "a; b" 'c && d'`,
}

var others = []string{
	"git status", "git commit -m pull", "echo git clone", "git -C pull log", "ansible-galaxy list", "puppet apply module install", "cat r10k.yaml",
	"./migrate.sh", "ssh h1 git pull", "sudo ssh h1 git pull", "./uninstall.sh", "cat install.sh", "sh migrate.sh install.sh", "$RUN git pull",
	"bash -c 'git pull; ./migrate.sh'", "git clone $(./migrate.sh)", "git clone `./migrate.sh`", `sh -c "git pull $MORE"`, "sudo", "true", gap + " pull",
}

var preparations = []string{"cd x", "mkdir -p x", "test -d x", "[ -d x ]", "[[ -d x ]]", "A=1", "set -euo pipefail"}

func TestWhatIsAnInstall(t *testing.T) {
	for _, script := range installs {
		assert.True(t, isInstall(script), script)
	}
	for _, script := range append(append([]string{"", "git pull &&", "git pull '"}, others...), preparations...) {
		assert.False(t, isInstall(script), script)
	}
}

// However its parts are joined, a script is an install if one is an installer and the rest only prepare.
func TestAScriptIsAsGoodAsItsWorstPart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	joins := []string{"A && B", "A || B", "A; B", "A\nB", "A | B", "( A ); B", "if A; then B; fi", "{ A; }; B", "A # note\nB"}
	for range 2000 {
		var script string
		var met [3]bool
		for range 1 + random.IntN(4) {
			kind := random.IntN(3)
			met[kind] = true
			choices := [][]string{preparations, installs, others}[kind]
			part := choices[random.IntN(len(choices))]
			if script != "" {
				before, rest, _ := strings.Cut(joins[random.IntN(len(joins))], "A")
				between, after, _ := strings.Cut(rest, "B")
				part = before + script + between + part + after
			}
			script = part
		}
		assert.Equal(t, met[1] && !met[2], isInstall(script), script)
	}
}
