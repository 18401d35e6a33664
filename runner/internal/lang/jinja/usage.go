package jinja

import "hoist/runner/internal/base/diag"

// Usage is what a template may touch, as far as its text shows.
type Usage struct {
	// Reads are the variables that the template does not surely set itself.
	Reads []Read
	// Calls are the calls of those variables.
	Calls          []Use
	Filters, Tests []Use
	// Loads are the statements that include, import or extend another template, whose name is the one argument.
	Loads []Use
	// Embedded holds the string literals that look like templates.
	Embedded []string
}

// Read is one read of a variable.
type Read struct {
	Name string
	// Path holds the attributes and keys that follow the name, with nil for one that is computed.
	Path []any
}

// Use is one use of a function.
type Use struct {
	Name string
	// Args holds the positional arguments (without a filter's input), with nil for one that is computed.
	Args []any
	// Keywords is set if there are named arguments too.
	Keywords bool
	// Guarded uses are inside an `if`, and need not exist unless they run.
	Guarded bool
	site    site
}

// Pos returns where the use is written.
func (u Use) Pos() diag.Pos { return u.site.pos() }

func literalOf(e expression) any {
	if c, ok := e.(*constant); ok {
		return c.value
	}
	return nil
}

func (p *parser) use(name string, args *arguments) Use {
	use := Use{Name: name, Keywords: args.names != nil || args.doubleStar != nil, Guarded: p.guarded, site: p.site}
	for _, arg := range args.positional {
		use.Args = append(use.Args, literalOf(arg))
	}
	return use
}
