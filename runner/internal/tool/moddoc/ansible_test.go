package moddoc

import (
	"encoding/json"
	"flag"
	"maps"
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
	namesFile   = "testdata/ansible-names.txt"
	namesHeader = `# Each line is a module of Ansible, then its parameters, each with its aliases after slashes.
# To remake it, with ansible-core 2.20, ansible.posix and community.general installed:
#   go test ./runner/internal/tool/moddoc -run TestModulesMatchAnsible -ansible-doc ansible-doc
`
)

var ansibleDoc = flag.String("ansible-doc", "", "rewrite "+namesFile+" from what this program lists")

// notParameters stand in Ansible's manual for a task's free-form text, or for any name at all.
var notParameters = []string{"free_form", "free-form", "key_value"}

func TestModulesMatchAnsible(t *testing.T) {
	if *ansibleDoc != "" {
		rewriteNames(t)
	}
	text, err := os.ReadFile(namesFile)
	require.NoError(t, err)
	var listed []string
	for line := range strings.Lines(strings.TrimPrefix(string(text), namesHeader)) {
		words := strings.Fields(line)
		listed = append(listed, words[0])
		// import_playbook is written in place of a play, and so is the loader's.
		if spec := modspec.Lookup(words[0]); words[0] != "ansible.builtin.import_playbook" && assert.NotNil(t, spec, "%s is not native", words[0]) {
			checkParameters(t, spec, words[1:])
		}
	}
	for _, spec := range modspec.All() {
		if ansibleHas(spec) {
			assert.Contains(t, listed, spec.FullName(), "remake %s", namesFile)
		}
	}
}

func checkParameters(t *testing.T, spec *modspec.Spec, documented []string) {
	t.Helper()
	for _, entry := range documented {
		names := strings.Split(entry, "/")
		hasAll := slices.ContainsFunc(spec.Params(), func(p modspec.Param) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return !p.Named(name) })
		})
		// A name with a leading underscore is how one half of a module talks to the other.
		if !hasAll && !slices.Contains(notParameters, entry) && !strings.HasPrefix(entry, "_") {
			t.Errorf("%s has no parameter %s", spec.Name, entry)
		}
	}
}

func askAnsibleDoc(t *testing.T, into any, args ...string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), *ansibleDoc, append([]string{"--json"}, args...)...).Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(out, into))
}

func rewriteNames(t *testing.T) {
	t.Helper()
	var modules map[string]any
	askAnsibleDoc(t, &modules, "--list", modspec.Builtin)
	for _, spec := range modspec.All() {
		if spec.Collection != modspec.Builtin {
			modules[spec.FullName()] = nil
		}
	}
	var manuals map[string]struct {
		Doc struct {
			Options map[string]struct{ Aliases []string }
		}
	}
	askAnsibleDoc(t, &manuals, slices.Collect(maps.Keys(modules))...)
	text := namesHeader
	for _, module := range slices.Sorted(maps.Keys(manuals)) {
		words, options := []string{module}, manuals[module].Doc.Options
		for _, name := range slices.Sorted(maps.Keys(options)) {
			words = append(words, strings.Join(append([]string{name}, options[name].Aliases...), "/"))
		}
		text += strings.Join(words, " ") + "\n"
	}
	require.NoError(t, os.WriteFile(namesFile, []byte(text), 0o644))
}

// ansibleHas is false for include, which Ansible has dropped, and for hoist's own modules.
func ansibleHas(spec *modspec.Spec) bool {
	return spec.Name != "include" && !strings.HasPrefix(spec.Collection, "hoist.")
}
