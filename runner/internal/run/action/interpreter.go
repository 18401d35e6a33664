package action

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

// InterpreterFact is the fact that names the Python which was found on a host.
const InterpreterFact = "discovered_interpreter_python"

// olderPythons are tried after the configured ones. Whether one will do is for the user's ansible-core to say.
var olderPythons = []string{"/usr/libexec/platform-python", "python2.7", "/usr/bin/python", "python"}

// Discovery is what is known of the Python on the host that does the work. The search rides on a task's own request.
type Discovery struct {
	// Known is the host's InterpreterFact, and Found is what this task learnt in its absence.
	Known, Found string
}

// Python returns the interpreter that a variable or the configuration names for the host that does the work, or "".
func (c *Context) Python() (string, error) {
	named, defined, err := c.VariableOf(c.WorkingHost(), "ansible_python_interpreter")
	if !defined {
		named = c.Config.InterpreterPython
	}
	if line, _ := value.Text(named); !strings.HasPrefix(line, "auto") {
		return line, err
	}
	return "", err
}

// PythonCandidates lists the names that the host's Python is looked for by, best first.
func (c *Context) PythonCandidates() ([]string, error) {
	var names []string
	if c.Discovery != nil && c.Discovery.Known != "" {
		names = append(names, c.Discovery.Known)
	}
	listed, defined, err := c.VariableOf(c.WorkingHost(), "ansible_interpreter_python_fallback")
	if !defined {
		return slices.Concat(names, c.Config.InterpreterPythonFallback, olderPythons), err
	}
	items, _ := modspec.ToList(listed)
	return append(names, value.Strs(value.NewList(items...))...), err
}

// pythonsToFind is the candidates, if the host's Python is still to be discovered.
// A variable that cannot be rendered is a fault only for a module that needs Python.
func (c *Context) pythonsToFind() []string {
	if c.Discovery == nil || *c.Discovery != (Discovery{}) {
		return nil
	}
	if named, _ := c.Python(); named != "" {
		return nil
	}
	names, _ := c.PythonCandidates()
	return names
}
