package scm

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The git module's behaviour is tested in action/scm, where both backends are.

func TestSigningKeys(t *testing.T) {
	assert.Equal(t, []string{"SUB", "MAIN"}, signingKeys("[GNUPG:] NEWSIG\n[GNUPG:] VALIDSIG SUB 2024-01-01 1704067200 0 4 0 22 10 00 MAIN\n"))
	assert.Empty(t, signingKeys("[GNUPG:] BADSIG SUB VALIDSIG x\n"))
}
