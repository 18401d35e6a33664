package yaml

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
)

func TestAnchorsAreWrittenOnlyOnRequest(t *testing.T) {
	ports := value.NewList(80)
	twice := value.NewMap("a", ports, "b", ports)
	for want, anchors := range map[string]bool{"a: [80]\nb: [80]\n": false, "a: &id001 [80]\nb: *id001\n": true} {
		text, err := Dump(twice, DumpOptions{Layout: FlowLeaves, Anchors: anchors})
		require.NoError(t, err)
		assert.Equal(t, want, text)
	}
}

func TestWhatIsDumpedReadsBack(t *testing.T) {
	pieces := append(strings.Fields(`a : # - ? " ' \ é 😀 [ , { yes ~ 1 0 . e3 2020-01-01 << ! & * | % --- ...`),
		" ", "\n", "\t", "\r", strings.Repeat("word ", 9))
	random := rand.New(rand.NewPCG(3, 4))
	text := func() (joined string) {
		for range random.IntN(6) {
			joined += pieces[random.IntN(len(pieces))]
		}
		return joined
	}
	for range 2000 {
		data := value.NewMap(text(), value.NewList(text(), value.NewMap(text(), text()), nil, 1.5))
		dumped, err := Dump(data, DumpOptions{Layout: Layout(random.IntN(3)), Indent: random.IntN(6), Width: random.IntN(60)})
		require.NoError(t, err)
		read, err := Parse(dumped)
		require.NoError(t, err, dumped)
		require.Equal(t, value.Repr(data), value.Repr(read), dumped)
	}
}
