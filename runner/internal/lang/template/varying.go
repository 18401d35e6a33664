package template

import (
	"crypto/rand"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/timezone"
	"hoist/runner/internal/base/value"
)

// Now is the time for the place at pos. A try in the other dialect gets the same time there.
func (t *Templar) Now(pos diag.Pos) time.Time {
	t.acts++
	t.Doubt(clockDoubt)
	moment, _ := t.recall("now at "+pos.String(), func() (any, error) { return timezone.Now(), nil })
	return moment.(time.Time)
}

// Chance is a secure seed for the place at pos. A try in the other dialect gets the same seed there.
func (t *Templar) Chance(pos diag.Pos) [32]byte {
	t.acts++
	t.DrawsAtRandom()
	seed, _ := t.recall("chance at "+pos.String(), func() (any, error) {
		var seed [32]byte
		_, _ = rand.Read(seed[:]) // it never fails
		return seed, nil
	})
	return seed.([32]byte)
}

// Salted wraps a filter that draws a salt, so that a try in the other dialect gets the same result for the same arguments.
func Salted(name string, run func(*Call) (any, error)) func(*Call) (any, error) {
	return func(c *Call) (any, error) {
		t := TemplarOf(c)
		t.acts++
		if !c.Bool("salt") {
			t.DrawsAtRandom()
		}
		if t.engine.guessing { // it is slow by design, and its result is a secret
			return nil, t.Refuse("runs the filter " + name)
		}
		return t.recall(callKey(name, c), func() (any, error) { return run(c) })
	}
}

func callKey(name string, c *Call) string {
	return "call of " + name + value.Repr(value.NewList(value.NewList(c.Args...), value.NewList(c.Rest...), c.Keywords.Clone()))
}

// recall returns what an earlier try of the template got under key, or else computes it.
func (t *Templar) recall(key string, compute func() (any, error)) (any, error) {
	if entry, ok := t.journal.claim(key); ok {
		return entry.items[0], nil
	}
	divergences := t.divergences
	v, err := compute()
	if err == nil && t.journal.open > 0 && t.divergences == divergences {
		t.journal.entries = append(t.journal.entries, journalEntry{key: key, items: []any{v}})
	}
	return v, err
}
