// Package pyrandom draws the same numbers from a seed as Python's random module.
// Roles derive cron minutes and passwords from seeds, so any other generator would change hosts.
package pyrandom

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"math/big"
	mathrand "math/rand/v2"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template/builtin/pyset"
)

// Random is a generator for one goroutine.
type Random struct{ word func() uint32 }

// New returns the generator for a seed: a number, text, bytes, or nil for the system's secure source.
func New(seed any) (*Random, error) {
	if seed == nil {
		return Secure(), nil
	}
	number, err := seedNumber(seed)
	if err != nil {
		return nil, err
	}
	digits := number.FillBytes(make([]byte, 4*max(1, (number.BitLen()+31)/32)))
	var key []uint32
	for word := range slices.Chunk(digits, 4) {
		key = append(key, binary.BigEndian.Uint32(word))
	}
	slices.Reverse(key)
	return &Random{word: newTwister(key).next}, nil
}

// Secure returns a generator that is fit for passwords.
func Secure() *Random {
	return &Random{word: func() uint32 {
		var word [4]byte
		_, _ = rand.Read(word[:]) // it never fails
		return binary.BigEndian.Uint32(word[:])
	}}
}

// Replayable returns a generator that is as secure as its seed, and gives the same numbers for the same seed.
func Replayable(seed [32]byte) *Random {
	return &Random{word: mathrand.New(mathrand.NewChaCha8(seed)).Uint32} //nolint:gosec // ChaCha8 is a secure generator
}

func seedNumber(seed any) (*big.Int, error) {
	switch seed := seed.(type) {
	case value.Bytes:
		return seedNumber(string(seed))
	case string:
		digest := sha512.Sum512([]byte(seed))
		return new(big.Int).SetBytes(append([]byte(seed), digest[:]...)), nil
	case float64:
		if hash, finite := pyset.Hash(seed); finite {
			return new(big.Int).SetUint64(hash), nil
		}
	}
	if n, ok := jinja.BigInt(seed); ok {
		return new(big.Int).Abs(n), nil
	}
	return nil, fmt.Errorf("a seed must be a number or text, not %s", value.TypeName(seed))
}

// BelowBig returns a number from 0 up to a positive limit, which is excluded.
func (r *Random) BelowBig(limit *big.Int) *big.Int {
	for bits := limit.BitLen(); ; {
		n := new(big.Int)
		for have := 0; have < bits; have += 32 {
			word := big.NewInt(int64(r.word() >> max(0, have+32-bits)))
			n.Or(n, word.Lsh(word, uint(have)))
		}
		if n.Cmp(limit) < 0 {
			return n
		}
	}
}

// Below is BelowBig for an int.
func (r *Random) Below(limit int) int { return int(r.BelowBig(big.NewInt(int64(limit))).Int64()) }

// Shuffled returns a copy of items in random order.
func (r *Random) Shuffled(items []any) []any {
	items = slices.Clone(items)
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
	return items
}

// Text returns length characters, each chosen from an alphabet that is not empty.
func (r *Random) Text(alphabet string, length int) string {
	choices, text := []rune(alphabet), make([]rune, max(length, 0))
	for i := range text {
		text[i] = choices[r.Below(len(choices))]
	}
	return string(text)
}
