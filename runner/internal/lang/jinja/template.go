package jinja

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Template is a compiled template or expression. It is immutable, and may run in many goroutines at once.
type Template struct {
	Usage Usage

	source     *source
	body       body
	expression expression
	blocks     map[string]*blockStatement
	// readOnly is run.readOnly.
	readOnly bool
}

// Origin says where a template's text begins.
type Origin struct {
	Pos diag.Pos
	// WholeFile is set if the lines of the text are the lines of the file, so that errors can point inside it.
	WholeFile bool
	// Secret text is never quoted in an error.
	Secret bool
}

// SyntaxError is the cause of every error of Compile and CompileExpression.
type SyntaxError struct{ Msg string }

func (e *SyntaxError) Error() string { return e.Msg }

// Compile parses a template.
func Compile(text string, origin Origin, syntax Syntax) (*Template, error) {
	return compile("template", text, origin, &syntax, func(p *parser) {
		p.tokens = lexTemplate(p.site.source.text, &syntax)
		p.template.body, _ = p.statements()
	})
}

// CompileExpression parses one expression with no delimiters around it.
func CompileExpression(text string, origin Origin, syntax Syntax) (*Template, error) {
	return compile("expression", text, origin, &syntax, func(p *parser) {
		p.tokens = lexExpression(p.site.source.text, &syntax)
		p.template.expression = p.expression()
		if p.current().kind != tokenEnd {
			p.fail("unexpected %s after the expression", p.current().describe())
		}
	})
}

func compile(kind, text string, origin Origin, syntax *Syntax, parse func(*parser)) (t *Template, err error) {
	src := &source{text: value.UnixNewlines(text), origin: origin.Pos, wholeFile: origin.WholeFile, secret: origin.Secret}
	if err := syntax.validate(); err != nil {
		return nil, diag.Errorf(origin.Pos, "Syntax error in %s: %w", kind, &SyntaxError{err.Error()})
	}
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case syntaxError:
			at := site{src, stop.at}
			if origin.Secret { // the message may quote a word of the text
				stop.msg, stop.hint = "it does not parse here", ""
			}
			t, err = nil, diag.Errorf(at.pos(), "Syntax error in %s: %w, in %s", kind, &SyntaxError{stop.msg}, at.excerpt()).WithHint(stop.hint)
		default:
			panic(stop)
		}
	}()
	t = &Template{source: src}
	p := &parser{syntax: syntax, template: t, site: t.whole()}
	parse(p)
	sole, _ := t.sole()
	t.readOnly = sole != nil && !needsWrappers(p.tokens)
	return t, nil
}

func (t *Template) whole() site { return site{t.source, span{0, len(t.source.text)}} }

// sole returns the expression that is the whole of the template, if there is one.
func (t *Template) sole() (expression, site) {
	if len(t.body) == 1 {
		if s, ok := t.body[0].(*printStatement); ok {
			return s.value, s.site
		}
	}
	return t.expression, t.whole()
}

// BareName returns the variable's name, if the template is nothing but {{ name }}.
func (t *Template) BareName() (string, bool) {
	e, _ := t.sole()
	if v, ok := e.(*variable); ok {
		return v.name, true
	}
	return "", false
}

// Settings say how one run of a template behaves.
type Settings struct {
	Host Host
	// Load finds a template to include, import or extend. If there is none, the error wraps fs.ErrNotExist.
	Load func(name string) (*Template, error)
	// Text makes macros and captured blocks give text, and prints tuples as tuples.
	// Otherwise they keep the type of a sole value, as a template does.
	Text bool
	// Convert, if set, is given that text, and the filter that a sole value last went through.
	Convert func(text, filter string) any
	// ExpandLiterals renders every string literal that holds a template.
	ExpandLiterals bool
	// Printed, if set, sees each value that a {{ }} prints.
	Printed func(v any)
	// Observer may be nil.
	Observer Observer
	// Stopped, if set, is asked at each turn of a loop. Its error ends the template.
	Stopped func() error
}

// Result is what a template gave.
type Result struct {
	// Value is nil for no output, a sole value as it is, or else the joined text. A failure is an *Undefined.
	// It may be deferred: see Finisher.
	Value any
	// Filter names the filter that a sole value last went through, if any.
	Filter string
}

// Run runs the template, or evaluates the expression.
func (t *Template) Run(settings Settings) Result {
	var state struct { // one allocation for what every run needs
		run      run
		instance instance
		frame    frame
	}
	r := &state.run
	r.Settings, r.readOnly = settings, t.readOnly
	state.instance = instance{run: r, top: &state.frame}
	state.frame.instance = &state.instance
	result, err := t.run(&state.frame)
	if err != nil {
		return Result{Value: r.failure(err)}
	}
	return result
}

func (t *Template) run(f *frame) (Result, error) {
	e, at := t.sole()
	if e == nil || f.run.Printed != nil {
		var out output
		err := f.render(t, &out)
		return Result{out.value(f.run), out.filter}, err
	}
	if err := f.run.checkFunctions(t); err != nil {
		return Result{}, err
	}
	f.run.site = at
	v, err := e.eval(f)
	if u, ok := v.(*Undefined); ok && u.blank {
		v = ""
	} else if _, isModule := v.(*module); isModule {
		v, err = Str(v)
	}
	return Result{v, lastFilter(e)}, err
}

func lastFilter(e expression) string {
	switch e := e.(type) {
	case *application:
		if !e.isTest {
			return e.name
		}
	case *conditional:
		return lastFilter(e.then)
	}
	return ""
}
