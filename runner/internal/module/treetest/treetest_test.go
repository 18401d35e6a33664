//go:build linux

package treetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module/moduletest"
)

func TestASeedGivesOneTreeAndOnlyAFaithfulCopyEqualsIt(t *testing.T) {
	var holes, hardLinks bool
	for seed := range uint64(8) {
		dir := t.TempDir()
		Generate(t, dir+"/first", seed)
		Generate(t, dir+"/second", seed)
		moduletest.Program(t, dir, "cp", "-a", "first", "faithful")
		moduletest.Program(t, dir, "cp", "-r", "first", "careless")
		tree := Describe(t, dir+"/first")
		require.Equal(t, tree, Describe(t, dir+"/second"))
		require.Equal(t, tree, Describe(t, dir+"/faithful"))
		require.NotEqual(t, tree, Describe(t, dir+"/careless"))
		for _, entry := range tree {
			holes = holes || entry.Sparse
			hardLinks = hardLinks || entry.SameAs != ""
		}
	}
	require.True(t, holes)
	require.True(t, hardLinks)
}
