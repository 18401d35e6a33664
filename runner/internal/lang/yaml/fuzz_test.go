package yaml

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
)

// FuzzLoad holds that any text gives a value or an error that names its file, and never a panic.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		"a: [1, 0x1f, 1e3, 22:22, yes, ~, 2026-01-02]\n", "base: &b {x: 1}\nmore: {<<: *b, y: !unsafe '{{ x }}'}\n",
		"- \"\\/\"\n- [http://x?y=1]\n- |+\n  kept\n\n", "? [a]\n: !!set {b}\n", "a: 1\n---\nb: 2\n", "\ufeffa:\r\n\t- b\r\n", "{\"a\": 1.5e-3}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := (&Loader{}).Load(text, "fuzz.yml"); err != nil {
			require.Equal(t, "fuzz.yml", diag.PosOf(err).File, "%v", err)
		}
	})
}
