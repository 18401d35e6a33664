package boot

import (
	"bytes"
	"compress/gzip"
	"io"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/shell"
)

func TestScriptSurvivesAnyLoginShell(t *testing.T) {
	l := &launch{Spec: Spec{SystemFolders: []string{"/tmp"}}}
	script := l.script("token", `DOMAIN\first last`, l.folders(false), "serve")
	assert.NotRegexp(t, `['\\!\n]|\$\w`, script)
	assert.Contains(t, script, "h_name=.hoist-DOMAIN_first_last;")
}

func TestEscapedScriptDoesTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching("[a0 é$!%'\"`\\\\\n]{0,12}").Draw(t, "text")
		script := escaped("printf %s " + shell.Quote(text))
		require.NotRegexp(t, `[$!\né]|\\\D`, script)
		printed, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", script).Output()
		require.NoError(t, err)
		require.Equal(t, text, string(printed))
	})
}

func TestEmbeddedImageHasBothForms(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, "an agent")
	require.NoError(t, packer.Close())
	for form, want := range map[string]string{formGzip: packed.String(), formPlain: "an agent"} {
		agent, err := embeddedImage(packed.Bytes(), form)
		require.NoError(t, err)
		sent, _ := io.ReadAll(agent.reader())
		assert.Equal(t, want, string(sent))
		assert.EqualValues(t, len("an agent"), agent.size)
	}
}

func TestUnknownPlatformIsNamed(t *testing.T) {
	_, err := imageFor("SunOS", "sun4v", formGzip)
	assert.ErrorContains(t, err, "no agent for sunos/sun4v")
}
