package filters

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
)

func init() {
	const options = "width=None, sort_keys=True, default_style=None, canonical=None, line_break=None, explicit_start=None, explicit_end=None, version=None, encoding=None"
	Register("to_yaml", "a, *ignored, indent=None, default_flow_style=None, "+options, toYAML, jinja.Lazy)
	Register("to_nice_yaml", "a, indent=4, *ignored, default_flow_style=False, "+options, toYAML, jinja.Lazy)
	Register("from_yaml", "data", func(c *call) (any, error) {
		if text, ok := c.Input().(string); ok {
			return yaml.Parse(text)
		}
		return notYAML(c, "from_yaml"), nil
	})
	Register("from_yaml_all", "data", func(c *call) (any, error) {
		if text, ok := c.Input().(string); ok || c.Input() == nil {
			documents, err := yaml.ParseAll(text)
			return value.NewList(documents...), err
		}
		return notYAML(c, "from_yaml_all"), nil
	})
}

func notYAML(c *call, filter string) any {
	if c.Input() != nil {
		template.TemplarOf(c).Deprecate(fmt.Sprintf("The %s filter ignored non-string input of type '%s'.", filter, value.TypeName(c.Input())), c.Pos())
	}
	return c.Input()
}

func toYAML(c *call) (any, error) {
	options := yaml.DumpOptions{
		Indent: intOr(c, "indent", 0), KeepOrder: !c.Bool("sort_keys"), Canonical: c.Bool("canonical"),
		ExplicitStart: c.Bool("explicit_start"), ExplicitEnd: c.Bool("explicit_end"),
	}
	if c.Arg("default_flow_style") == nil {
		options.Layout = yaml.FlowLeaves
	} else if c.Bool("default_flow_style") {
		options.Layout = yaml.Flow
	}
	if c.Bool("width") {
		options.Width = int(min(c.Float("width"), math.MaxInt32))
	}
	if style := textOr(c, "default_style", ""); len(style) == 1 && strings.Contains(`'"|>`, style) {
		options.Style = style[0]
	}
	if lineBreak := textOr(c, "line_break", ""); lineBreak == "\r" || lineBreak == "\r\n" {
		options.LineBreak = lineBreak
	}
	if c.Bool("version") {
		numbers := value.Listify(c.Plain("version"))
		if len(numbers) != 2 {
			return nil, errors.New("version must be two numbers, such as (1, 1)")
		}
		options.Version = value.Str(numbers[0]) + "." + value.Str(numbers[1])
	}
	if encoding := textOr(c, "encoding", "utf-8"); !strings.EqualFold(encoding, "utf-8") {
		return nil, fmt.Errorf("hoist writes YAML only in utf-8, not in %s", encoding)
	}
	// Before 2.19 each read of a variable made a copy, so that anchors hardly ever showed.
	if classic(c) {
		return yaml.Dump(c.Plain("a"), options)
	}
	if _, err := jinja.Plain(c.Input()); err != nil { // which also bounds the depth and the size
		return nil, err
	}
	options.Anchors = true
	return yaml.Dump(copies{}.of(c.Input()), options)
}

// copies makes plain data in which two containers are one only if the template put one variable's value in two places.
// Those are what Ansible writes with an anchor.
type copies map[any]any

// of copies a value in which nothing is undefined.
func (known copies) of(v any) any {
	v, _ = defined(v)
	var duplicate any
	switch opened := jinja.Open(v).(type) {
	case value.Tuple:
		return value.Tuple(value.Listify(value.Convert(opened, known.of)))
	case *value.List, *value.Map:
		duplicate = value.Convert(opened, known.of)
	default:
		return opened
	}
	if _, isRange := v.(jinja.Range); isRange || jinja.Open(v) == v { // not deferred, so written in the template
		return duplicate
	}
	if _, seen := known[v]; !seen {
		known[v] = duplicate
	}
	return known[v]
}
