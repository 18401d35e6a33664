package footprint

import (
	"cmp"
	"slices"

	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// Reads is what a step reads, directly or through variables, templates and lookups.
// Each text is a phrase for a message, and is empty where it does not apply.
type Reads struct {
	Variables []string
	Hostvars  bool
	// Opaque names the way by which it may read other variables too.
	Opaque string
	// PerHost says why it may differ between hosts, and Random names the plugin by which it may differ each time.
	PerHost, Random string
	// OtherFiles names what reads files of the controller's that cannot be told, and Acts a lookup that may do anything.
	OtherFiles, Acts string
	// ByInclude names what the condition of an include around it reads the controller with.
	ByInclude string

	// files are those of the controller's that its lookups are known to read.
	files []source
	// item is set if it reads a loop's variables, and lookups if it uses any but env.
	item, lookups bool
}

// OtherHosts reports whether the state of other hosts is read.
func (r *Reads) OtherHosts() bool {
	return r.Hostvars || slices.ContainsFunc(r.Variables, func(name string) bool { return slices.Contains(hostLists, name) })
}

// Reads returns what running the step reads, the conditions of the includes around it too.
func (s *Step) Reads() *Reads {
	if s.reads != nil {
		return s.reads
	}
	t, task := s.tracer(), s.Task
	for _, include := range s.Includes {
		t.moveTo(include)
		for _, condition := range include.When {
			t.follow(Expression{Value: condition.Test, Form: Bare})
		}
	}
	t.ByInclude = cmp.Or(t.Acts, t.OtherFiles)
	if len(t.files) > 0 {
		t.ByInclude = "the lookup file"
	}
	t.moveTo(task)
	for _, expression := range Expressions(task) {
		t.follow(expression)
	}
	if loop := task.Loop; loop != nil && loop.Lookup != "" {
		t.plugin(template.Use{Kind: template.LookupPlugin, Name: loop.Lookup})
		if slices.Contains(indirectLookups, loop.Lookup) {
			t.Opaque = "with_" + loop.Lookup
		}
	}
	if task.Kind == playbook.RunsModule {
		t.module(s)
	}
	found := t.Reads // apart from the tracer, which holds a scope for each host
	s.reads = &found
	return s.reads
}

// module adds the variables that a module reads besides those in its arguments.
func (t *tracer) module(s *Step) {
	if spec := native(s.Task); spec == nil || spec.Has(modspec.ChecksArguments) {
		t.Opaque = "the module " + s.Task.ActionName()
		return
	}
	if input := InputOf(s.Task); input != nil && input.Subfolder == TemplatesFolder {
		for _, name := range s.partialTexts(input.Name) {
			t.templateFile(s, name)
		}
	}
}

// templateFile adds what a step's template reads, if the file is sure to be the one which the step will find.
func (t *tracer) templateFile(s *Step, name string) {
	path, info := template.Locate(s.Task.SearchPath(t.batch.Play.Dir), TemplatesFolder, name)
	scope, err := s.scope()
	delimiters, sure := Delimiters(s.Task)
	if err != nil || info == nil || !sure || delimiters != (template.FileOptions{}) {
		t.Opaque = "a template file that is not known before the run"
		t.OtherFiles = t.Opaque
		return
	}
	if t.batch.Updater(s.Index, t.batch.Absolute(path)) != nil {
		t.Opaque = "a template file that an earlier task may update"
	}
	t.absorb(scope.Templar().AnalyzeFile(path, delimiters), "ansible_managed")
}
