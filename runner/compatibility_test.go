package runner_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// firstExample is the SHA-256 of example/main.go as of commit d34a228.
const firstExample = "f74561b761efb09fc3ae04b0c0541de8e56090c831fb172681a4b7d12cfc73fd"

func TestAProgramWrittenForTheFirstAPIStillWorks(t *testing.T) {
	const folder = "./example"
	source, err := os.ReadFile(filepath.Join(folder, "main.go"))
	require.NoError(t, err)
	require.Equal(t, firstExample, fmt.Sprintf("%x", sha256.Sum256(source)), "to change the example, keep a copy in testdata and build that here")

	program := filepath.Join(t.TempDir(), "example")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", program, folder).CombinedOutput()
	require.NoError(t, err, "%s", output)

	output, err = exec.CommandContext(t.Context(), program, "localhost,", "testdata/greet.yml").CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "localhost say hello ok\n", string(output))
}
