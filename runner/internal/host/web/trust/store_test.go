package trust

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/host"
)

func TestEveryRootOfTheSystemCanIssue(t *testing.T) {
	store := System(host.Real().FS, func(string) string { return "" })
	if len(store.certificates) == 0 {
		t.Skip("needs a system store")
	}
	for _, root := range store.certificates {
		if isSelfIssued(root) && root.IsCA {
			assert.True(t, isSelfSigned(root) && isAuthority(root, true), root.Subject)
			assert.NoError(t, checkExtensions(root), root.Subject)
		}
	}
}

func TestAnEmptySSLCertFileTrustsNothing(t *testing.T) {
	assert.Empty(t, System(host.Real().FS, func(string) string { return os.DevNull }).certificates)
}
