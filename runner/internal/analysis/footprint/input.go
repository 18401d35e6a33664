package footprint

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// The subfolders of a role or a playbook in which files are looked for.
const (
	FilesFolder     = "files"
	TemplatesFolder = "templates"
	VarsFolder      = "vars"
)

// Input is the file or folder of the controller's that a task's module reads, wherever the task runs.
type Input struct {
	// Name is as the task writes it, or nil if module_defaults or args may give it.
	Name any
	Pos  diag.Pos
	// Subfolder is where it is looked for, and so says whether it is a plain file, a template or variables.
	Subfolder string
	// Required is set if it is sure to be a file without which the task fails.
	Required bool
	// firstWord is set if Name is a command line that starts with the file.
	firstWord bool
}

// InputOf returns a task's input, or nil if it surely has none.
func InputOf(task *playbook.Task) *Input {
	params := native(task).ParamsFor(modspec.Sent, modspec.MaybeSent, modspec.Script, modspec.Template, modspec.VarsFile, modspec.VarsFolder)
	given := slices.IndexFunc(params, func(param *modspec.Param) bool { return param.In(task.Args) != nil })
	if given < 0 {
		if slices.ContainsFunc(params, func(param *modspec.Param) bool { return mayBeGiven(task, param.Name) }) {
			return &Input{Subfolder: subfolderOf(params[0])}
		}
		return nil
	}
	if argument(task, modspec.SourceOnHost) == true {
		return nil
	}
	param := params[given]
	input := &Input{
		Name: param.In(task.Args), Pos: task.Args.PosOf(param.Name), Subfolder: subfolderOf(param),
		Required: !param.Has(modspec.MaybeSent, modspec.VarsFolder) && !mayBeOnHost(task),
	}
	if param.Has(modspec.Script) {
		input.Pos = task.Args.Pos
		input.takeFirstWord()
	}
	return input
}

// takeFirstWord makes a file's name of a command line. With a template in the line, that must wait until it is rendered.
func (i *Input) takeFirstWord() {
	line, plain := i.Name.(string)
	words, _ := shell.Split(line)
	if plain && len(words) > 0 {
		i.Name = words[0]
	} else {
		i.firstWord, i.Required = true, false
	}
}

func subfolderOf(param *modspec.Param) string {
	switch {
	case param.Has(modspec.Template):
		return TemplatesFolder
	case param.Has(modspec.VarsFile, modspec.VarsFolder):
		return VarsFolder
	}
	return FilesFolder
}

// mayBeOnHost reports whether a flag may tell the module to take its source from the host.
func mayBeOnHost(task *playbook.Task) bool {
	if task.Module.Spec.ParamsFor(modspec.SourceOnHost) == nil {
		return false
	}
	flag := argument(task, modspec.SourceOnHost)
	on, plain := value.ParseBool(flag)
	return on || !plain && flag != nil || argument(task, modspec.SourceOnController) != nil || !WritesAllArguments(task)
}

// Delimiters returns those of Jinja's delimiters that a task sets for its template, and whether they are sure.
func Delimiters(task *playbook.Task) (options template.FileOptions, sure bool) {
	for name, into := range map[string]*string{
		"block_start_string": &options.BlockStart, "block_end_string": &options.BlockEnd,
		"variable_start_string": &options.VariableStart, "variable_end_string": &options.VariableEnd,
		"comment_start_string": &options.CommentStart, "comment_end_string": &options.CommentEnd,
	} {
		text, plain := task.Args.At(name).(string)
		inDefaults := slices.ContainsFunc(task.ModuleDefaults, func(defaults *value.Map) bool { return strings.Contains(value.Repr(defaults), name) })
		if !plain && task.Args.Has(name) || inDefaults || task.ArgSets != nil {
			return template.FileOptions{}, false
		}
		*into = text
	}
	return options, true
}
