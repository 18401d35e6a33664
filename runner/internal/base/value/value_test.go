package value

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReprIsPythons(t *testing.T) {
	for want, v := range map[string]any{
		"None": nil, "True": true, "1.0": 1.0, "1e+16": 1e16, "1000000000000000.0": 1e15, "1e-05": 1e-5, "inf": math.Inf(1),
		`"it's"`: "it's", `'a\'"\n'`: "a'\"\n", `'é\x7f'`: "é\x7f", `b'\xff'`: Bytes("\xff"), "(1,)": Tuple{1},
		"{'b': [1, None], 2: ()}": NewMap("b", NewList(1, nil), 2, Tuple{}),
	} {
		assert.Equal(t, want, Repr(v))
	}
}

func TestEqualityCrossesNumbers(t *testing.T) {
	assert.True(t, Equal(1, 1.0))
	assert.True(t, Equal(true, 1))
	assert.True(t, Equal(NewMap("a", 1, "b", 2), NewMap("b", 2.0, "a", true)))
	assert.False(t, Equal(1<<53+1, float64(1<<53)))
	assert.False(t, Equal(NewList(1), Tuple{1}))
	assert.False(t, Equal("1", 1))
}

// A map gets an index as it grows, which deletions must keep true.
func TestMapKeepsItsOrderAtEverySize(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 1)), NewMap()
	var keys []string
	for step := range 3000 {
		key := fmt.Sprint("k", random.IntN(40))
		at := slices.Index(keys, key)
		if random.IntN(3) == 0 {
			_, had := m.Delete(key)
			require.Equal(t, at >= 0, had)
			keys = slices.DeleteFunc(keys, func(k string) bool { return k == key })
			require.False(t, m.Has(key))
			continue
		}
		if m.Set(key, step); at < 0 {
			keys = append(keys, key)
		}
		m = m.Clone()
		require.Equal(t, step, m.At(key))
		require.Equal(t, keys, m.Keys())
	}
}

func TestMergeLeavesItsInputsAlone(t *testing.T) {
	low, high := NewMap("a", NewMap("x", 1), "b", 1), NewMap("a", NewMap("y", 2), "b", NewList())
	assert.Equal(t, "{'a': {'x': 1, 'y': 2}, 'b': []}", Repr(Merge(low, high)))
	assert.Equal(t, "{'a': {'x': 1}, 'b': 1}", Repr(low))
}

func generated(random *rand.Rand, depth int) any {
	text := func() string {
		runes, alphabet := make([]rune, random.IntN(5)), []rune("a'\"\\\n\x00é\u2028😀 ")
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(runes)
	}
	switch kind := random.IntN(8); {
	case kind == 0 && depth > 0:
		return NewList(generated(random, depth-1), generated(random, depth-1))
	case kind == 1 && depth > 0:
		return NewMap(text(), generated(random, depth-1), text(), generated(random, depth-1))
	default:
		return []any{nil, true, -random.Int(), random.NormFloat64() * 1e17, 2.0, text(), text(), new(big.Int).Lsh(big.NewInt(3), 70)}[kind]
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 2000 {
		v := generated(random, 3)
		fromJSON, err := ParseJSON(JSON(v, JSONOptions{ASCII: i%2 == 0, Pretty: i%3 == 0, Indent: " "}))
		require.NoError(t, err)
		require.Equal(t, Repr(v), Repr(fromJSON))
		fromLiteral, ok := ParseLiteral(Repr(v))
		require.True(t, ok, Repr(v))
		require.Equal(t, Repr(v), Repr(fromLiteral))
	}
}

func TestBrokenJSONIsRefused(t *testing.T) {
	for _, text := range []string{"", "{", `{"a": 1} x`, "[1,]", "{'a': 1}"} {
		_, err := ParseJSON(text)
		assert.Error(t, err, text)
	}
}
