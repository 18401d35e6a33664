package control

import (
	"errors"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type validateParams struct {
	Spec     any        `arg:"argument_spec,required,expression" doc:"The arguments' descriptions, by name."`
	Provided *value.Map `arg:"provided_arguments" null:"checked" doc:"Values to check. Any others are taken from the variables."`
	Context  *value.Map `arg:"validate_args_context" doc:"What is being checked; it is returned as it is."`
}

func init() {
	action.Define(modspec.Spec{
		Name: "validate_argument_spec", Summary: "Checks variables against an argument spec.", Traits: onVariables | modspec.ChecksArguments,
	}, validateArguments)
}

func validateArguments(c *action.Context, p *validateParams) (*action.Outcome, error) {
	rendered, err := c.Templar.Resolve(withoutProse(p.Spec))
	if err != nil {
		return nil, err
	}
	spec, ok := rendered.(*value.Map)
	if !ok {
		return nil, errors.New("argument_spec must be a mapping, not a " + value.TypeName(rendered))
	}
	args := value.NewMap()
	for name := range spec.Fields() {
		v, defined, err := c.Templar.Variable(name)
		if err != nil {
			return nil, err
		}
		if defined {
			args.Set(name, v)
		}
	}
	args.Update(p.Provided)
	data := value.NewMap("validate_args_context", p.Context.Clone(), "changed", false, "msg", "The arg spec validation passed")
	if faults := checkOptions(spec, nil, args, nil); faults != nil {
		data.Update(value.NewMap(
			"failed", true, "msg", "Validation of arguments failed:\n"+strings.Join(faults, "\n"),
			"argument_spec_data", spec, "argument_errors", value.Strings(faults),
		))
	}
	return action.Done(data, nil)
}

// withoutProse returns a spec whose descriptions are plain text, since they often quote templates.
func withoutProse(spec any) any {
	options, ok := spec.(*value.Map)
	if !ok {
		return spec
	}
	plain := value.NewMap()
	for name, v := range options.All() {
		if option, ok := v.(*value.Map); ok {
			option = option.Clone()
			if text, ok := value.Text(option.At("description")); ok {
				option.Set("description", text)
			} else if lines, ok := value.Items(option.At("description")); ok {
				texts := make([]string, len(lines))
				for i, line := range lines {
					texts[i] = value.Str(line)
				}
				option.Set("description", value.Strings(texts))
			}
			if option.Has("options") {
				option.Set("options", withoutProse(option.At("options")))
			}
			v = option
		}
		plain.SetKey(name, v)
	}
	return plain
}
