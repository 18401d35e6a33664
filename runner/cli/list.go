package cli

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/engine"
	"hoist/runner/internal/run/launch"
)

// list serves --syntax-check, --list-hosts, --list-tasks and --list-tags.
func (a *app) list(request launch.Request, f *playFlags) error {
	run := launch.New(request)
	defer run.Close()
	if f.listTags && len(run.Tags) == 0 {
		run.Loader.Tags.Only = []string{"all", "never"}
	}
	var out strings.Builder
	err := run.Each(func(book *playbook.Playbook) error {
		out.WriteString("\nplaybook: " + book.Path + "\n")
		for i, play := range book.Plays {
			outline, err := run.Engine.Outline(play)
			if err != nil {
				return err
			}
			if !f.syntaxCheck {
				fmt.Fprintf(&out, "\n  play #%d (%s): %s\tTAGS: [%s]\n", i+1, strings.Join(outline.Patterns, ","), outline.Name, strings.Join(play.Context.Tags, ","))
				listPlay(&out, play, outline, f)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return a.print("%s", out.String())
}

func listPlay(out *strings.Builder, play *playbook.Play, outline *engine.Outline, f *playFlags) {
	if f.listHosts {
		fmt.Fprintf(out, "    pattern: %s\n    hosts (%d):\n%s", value.Repr(value.Strings(outline.Patterns)), len(outline.Hosts), indented("      ", outline.Hosts))
	}
	if f.listTasks {
		out.WriteString("    tasks:\n")
	}
	all := slices.Clone(play.Context.Tags)
	for _, task := range listedTasks(play.Body) {
		all = append(all, task.Tags...)
		name := task.ActionName()
		if value.Truthy(task.Name) {
			name = task.Title()
		}
		if f.listTasks {
			fmt.Fprintf(out, "      %s\tTAGS: [%s]\n", name, sortedTags(task.Tags))
		}
	}
	if f.listTags {
		fmt.Fprintf(out, "      TASK TAGS: [%s]\n", sortedTags(all))
	}
}

// listedTasks leaves out rescue and always, as Ansible's listings do.
func listedTasks(block *playbook.Block) []*playbook.Task {
	var tasks []*playbook.Task
	for _, node := range block.Tasks {
		if inner, ok := node.(*playbook.Block); ok {
			tasks = append(tasks, listedTasks(inner)...)
		} else if task, ok := node.(*playbook.Task); ok && !task.Implicit {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func sortedTags(tags []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(tags))), ", ")
}
