package packages

import "hoist/runner/internal/run/action"

func init() { action.Register("debconf", debconf) }

// debconf makes a secret of the answer to a password question, which the result repeats.
func debconf(c *action.Context) (*action.Outcome, error) {
	if c.Args.At("vtype") == "password" {
		c.Templar.Secrets().AddPasswordValue(c.Args.At("value"))
		c.Templar.Secrets().AddPasswordValue(c.Args.At("answer"))
	}
	return action.Forward(c)
}
