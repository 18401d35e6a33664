// Package module is what runs in the agent: the registry of native modules, and what they all share.
//
// A module is a parameter struct and one function that serves both check mode and the real run. Modules also run
// inside the controller, many at once, so none may change the process's folder, environment or umask.
package module

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"syscall"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// Result holds the fields that every module's result has. A module embeds it in a struct with its own.
type Result struct {
	Changed bool        `out:"changed"`
	Skipped bool        `out:"skipped,omitempty"`
	Msg     string      `out:"msg,omitempty"`
	Diff    []host.Diff `out:"diff,omitempty"`
	Facts   *value.Map  `out:"ansible_facts,omitempty"`
}

var registry = map[string]func(*host.Call) (any, error){}

// Define registers a module. Call it from init. With an error, the task fails and keeps whatever result came with it.
func Define[P, R any](description modspec.Spec, run func(*host.Call, *P) (R, error)) {
	spec := modspec.Register[P](description)
	DefineInternal(spec.Name, func(c *host.Call) (any, error) {
		params := new(P)
		if err := spec.Decode(c.Args, params, c.ExpandPath); err != nil {
			return nil, err
		}
		if c.Check && spec.Has(modspec.NoCheckMode) {
			return Result{Skipped: true, Msg: "remote module (" + spec.Name + ") does not support check mode"}, nil
		}
		return run(c, params)
	})
}

// DefineInternal registers work that an action can ask for but a playbook cannot name.
func DefineInternal(name string, run func(*host.Call) (any, error)) { registry[name] = run }

// Run runs the module that the request names. Any fault, a panic too, comes back as a failed result.
func Run(ctx context.Context, request wire.Request, peer wire.Peer) *value.Map {
	return RunOn(ctx, host.Real(), request, peer) //nolint:forbidigo // here the call gets its host
}

// RunOn is Run on the given host.
func RunOn(ctx context.Context, on host.Host, request wire.Request, peer wire.Peer) *value.Map {
	growStack(0)
	c := &host.Call{Ctx: ctx, Host: on, Request: request, Peer: peer}
	result, err := runSafely(c)
	data, _ := value.From(result).(*value.Map)
	if data == nil {
		data = value.NewMap("changed", false)
	}
	if err != nil {
		Fail(data, err)
	}
	if path := c.FindPython(c.Pythons); path != "" {
		data.Set(wire.PythonKey, path)
	}
	if c.Warnings() != nil {
		data.Set("warnings", value.Strings(c.Warnings()))
	}
	return data
}

// growStack gives the goroutine at once the stack that most modules need. Go would copy it at each doubling, with ever more frames on it.
//
//go:noinline
func growStack(index int) byte {
	var room [20 << 10]byte
	return room[index]
}

func runSafely(c *host.Call) (result any, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			result = value.NewMap("changed", false, "exception", string(debug.Stack()))
			err = fmt.Errorf("a fault in hoist stopped the module %s: %v", c.Module, fault)
			_ = c.Unforeseeable("stops at a fault in hoist") // it may be the shadow's, and the error above says more
		}
	}()
	run, ok := registry[c.Module]
	if !ok {
		return nil, fmt.Errorf("the agent has no module named %s", c.Module)
	}
	return run(c)
}

// Describe gives an error as one line, with a system error in the C library's spelling, which playbooks match on.
func Describe(err error) string {
	line := diag.Line(err)
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		words := errno.Error()
		return strings.ReplaceAll(line, words, strings.ToUpper(words[:1])+words[1:])
	}
	return line
}

// Fail marks a result as failed by err. A command's failure adds its command line, status and output.
func Fail(data *value.Map, err error) {
	data.Set("failed", true)
	data.Set("msg", Describe(err))
	if failure, ok := errors.AsType[*host.CommandError](err); ok && !data.Has("rc") {
		data.Update(value.NewMap("cmd", failure.Line, "rc", failure.RC, "stdout", failure.Stdout, "stderr", failure.Stderr))
	}
}
