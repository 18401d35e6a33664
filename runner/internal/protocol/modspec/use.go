package modspec

import (
	"slices"

	"hoist/runner/internal/base/value"
)

// Use is what a module does with a parameter's value, as the tag `use` declares it. With the module's traits, the uses
// of its parameters are all that is known of a task before it runs.
type Use string

const (
	// Written names a file or folder that the module changes.
	Written Use = "written"
	// Sent names a file of the controller's, which is looked for in files/ and must exist.
	Sent Use = "sent"
	// MaybeSent is Sent, except that the module may find the file elsewhere.
	MaybeSent Use = "maybe_sent"
	// Script is a command line whose first word is Sent.
	Script Use = "script"
	// Template names a file of the controller's, which is looked for in templates/ and rendered.
	Template Use = "template"
	// SourceOnHost is a flag that, when on, makes the file that would be sent one of the host's.
	SourceOnHost Use = "source_on_host"
	// SourceOnController is the opposite flag.
	SourceOnController Use = "source_on_controller"
	// URL may name another machine, from which the module fetches.
	URL Use = "url"

	// VarsFile is looked for in vars/. Its variables become the host's, and are rendered when they are used.
	VarsFile Use = "vars_file"
	// VarsFolder is a folder of such files.
	VarsFolder Use = "vars_folder"
	// VariableName names a variable that the module sets.
	VariableName Use = "variable_name"
	// AsFacts is a flag that makes facts of the variables that the module sets.
	AsFacts Use = "as_facts"

	// Command is a command line that the module runs.
	Command Use = "command"
	// Argv is one that is given as a list of words.
	Argv Use = "argv"
	// WorkingFolder is where the command starts.
	WorkingFolder Use = "working_folder"
)

var allUses = []Use{
	Written, Sent, MaybeSent, Script, Template, SourceOnHost, SourceOnController, URL,
	VarsFile, VarsFolder, VariableName, AsFacts, Command, Argv, WorkingFolder,
}

func (p *Param) parseUses(names []string) []Use {
	var uses []Use
	for _, name := range names {
		if !slices.Contains(allUses, Use(name)) {
			panic("the parameter " + p.Name + " has an unknown use: " + name)
		}
		uses = append(uses, Use(name))
	}
	return uses
}

// Has reports whether the parameter has any of the uses.
func (p *Param) Has(uses ...Use) bool {
	return slices.ContainsFunc(p.uses, func(use Use) bool { return slices.Contains(uses, use) })
}

// In returns what args has for the parameter under any of its names, or nil.
func (p *Param) In(args *value.Map) any {
	v, _ := p.written(args)
	return v
}

// ParamsFor lists the parameters that have any of the uses. A nil Spec has none.
func (s *Spec) ParamsFor(uses ...Use) []*Param {
	if s == nil {
		return nil
	}
	var found []*Param
	params := s.Params()
	for i := range params {
		if params[i].Has(uses...) {
			found = append(found, &params[i])
		}
	}
	return found
}
