// Package basic holds the modules that test a host and run commands on it.
package basic

import (
	"errors"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type pingParams struct {
	Data string `arg:"data" default:"pong" doc:"The text to send back. 'crash' fails the task."`
}

type pingResult struct {
	module.Result
	Ping string `out:"ping"`
}

func init() {
	module.Define(modspec.Spec{Name: "ping", Summary: "Checks that a host can run modules.", Traits: modspec.ReadsOnly | modspec.Probed}, ping)
}

func ping(_ *host.Call, p *pingParams) (*pingResult, error) {
	if p.Data == "crash" {
		return nil, errors.New("boom")
	}
	return &pingResult{Ping: p.Data}, nil
}
