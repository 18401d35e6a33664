package python

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/module/foreign"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/python/catalog"
)

const cleanUpPatience = 10 * time.Second

// pluginRun is one run of an action plugin. It does on the host what the plugin asks.
type pluginRun struct {
	*action.Context
	runtime *Runtime
	// tempDirs are to be removed, unless a background job may still read them.
	tempDirs []string
	detached bool
	// lost is the error of the last request, if the host could not be reached for it.
	lost error
}

func (run *pluginRun) serve(request string, args *value.Map) (answer any, err error) {
	defer func() {
		run.lost = nil
		if action.IsUnreachable(err) {
			run.lost = err
		}
	}()
	text := func(key string) string { return value.AsText(args.At(key)) }
	session, err := run.Session()
	if args.At("become") == false && err == nil && session.Endpoint().BecomeUser != "" {
		session, err = run.SessionAs(run.WorkingHost(), "")
	}
	if err != nil {
		return nil, err
	}
	switch request {
	case "module":
		result, err := run.module(text("name"), args)
		return value.Unsafe{Value: result}, err
	case "command":
		return run.operate(session, foreign.Operation{Command: text("line"), Input: text("input")}, wire.Peer{})
	case "put":
		return run.operate(session, foreign.Operation{Put: text("remote")}, wire.Peer{Open: func(string) (io.ReadCloser, error) { return os.Open(text("local")) }})
	case "fetch":
		return run.operate(session, foreign.Operation{Fetch: text("remote")}, wire.Peer{Create: func(string) (io.WriteCloser, error) { return os.Create(text("local")) }})
	case "expand":
		result, err := run.operate(session, foreign.Operation{Expand: text("path")}, wire.Peer{})
		return result.At("path"), err
	case "tempdir":
		return run.tempDir(session)
	case "reset":
		session.Reset()
		return nil, nil
	}
	return nil, fmt.Errorf("hoist cannot serve '%s'", request)
}

func (run *pluginRun) operate(session conn.Session, operation foreign.Operation, peer wire.Peer) (*value.Map, error) {
	packed, err := wire.Pack(operation)
	if err != nil {
		return nil, err
	}
	reply, err := session.Run(run.Ctx, wire.Request{Module: foreign.OperationName, Payload: packed}, peer)
	if err == nil {
		err = reply.Err()
	}
	return reply.Data, err
}

func (run *pluginRun) tempDir(session conn.Session) (any, error) {
	parents, err := tempDirs(run.Context)
	if err != nil {
		return nil, err
	}
	result, err := run.operate(session, foreign.Operation{TempDirs: parents}, wire.Peer{})
	if err == nil {
		run.tempDirs = append(run.tempDirs, value.Str(result.At("path")))
	}
	return result.At("path"), err
}

func (run *pluginRun) cleanUp() {
	if len(run.tempDirs) == 0 || run.detached || run.lost != nil {
		return
	}
	late := *run.Context
	ctx, cancel := context.WithTimeout(context.WithoutCancel(run.Ctx), cleanUpPatience)
	defer cancel()
	late.Ctx, run.Context = ctx, &late
	if session, err := run.Session(); err == nil {
		_, _ = run.operate(session, foreign.Operation{Remove: run.tempDirs}, wire.Peer{}) // the task's own result stands
	}
}

// module runs the native module of a name where that takes the arguments, and otherwise the Python one.
func (run *pluginRun) module(name string, request *value.Map) (*value.Map, error) {
	c := *run.Context
	args, _ := request.At("args").(*value.Map)
	c.Args, c.Env, c.Check, c.Diff = args.Clone(), value.Strs(request.At("env")), request.At("check") == true, request.At("diff") == true
	c.Async, _ = request.At("seconds").(int)
	run.detached = run.detached || c.Async > 0
	dropInternalKeys(c.Args)
	fits := func(fullName string) bool {
		spec := run.runtime.native(fullName)
		return spec != nil && !spec.Has(modspec.NoConnection) && !action.SendsSource(spec) && spec.CheckNames(c.Args) == nil
	}
	for _, candidate := range candidates(name, run.Task.Collections) {
		module, err := run.runtime.Catalog.Resolve(catalog.Modules, candidate, fits)
		switch {
		case err != nil:
			return nil, err
		case module.Path != "":
			if request.At("lenient") == true {
				c.Args.Set("_ansible_ignore_unknown_opts", true)
			}
			reply, err := run.runtime.runModule(&c, module, name)
			return reply.Data, err
		case fits(module.Name):
			return runNative(&c, modspec.Lookup(module.Name))
		}
	}
	return nil, playbook.MissingModule(name, run.Pos)
}

func runNative(c *action.Context, spec *modspec.Spec) (*value.Map, error) {
	c.Spec, c.Module = spec, spec.Name
	outcome, err := action.For(spec)(c)
	if err != nil && !action.IsUnreachable(err) {
		return value.NewMap("changed", false, "failed", true, "msg", err.Error()), nil
	} else if err != nil {
		return nil, err
	}
	return outcome.Reply.Data, nil
}
