package diag

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEnumerate(t *testing.T) {
	assert.Equal(t, "a and b", Enumerate([]string{"a", "b"}, "and"))
	assert.Equal(t, "a, b or c", Enumerate([]string{"a", "b", "c"}, "or"))
}
