package jinja

import (
	"errors"
	"fmt"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// statement is a node that prints or assigns.
type statement interface {
	exec(f *frame, out *output) error
}

type (
	body []statement
	// literalText holds its string boxed, so that printing it allocates nothing.
	literalText    struct{ value any }
	printStatement struct {
		site  site
		value expression
	}
	doStatement struct {
		site  site
		value expression
	}
	ifStatement struct {
		branches  []ifBranch
		otherwise body
	}
	ifBranch struct {
		site site
		test expression
		body body
	}
	setStatement struct {
		site   site
		target target
		value  expression
	}
	withStatement struct {
		site    site
		targets []target
		values  []expression
		body    body
	}
	autoescapeStatement struct {
		site    site
		enabled expression
		body    body
	}
	jumpStatement struct{ signal error }
)

// Signals that a loop takes up. The parser allows them only where one will.
var (
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

func (s jumpStatement) exec(*frame, *output) error { return s.signal }

func (b body) exec(f *frame, out *output) error {
	for _, s := range b {
		if err := s.exec(f, out); err != nil {
			return err
		}
	}
	return nil
}

func (s *literalText) exec(f *frame, out *output) error { return out.add(f.run, s.value) }

func (s *printStatement) exec(f *frame, out *output) error {
	if out.muted {
		return nil
	}
	r := f.run
	r.site = s.site
	v, err := s.value.eval(f)
	if err != nil {
		return err
	}
	if r.Printed != nil {
		r.Printed(v)
	}
	if m, ok := v.(*module); ok {
		v = m.output
	}
	if out.pieces == 0 {
		out.filter = lastFilter(s.value)
	}
	return out.add(r, v)
}

func (s *doStatement) exec(f *frame, _ *output) error {
	f.run.site = s.site
	_, err := s.value.eval(f)
	return err
}

func (s *ifStatement) exec(f *frame, out *output) error {
	for i := range s.branches {
		branch := &s.branches[i]
		f.run.site = branch.site
		if chosen, err := holds(branch.test, f); err != nil {
			return err
		} else if chosen {
			return branch.body.exec(f, out)
		}
	}
	return s.otherwise.exec(f, out)
}

func (s *setStatement) exec(f *frame, _ *output) error {
	f.run.site = s.site
	v, err := s.value.eval(f)
	if err != nil {
		return err
	}
	return s.target.assign(f, v)
}

func (s *withStatement) exec(f *frame, out *output) error {
	f.run.site = s.site
	inner := f.inner()
	for i, e := range s.values {
		v, err := e.eval(f)
		if err == nil {
			err = s.targets[i].assign(inner, v)
		}
		if err != nil {
			return err
		}
	}
	return s.body.exec(inner, out)
}

// The setting reaches filters and captured text. As in Jinja's native mode, printing itself never escapes.
func (s *autoescapeStatement) exec(f *frame, out *output) error {
	r := f.run
	r.site = s.site
	enabled, err := holds(s.enabled, f)
	if err != nil {
		return err
	}
	defer func(outer bool) { r.autoescape = outer }(r.autoescape)
	r.autoescape = enabled
	return s.body.exec(f.inner(), out)
}

// target is a name, the attribute of a named namespace, or the parts of a tuple.
type target struct {
	name, attribute string
	parts           []target
}

func (t *target) assign(f *frame, v any) error {
	switch {
	case t.parts != nil:
		return t.unpack(f, v)
	case t.attribute == "":
		f.set(t.name, v)
		return nil
	}
	owner, ok := f.get(t.name).(*namespace)
	if !ok {
		return diag.Errorf(diag.Pos{}, "cannot assign attribute on non-namespace object").
			WithHint("Make it with namespace(), or change a dict with its update() method.")
	}
	owner.fields.Set(t.attribute, v)
	return nil
}

func (t *target) unpack(f *frame, v any) error {
	items, err := Iterate(v)
	switch {
	case err != nil && firstUndefined(v) == nil:
		return fmt.Errorf("cannot unpack non-iterable %s object", value.TypeName(v))
	case err != nil:
		return err
	case len(items) > len(t.parts):
		return fmt.Errorf("too many values to unpack (expected %d, got %d)", len(t.parts), len(items))
	case len(items) < len(t.parts):
		return fmt.Errorf("not enough values to unpack (expected %d, got %d)", len(t.parts), len(items))
	}
	for i, element := range items {
		if err := t.parts[i].assign(f, element); err != nil {
			return err
		}
	}
	return nil
}
