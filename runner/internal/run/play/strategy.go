package play

import (
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/schedule"
)

// CheckStrategy refuses a strategy that hoist lacks, unless a template names it.
func CheckStrategy(manager *vars.Manager, play *playbook.Play) error {
	if _, templated := play.Strategy.(*value.Template); templated {
		return nil
	}
	_, err := strategyName(manager, play.Strategy)
	return diag.At(play.Pos, err)
}

// strategyName returns the strategy that a play's keyword means.
func strategyName(manager *vars.Manager, keyword any) (string, error) {
	written := manager.Config.Strategy
	if keyword != nil {
		written = value.Str(keyword)
	}
	name := fqcn.Short(written)
	for _, prefix := range []string{"serverscom.mitogen.", "mitogen_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	if name == "mitogen" {
		name = "linear"
	}
	if schedule.StrategyNamed(name) != nil {
		return name, nil
	}
	var known []string
	for _, strategy := range schedule.Strategies {
		known = append(known, strategy.Name())
	}
	err := diag.Errorf(diag.Pos{}, "hoist cannot honour the strategy '%s': it has %s", written, diag.Enumerate(known, "and"))
	return "", err.WithHint(diag.Suggest(name, known))
}
