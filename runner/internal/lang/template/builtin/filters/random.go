package filters

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/template/builtin/pyrandom"
)

func init() {
	Register("random", "end, start=None, step=None, seed=None", random, jinja.Lazy)
	Register("shuffle", "mylist, seed=None", shuffle, jinja.Lazy)
}

func unseeded(c *call) *pyrandom.Random {
	return pyrandom.Replayable(template.TemplarOf(c).Chance(c.Pos()))
}

func generator(c *call) (*pyrandom.Random, error) {
	if seed := c.Plain("seed"); seed != nil {
		return pyrandom.New(seed)
	}
	return unseeded(c), nil
}

func random(c *call) (any, error) {
	source, err := generator(c)
	if err != nil {
		return nil, err
	}
	if end, ok := jinja.BigInt(c.Input()); ok {
		return randomInRange(source, big.NewInt(int64(intOr(c, "start", 0))), end, big.NewInt(int64(intOr(c, "step", 1))))
	}
	items, err := jinja.Iterate(c.Input())
	switch {
	case err != nil || jinja.IsMapping(c.Input()):
		return nil, wrongType(c.Input(), "random can only be used on sequences and integers, not on a %s")
	case c.Bool("start") || c.Bool("step"):
		return nil, errors.New("start and step can only be used with integer values")
	case len(items) == 0:
		return nil, errors.New("cannot choose from an empty sequence")
	}
	return items[source.Below(len(items))], nil
}

func randomInRange(source *pyrandom.Random, start, end, step *big.Int) (any, error) {
	count := new(big.Int).Sub(end, start)
	count.Add(count, step).Sub(count, big.NewInt(int64(step.Sign()))).Quo(count, step)
	if count.Sign() <= 0 {
		return nil, fmt.Errorf("empty range from %s to %s in steps of %s", start, end, step)
	}
	n := source.BelowBig(count)
	return value.Integer(n.Add(start, n.Mul(n, step))), nil
}

func shuffle(c *call) (any, error) {
	items, err := jinja.Iterate(c.Input())
	if err != nil {
		return c.Input(), nil //nolint:nilerr // Ansible leaves alone what it cannot shuffle
	}
	if !c.Bool("seed") {
		return value.NewList(unseeded(c).Shuffled(items)...), nil
	}
	source, err := pyrandom.New(c.Plain("seed"))
	if err != nil {
		template.TemplarOf(c).Warn("The shuffle filter kept the order, because "+err.Error()+".", c.Pos())
		return value.NewList(slices.Clone(items)...), nil
	}
	return value.NewList(source.Shuffled(items)...), nil
}
