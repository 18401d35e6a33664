package linediff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestHunks(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"abc", "abc", ""},
		{"", "ab", "@@ -0,0 +1,2 @@\n+a+b"},
		{"a", "", "@@ -1 +0,0 @@\n-a"},
		{"abcd", "xbcy", "@@ -1,4 +1,4 @@\n-a+x b c-d+y"},
		{"abcde", "xbcdy", "@@ -1,2 +1,2 @@\n-a+x b@@ -4,2 +4,2 @@\n d-e+y"},
	} {
		got := ""
		for _, line := range Unified(strings.Split(c.before, ""), strings.Split(c.after, ""), 1) {
			got += strings.TrimPrefix(string(line.Sign), "@") + line.Text
		}
		assert.Equal(t, c.want, got)
	}
}

func TestDiffHoldsBothSides(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[abc]{0,250}`)
		before, after := text.Draw(t, "before"), text.Draw(t, "after")+"d"
		var old, updated string
		for _, line := range Unified(strings.Split(before, ""), strings.Split(after, ""), 1000) {
			if line.Sign == ' ' || line.Sign == '-' {
				old += line.Text
			}
			if line.Sign == ' ' || line.Sign == '+' {
				updated += line.Text
			}
		}
		assert.Equal(t, before, old)
		assert.Equal(t, after, updated)
	})
}
