package jinja

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"hoist/runner/internal/base/value"
)

var cyclerMethods = table{}

func init() {
	globals.add("range", "start, stop=None, step=1", fresh, newRange)
	globals.add("dict", "*args, **kwargs", inPlace|tookUndefined, func(c *Call) (any, error) {
		m := value.NewMap()
		return m, update(m, c)
	})
	globals.add("namespace", "*args, **kwargs", inPlace|tookUndefined, func(c *Call) (any, error) {
		n := &namespace{value.NewMap()}
		return n, update(n.fields, c)
	})
	globals.add("joiner", "sep=', '", 0, func(c *Call) (any, error) {
		var next any = ""
		return &Func{Name: "joiner", Run: func(*Call) (now any, _ error) {
			now, next = next, c.Arg("sep")
			return now, nil
		}}, nil
	})
	globals.add("cycler", "*items", Lazy|fresh, func(c *Call) (any, error) {
		if len(c.Rest) == 0 {
			return nil, errors.New("at least one item has to be provided")
		}
		return &cycler{items: c.Rest}, nil
	})
	globals.add("lipsum", "n=5, html=True, min=20, max=100", 0, lipsum)
	cyclerMethods.add("next", "self", fresh, func(c *Call) (any, error) {
		self := c.Input().(*cycler)
		current := self.items[self.at]
		self.at = (self.at + 1) % len(self.items)
		return current, nil
	})
	cyclerMethods.add("reset", "self", 0, func(c *Call) (any, error) {
		c.Input().(*cycler).at = 0
		return nil, nil
	})
}

func newRange(c *Call) (any, error) {
	if c.Arg("stop") == nil {
		return Range{0, c.Int("start"), 1}, nil
	} else if c.Int("step") == 0 {
		return nil, errors.New("range() arg 3 must not be zero")
	}
	return Range{c.Int("start"), c.Int("stop"), c.Int("step")}, nil
}

// update stores the arguments of dict() or dict.update(): a map or a list of pairs, and keywords.
func update(m *value.Map, c *Call) error {
	if len(c.Rest) > 1 {
		return fmt.Errorf("%s expected at most 1 argument, got %d", c.function.Name, len(c.Rest))
	}
	for _, source := range c.Rest {
		if other, ok := Open(source).(*value.Map); ok {
			m.Update(other)
			continue
		}
		for i, element := range must(Iterate(source)) {
			pair := must(Iterate(element))
			if len(pair) != 2 {
				return fmt.Errorf("dictionary update sequence element #%d has length %d; 2 is required", i, len(pair))
			}
			m.SetKey(must(asKey(pair[0])), pair[1])
		}
	}
	m.Update(c.Keywords)
	return nil
}

// namespace is an object whose attributes `set` can change from an inner scope.
type namespace struct{ fields *value.Map }

func (n *namespace) attribute(name string) (any, bool) {
	v, ok := n.fields.Get(name)
	return force(v), ok
}

func (*namespace) TypeName() string { return "Namespace" }
func (n *namespace) Str() string    { return n.Repr() }
func (n *namespace) Repr() string {
	fields := n.fields
	n.fields = nil // a namespace that holds itself prints as empty there
	text, _ := Str(fields)
	n.fields = fields
	return "<Namespace " + text + ">"
}

type cycler struct {
	items []any
	at    int
}

func (c *cycler) attribute(name string) (any, bool) {
	switch name {
	case "current":
		return c.items[c.at], true
	case "pos":
		return c.at, true
	case "items":
		return value.Tuple(c.items), true
	}
	return cyclerMethods.bind(c, name)
}

func (*cycler) TypeName() string { return "Cycler" }

func lipsum(c *Call) (any, error) {
	words := strings.Fields("lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor incididunt ut labore et dolore magna aliqua")
	count, least, most := c.Int("n"), c.Int("min"), c.Int("max")
	if least < 1 || most <= least {
		return nil, errors.New("min must be positive, and less than max")
	} else if err := checkItems(min(count, MaxItems) * min(most, MaxItems)); err != nil {
		return nil, err
	}
	paragraphs := make([]string, max(count, 0))
	for i := range paragraphs {
		sentence := make([]string, least+rand.IntN(most-least))
		for j := range sentence {
			sentence[j] = words[rand.IntN(len(words))]
		}
		paragraphs[i] = capitalize(strings.Join(sentence, " ")) + "."
	}
	if c.Bool("html") && count > 0 {
		return markup("<p>" + strings.Join(paragraphs, "</p>\n<p>") + "</p>"), nil
	}
	return strings.Join(paragraphs, "\n\n"), nil
}
