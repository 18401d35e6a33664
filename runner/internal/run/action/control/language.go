package control

import "hoist/runner/internal/protocol/modspec"

// These are part of the language: the loader and the scheduler carry them out. Their specs serve the manual.

type metaParams struct {
	Action string `arg:"free_form,required" alias:"_raw_params" choices:"clear_facts,clear_host_errors,end_batch,end_host,end_play,end_role,flush_handlers,noop,refresh_inventory,reset_connection" doc:"What to do."`
}

type fileParams struct {
	File string `arg:"file" alias:"_raw_params" doc:"The file to read."`
}

type applyParams struct {
	Apply any `arg:"apply" doc:"Keywords for the tasks that are included."`
}

type roleParams struct {
	Name            string `arg:"name,required" alias:"role" doc:"The role's name or path."`
	TasksFrom       string `arg:"tasks_from" default:"main" doc:"The file to read under tasks/."`
	VarsFrom        string `arg:"vars_from" default:"main" doc:"The file to read under vars/."`
	DefaultsFrom    string `arg:"defaults_from" default:"main" doc:"The file to read under defaults/."`
	HandlersFrom    string `arg:"handlers_from" default:"main" doc:"The file to read under handlers/."`
	Public          *bool  `arg:"public" doc:"Show the role's variables to the rest of the play. An import does by default; an include does not."`
	AllowDuplicates bool   `arg:"allow_duplicates" default:"true" doc:"Run the role even if it has run with the same variables."`
	Validate        bool   `arg:"rolespec_validate" default:"true" doc:"Check the role's arguments against its spec."`
}

func init() {
	describe := func(name, summary string, traits modspec.Traits) modspec.Spec {
		return modspec.Spec{Name: name, Summary: summary, Traits: onController | traits}
	}
	modspec.Register[metaParams](describe("meta", "Steers the run itself.", modspec.FreeForm))
	modspec.Register[fileParams](describe("import_playbook", "Reads another playbook's plays when the playbook is loaded.", modspec.FreeForm))
	modspec.Register[fileParams](describe("import_tasks", "Reads a file of tasks when the playbook is loaded.", modspec.FreeForm))
	modspec.Register[roleParams](describe("import_role", "Reads a role when the playbook is loaded.", 0))
	modspec.Register[struct {
		fileParams
		applyParams
	}](describe("include_tasks", "Reads a file of tasks when a host reaches it.", modspec.FreeForm))
	modspec.Register[struct {
		roleParams
		applyParams
	}](describe("include_role", "Reads a role when a host reaches it.", 0))
}
