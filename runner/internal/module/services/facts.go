package services

import (
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type serviceFact struct {
	Name      string   `out:"name"`
	State     string   `out:"state"`
	Status    string   `out:"status,omitempty"`
	Runlevels []string `out:"runlevels,omitempty"`
	Source    string   `out:"source"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "service_facts", Summary: "Lists the services and their states in the fact `services`.",
		Traits: modspec.ReadsOnly | modspec.SetsFacts, Notes: "OpenRC and chkconfig were not tried on a real system.",
	}, serviceFacts)
}

func serviceFacts(h *machine.Host, _ *struct{}) (*module.Result, error) {
	services := map[string]serviceFact{}
	for name, service := range h.Units.List(h.Call) {
		services[name] = serviceFact(*service)
	}
	if len(services) == 0 {
		return &module.Result{Skipped: true, Msg: "Failed to find any services. Listing them may need more privileges."}, nil
	}
	return &module.Result{Facts: value.NewMap("services", value.From(services))}, h.Ctx.Err()
}
