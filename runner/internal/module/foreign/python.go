package foreign

import (
	"errors"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

func (j *Job) runPython(c *host.Call, argv []string) (host.Output, error) {
	base, err := j.Base.load(c)
	if err != nil {
		return host.Output{}, err
	}
	code, err := j.Code.load(c)
	if err != nil {
		return host.Output{}, err
	}
	release, err := j.takeTurn(c)
	if err != nil {
		return host.Output{}, err
	}
	defer release()
	args := asJSON(value.NewMap("ANSIBLE_MODULE_ARGS", c.Args))
	if !j.Cold && c.Async == 0 {
		out, err := c.Programs.ExecWarm(c.Ctx, host.PythonTask{
			Interpreter: argv, Base: base, BaseHash: j.Base.Hash, Code: code, CodeHash: j.Code.Hash,
			Entry: j.Entry, Args: args, Env: c.Env, Dir: j.Dir,
		})
		if !errors.Is(err, host.ErrNotWarm) {
			return out, err
		}
	}
	// This serves Python 2 as well, and shows why any other interpreter could not be warmed.
	return j.runCold(c, argv, args, base, code)
}
