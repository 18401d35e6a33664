package urlparts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSplitDecodesNothing(t *testing.T) {
	url, err := Split("HTTP://me:p%40ss@[FE80::1]:8080/a%20b?x=1#top")
	require.NoError(t, err)
	assert.Equal(t, URL{"http", "me:p%40ss@[FE80::1]:8080", "/a%20b", "x=1", "top"}, url)
	host, port := url.Address()
	name, password := url.Credentials()
	assert.Equal(t, []any{"fe80::1", "8080", "me", "p%40ss"}, []any{host, port, name, password})
}

func TestOnlyUnbalancedBracketsFail(t *testing.T) {
	url, err := Split("git@example.org:a/b.git")
	require.NoError(t, err)
	assert.Equal(t, URL{Path: "git@example.org:a/b.git"}, url)
	_, err = Split("http://[::1/")
	assert.Error(t, err)
}
