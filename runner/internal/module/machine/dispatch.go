package machine

import (
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module"
)

// Dispatch runs another module with this task's arguments, less the named ones, and returns its result.
func (h *Host) Dispatch(name string, without ...string) (*value.Map, error) {
	request, err := h.HandedTo(name)
	if err != nil {
		return nil, err
	}
	for _, parameter := range without {
		request.Args.Delete(parameter)
	}
	return module.RunOn(h.Ctx, h.Host, request, h.Peer), nil
}
