package pypath

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNames(t *testing.T) {
	pair := func(a, b string) string { return a + "|" + b }
	assert.Equal(t, "/a|", pair(Split("/a//")))
	assert.Equal(t, "/|a", pair(Split("/a")))
	assert.Equal(t, "a.d/..rc|", pair(SplitExt("a.d/..rc")))
	assert.Equal(t, "x.tar|.gz", pair(SplitExt("x.tar.gz")))
	assert.Equal(t, "/b/../c/", Join("a", "/b", "../c", ""))
	assert.Equal(t, "//a", Norm("//a/b/.."))
	assert.Equal(t, "/home/ada/x", ExpandUser("~ada/x", func(name string) string { return "/home/" + name }))
	assert.Equal(t, "1/1s/$B", ExpandVars("$A/${A}s/$B", func(name string) (string, bool) { return "1", name == "A" }))
}

func TestFiles(t *testing.T) {
	dir := Real(t.TempDir()) + "/[x]"
	require.NoError(t, os.MkdirAll(dir+"/sub", 0o700))
	require.NoError(t, os.Symlink("sub", dir+"/link"))
	assert.Equal(t, dir+"/sub/new", Real(dir+"/link/new"))
}

func TestDirKeepsDotDotAndDropsAFinalDot(t *testing.T) {
	for name, want := range map[string]string{
		"a": ".", "./a": ".", "/a": "/", "/./a": "/", "a//b": "a", "a/b/": "a/b", "a/././b": "a", "link/../b/c": "link/../b", "link/../b": "link/..",
	} {
		assert.Equal(t, want, Dir(name), name)
	}
}
