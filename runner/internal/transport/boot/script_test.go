package boot

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScriptSurvivesAnyLoginShell(t *testing.T) {
	l := &launch{Spec: Spec{SystemFolders: []string{"/tmp"}}}
	script := l.script("token", `DOMAIN\first last`, l.folders(false), "serve")
	assert.NotRegexp(t, `['\\!\n]|\$\w`, script)
	assert.Contains(t, script, "h_name=.hoist-DOMAIN_first_last;")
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
