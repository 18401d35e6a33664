package jinja

import (
	"fmt"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

type (
	arguments struct {
		positional       []expression
		names            []string
		named            []expression
		star, doubleStar expression
	}
	call struct {
		callee expression
		args   *arguments
	}
	// application is a filter or a test with its input.
	application struct {
		input  expression
		name   string
		args   *arguments
		isTest bool
	}
)

// callable is an object of the language that can be called.
type callable interface {
	call(r *run, args []any, keywords *value.Map) (any, error)
}

func (f *Func) call(r *run, args []any, keywords *value.Map) (any, error) {
	return r.invoke(f, args, keywords)
}

// evaluate appends the positional arguments to args.
func (a *arguments) evaluate(f *frame, args []any, eval func(expression, *frame) (any, error)) ([]any, *value.Map, error) {
	for _, e := range a.positional {
		v, err := eval(e, f)
		if err != nil {
			return nil, nil, err
		}
		args = append(args, v)
	}
	if a.star != nil {
		items, err := iterateOver(a.star, f)
		if err != nil {
			return nil, nil, err
		}
		args = append(args, items...)
	}
	if a.names == nil && a.doubleStar == nil {
		return args, nil, nil
	}
	keywords, err := a.keywords(f)
	return args, keywords, err
}

func iterateOver(e expression, f *frame) ([]any, error) {
	v, err := e.eval(f)
	if err != nil {
		return nil, err
	}
	return Iterate(v)
}

func (a *arguments) keywords(f *frame) (*value.Map, error) {
	keywords := value.NewMap()
	for i, e := range a.named {
		v, err := e.eval(f)
		if err != nil {
			return nil, err
		}
		keywords.Set(a.names[i], v)
	}
	if a.doubleStar == nil {
		return keywords, nil
	}
	v, err := a.doubleStar.eval(f)
	if err == nil {
		v, err = need(Open(v))
	}
	more, ok := v.(*value.Map)
	if err == nil && !ok {
		err = fmt.Errorf("argument after ** must be a mapping, not %s", value.TypeName(v))
	}
	for key, v := range more.All() {
		if name, ok := key.(string); !ok {
			return nil, fmt.Errorf("keywords must be strings, not %s", value.TypeName(key))
		} else if keywords.Has(name) {
			return nil, fmt.Errorf("got multiple values for keyword argument '%s'", name)
		}
		keywords.SetKey(key, force(v))
	}
	return keywords, err
}

// evalExpanding is eval, with the templates in string literals rendered where they are not part of a computation.
func evalExpanding(e expression, f *frame) (any, error) {
	switch e := e.(type) {
	case *constant:
		if e.embedded {
			return e.expand(f)
		}
	case *sequence:
		return e.build(f, evalExpanding)
	case dictionary:
		return e.build(f, evalExpanding)
	case *conditional:
		return e.choose(f, evalExpanding)
	}
	return e.eval(f)
}

func (e *call) eval(f *frame) (any, error) {
	callee, err := e.callee.eval(f)
	if err != nil {
		return nil, err
	}
	eval := expression.eval
	if function, ok := callee.(*Func); ok && function.Mode&ExpandsLiterals != 0 {
		eval = evalExpanding
	}
	args, keywords, err := e.args.evaluate(f, make([]any, 0, len(e.args.positional)), eval)
	if err != nil {
		return nil, err
	}
	switch callee := callee.(type) {
	case callable:
		return f.run.settle(callee.call(f.run, args, keywords))
	case *Undefined:
		return absent(callee, nil), nil
	}
	return f.run.settle(nil, fmt.Errorf("'%s' object is not callable", value.TypeName(callee)))
}

func (e *application) eval(f *frame) (any, error) {
	input, err := e.input.eval(f)
	if err != nil {
		return nil, err
	}
	var room [4]any
	args, keywords, err := e.args.evaluate(f, append(room[:0], input), expression.eval)
	if err != nil {
		return nil, err
	}
	function, err := f.run.function(e.name, e.isTest)
	if err != nil {
		return nil, err
	}
	var result any
	if input == Omit {
		result, err = f.run.applyToOmit(function, args, keywords)
	} else {
		result, err = f.run.invoke(function, args, keywords)
	}
	if numbers, ok := result.(Range); ok {
		result = numbers.data()
	}
	return f.run.settle(result, withPluginName(e.name, e.isTest, err))
}

// withPluginName names the filter or test in an error of its own.
func withPluginName(name string, isTest bool, err error) error {
	if _, passedThrough := err.(*Undefined); passedThrough || err == nil { //nolint:errorlint // as in Postpone
		return err
	}
	kind := "filter"
	if isTest {
		kind = "test"
	}
	return diag.Errorf(diag.Pos{}, "The %s plugin '%s' failed: %w", kind, name, err)
}
