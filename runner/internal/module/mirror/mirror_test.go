package mirror

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, name  string
		isDir, matches bool
	}{
		{"*.o", "a/b.o", false, true}, {"/*.o", "a/b.o", false, false}, {"a/*", "x/a/b", false, true}, {"a/*", "a/b/c", false, false},
		{"a/**", "a/b/c", false, true}, {"a/", "a", false, false}, {"a/", "x/a", true, true}, {"a/***", "a", true, true},
		{"**/a", "a", false, true}, {"[!a-c]?", "dé", false, false}, {"[!a-c]??", "dé", false, true}, {"[[:digit:]]x", "1x", false, true}, {`\*é*`, "*é", false, true},
		{"a.b", "axb", false, false}, {"b", "ab", false, false},
	} {
		f, err := newFilter([]Rule{PatternRule('-', c.pattern)}, "", "")
		require.NoError(t, err)
		assert.Equal(t, c.matches, f.excludes(c.name, c.isDir, func(Rule) bool { return true }), c)
	}
}

func TestAnyRuleParsesOrIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune(`+-:.!P,s _*[]\/é`))).Draw(t, "rule")
		if rule, err := ParseRule(text); err == nil {
			assert.Contains(t, "+-.:!", string(rule.Kind))
			assert.NotPanics(t, func() { _, _ = newFilter([]Rule{rule}, "", "") })
		}
	})
}

func TestAManifestCannotLeadOutOfTheDestination(t *testing.T) {
	folder := func(name string) Item { return Item{Entry: tree.Entry{Name: name, Mode: syscall.S_IFDIR | 0o755}} }
	link := Item{Entry: tree.Entry{Name: "l", Mode: syscall.S_IFLNK, Link: "../safe"}}
	twin := Item{Entry: tree.Entry{Name: "h", Mode: syscall.S_IFREG}, Twin: "../safe/f"}
	for _, items := range [][]Item{{folder("../safe/x")}, {link, folder("l/x")}, {folder("l"), link}, {folder("old/x")}, {twin}, {folder("a/..")}} {
		root := moduletest.Tree(t, map[string]string{"safe/f": "", "dest/old": "-> ../safe"})
		before := moduletest.Snapshot(t, root)
		payload, err := wire.Pack(Job{Options: Options{Links: true}, Dest: root + "/dest", Manifest: &Manifest{Items: items}})
		require.NoError(t, err)
		assert.Contains(t, module.Run(t.Context(), wire.Request{Module: Receive, Payload: payload}, wire.Peer{}).At("msg"), "unsafe name")
		assert.Equal(t, before, moduletest.Snapshot(t, root))
	}
}
