package moddoc

import (
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/protocol/modspec"
)

const (
	nullsFile   = "testdata/ansible-nulls.txt"
	nullsHeader = `# Each line is a module of Ansible, then the parameters of its argument spec, with a ! where that refuses a null.
# To remake it, with a Python that has ansible-core 2.20, ansible.posix and community.general:
#   go test ./runner/internal/tool/moddoc -run TestNullsMatchAnsible -ansible-python python3
`
)

var ansiblePython = flag.String("ansible-python", "", "rewrite "+nullsFile+" with this interpreter")

// readByTheController are those whose null never reaches the argument spec. The case null-flags-on-the-controller has them.
var readByTheController = []string{
	"assemble.decrypt", "assemble.ignore_hidden", "assemble.remote_src", "copy.follow", "synchronize.use_ssh_args", "unarchive.copy", "unarchive.decrypt",
}

func TestNullsMatchAnsible(t *testing.T) {
	if *ansiblePython != "" {
		rewriteNulls(t)
	}
	text, err := os.ReadFile(nullsFile)
	require.NoError(t, err)
	recorded := map[string][]string{}
	for line := range strings.Lines(strings.TrimPrefix(string(text), nullsHeader)) {
		words := strings.Fields(line)
		recorded[words[0]] = words[1:]
	}
	for _, spec := range modspec.All() {
		entries, listed := recorded[spec.FullName()]
		assert.True(t, listed || !ansibleHas(spec), "%s lacks %s", nullsFile, spec.Name)
		for _, entry := range entries {
			name, refused := strings.CutSuffix(entry, "!")
			i := slices.IndexFunc(spec.Params(), func(p modspec.Param) bool { return p.Named(name) })
			if i >= 0 && !slices.Contains(readByTheController, spec.Name+"."+name) {
				assert.Equal(t, refused, spec.Params()[i].RefusesNull(), "whether %s refuses a null for %s", spec.Name, name)
			}
		}
	}
}

func rewriteNulls(t *testing.T) {
	t.Helper()
	args := []string{"testdata/nulls.py"}
	for _, spec := range modspec.All() {
		if spec.Name != "include" {
			args = append(args, spec.FullName())
		}
	}
	out, err := exec.CommandContext(t.Context(), *ansiblePython, args...).Output()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(nullsFile, append([]byte(nullsHeader), out...), 0o644))
}
