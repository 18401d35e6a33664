// Package foreign runs the user's own modules on a host: Python ones in a warm interpreter, and the others as programs.
package foreign

import (
	"fmt"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/wire"
)

// Name is what a request asks for. Its Payload is a Job, and its Args are the module's.
const Name = "foreign"

// Style is how a module takes its arguments.
type Style int

// The styles.
const (
	// Python modules import Ansible's module_utils.
	Python Style = iota
	// Binary and WantJSON modules are given the path of a JSON file, and Words modules that of key=value words.
	Binary
	WantJSON
	Words
	// Embedded modules have JSON put in the place of EmbeddedMark.
	Embedded
)

// EmbeddedMark stands for the arguments in the text of an Embedded module.
const EmbeddedMark = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"

// Job says how to run one module.
type Job struct {
	Style Style
	// Path is where the controller found the module. Entry is a Python module's dotted name.
	Path, Entry string
	// Code is a zip of a Python module and its imports, or else the module's file.
	// Base is a zip of what every Python module imports.
	Code, Base Blob
	// Interpreter is a command line. Where it is empty, the first of Candidates that exists is used. Options follow either.
	Interpreter, Candidates, Options []string
	// Cold asks for a new interpreter with the code on disk, as a module that starts itself again needs.
	Cold bool
	// Dir is the folder to run in, if not the agent's. TempDirs are tried in turn for the module's files.
	Dir      string
	TempDirs []string
}

func init() { module.DefineInternal(Name, run) }

func run(c *host.Call) (any, error) {
	var job Job
	if err := wire.Unpack(c.Payload, &job); err != nil {
		return nil, err
	}
	argv, err := job.command(c)
	if err != nil {
		return value.NewMap("changed", false, "rc", 127), err
	}
	var out host.Output
	if job.Style == Python {
		out, err = job.runPython(c, argv)
	} else {
		out, err = job.runProgram(c, argv)
	}
	if err != nil {
		return nil, fmt.Errorf("the module %s could not be run: %w", job.Path, err)
	}
	hidden, stderr := cutNoLogValues(out.Stderr)
	out.Stderr = stderr
	result := readResult(out, job.Path)
	if c.Async > 0 && stderr != "" && !result.Has("module_stderr") {
		result.Set("stderr", stderr)
	}
	if c.Async > 0 { // a job's result is stored on the host, and must gain no secret
		hidden = quotedIn(result, hidden)
	}
	if len(hidden) > 0 {
		result.Set(wire.NoLogKey, value.Strings(hidden))
	}
	return result, nil
}

// command returns the interpreter's command line, which is empty for a binary.
func (j *Job) command(c *host.Call) ([]string, error) {
	if j.Style == Binary {
		return nil, nil
	}
	if len(j.Interpreter) > 0 {
		path, err := c.LookPath(c.ExpandPath(j.Interpreter[0]))
		if err != nil || !c.FS.IsProgram(path) {
			return nil, fmt.Errorf("The module interpreter '%s' was not found. The module %s needs it: "+
				"install it on the host, or name another in the host's variables, as with ansible_python_interpreter", j.Interpreter[0], j.Path)
		}
		return append(append([]string{path}, j.Interpreter[1:]...), j.Options...), nil
	}
	if path := c.FindPython(j.Candidates); path != "" {
		return append([]string{path}, j.Options...), nil
	}
	return nil, fmt.Errorf("the module %s needs Python on the host, and none was found (tried %s): "+
		"install python3 there, or set ansible_python_interpreter", j.Path, strings.Join(j.Candidates, ", "))
}

func words(args *value.Map) string {
	var text strings.Builder
	for name, v := range args.Fields() {
		text.WriteString(name + "=" + shell.Quote(value.Str(v)) + " ")
	}
	return text.String()
}

func asJSON(v any) string { return value.JSON(v, value.JSONOptions{ASCII: true}) }
