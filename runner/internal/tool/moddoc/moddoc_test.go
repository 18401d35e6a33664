package moddoc

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/protocol/modspec"
)

var update = flag.Bool("update", false, "rewrite docs/modules.md")

func TestTheManualIsCurrent(t *testing.T) {
	const path = "../../../../docs/modules.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(manual()), 0o644))
	}
	committed, err := os.ReadFile(path)
	require.NoError(t, err)
	if string(committed) != manual() {
		t.Error("docs/modules.md is out of date: run `go generate ./runner/internal/tool/moddoc`")
	}
}

func TestEverythingIsDescribed(t *testing.T) {
	for _, spec := range modspec.All() {
		assert.NotEmpty(t, spec.Summary, spec.Name)
		for _, p := range parameters(spec) {
			assert.NotEmpty(t, p.Doc, "%s of %s", p.Name, spec.Name)
		}
	}
}

func TestPage(t *testing.T) {
	page, err := Page("ansible.builtin.systemd")
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(page, "ansible.builtin.systemd_service\n"))
	assert.Contains(t, page, "\n  scope (str, default system)\n      Whose units")
	for line := range strings.Lines(page + Index()) {
		assert.LessOrEqual(t, len(line), lineWidth+1, line)
	}
	_, err = Page("ansible.builtin.lineinfle")
	assert.Contains(t, diag.HintOf(err), "lineinfile")
}

func TestMarkdownIsEscaped(t *testing.T) {
	assert.Equal(t, "| a\\|b | \\* `*` \\<x> |\n", row("a|b", escape("* `*` <x>")))
}
