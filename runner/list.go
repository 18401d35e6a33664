package runner

import (
	"context"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/launch"
)

// ListedPlaybook is a playbook that has loaded. That of a [Role] or an [AdHoc] task has no path.
type ListedPlaybook struct {
	Path  string
	Plays []ListedPlay
}

// ListedPlay is a play, with the hosts that its patterns match.
type ListedPlay struct {
	Name            string
	Patterns, Hosts []string
	Tags            []string
	// Tasks are those that the options' tags select, without handlers and without those under rescue and always.
	Tasks []ListedTask
}

// ListedTask is a task, with the tags that it has or inherits.
type ListedTask struct {
	// Title is "role : name" for a named task of a role, and the action for a task without a name.
	Title string
	Tags  []string
}

// List loads the plays and runs nothing, as --list-tasks does.
// Of an AdHoc task it gives only the hosts. Names are not masked. An error is an [*Error], or the context's.
func List(ctx context.Context, options Options) ([]ListedPlaybook, error) {
	return inspect(ctx, options, func(c *call) ([]ListedPlaybook, error) { return c.list(ctx, selectedTasks) })
}

// ListPlays is [List] without the tasks, as --syntax-check and --list-hosts need it.
// A role's tasks are listed for each path that leads to it, and those can be very many.
func ListPlays(ctx context.Context, options Options) ([]ListedPlaybook, error) {
	return inspect(ctx, options, func(c *call) ([]ListedPlaybook, error) { return c.list(ctx, noTasks) })
}

// ListTags is [List], but where no tags are chosen it includes the tasks that are tagged never, as --list-tags does.
func ListTags(ctx context.Context, options Options) ([]ListedPlaybook, error) {
	return inspect(ctx, options, func(c *call) ([]ListedPlaybook, error) { return c.list(ctx, neverToo) })
}

type listDepth int

const (
	noTasks listDepth = iota
	selectedTasks
	neverToo
)

func (c *call) list(ctx context.Context, depth listDepth) ([]ListedPlaybook, error) {
	c.addPluginFolders()
	if err := c.openProject(ctx); err != nil {
		return nil, err
	}
	hosts, err := c.targets()
	if err != nil {
		return nil, err
	}
	if adHoc := c.options.AdHoc; adHoc != nil {
		play := ListedPlay{Name: adHocName, Patterns: []string{adHoc.Hosts}, Hosts: inventory.Names(hosts)}
		return []ListedPlaybook{{Plays: []ListedPlay{play}}}, nil
	}
	request, err := c.requestPlays()
	if err != nil {
		return nil, err
	}
	if c.options.RetryFailed {
		hasWork, err := c.recorded.Prepare(&request)
		if !hasWork || err != nil {
			return nil, err
		}
	}
	run := launch.New(request)
	defer run.Close()
	if depth == neverToo && len(run.Tags) == 0 {
		run.Loader.Tags.Only = []string{"all", "never"}
	}
	return listPlaybooks(run, depth)
}

func listPlaybooks(run *launch.Launch, depth listDepth) ([]ListedPlaybook, error) {
	var books []ListedPlaybook
	err := run.Each(func(book *playbook.Playbook) error {
		listed := ListedPlaybook{Path: book.Path}
		for _, play := range book.Plays {
			outline, err := run.Engine.Outline(play)
			if err != nil {
				return err
			}
			var tasks []ListedTask
			if depth != noTasks {
				tasks, err = listTasks(play.Body)
			}
			if err != nil {
				return err
			}
			listed.Plays = append(listed.Plays, ListedPlay{
				Name: outline.Name, Patterns: outline.Patterns, Hosts: slices.Clone(outline.Hosts),
				Tags: slices.Clone(play.Context.Tags), Tasks: tasks,
			})
		}
		books = append(books, listed)
		return nil
	})
	return books, err
}

// listTasks leaves out rescue and always, as Ansible's listings do.
func listTasks(block *playbook.Block) ([]ListedTask, error) {
	if block.Deferred != nil {
		loaded, err := block.Deferred.Load()
		if err != nil {
			return nil, err
		}
		block = loaded
	}
	var tasks []ListedTask
	for _, node := range block.Tasks {
		switch node := node.(type) {
		case *playbook.Block:
			inner, err := listTasks(node)
			if err != nil {
				return nil, err
			}
			tasks = append(tasks, inner...)
		case *playbook.Task:
			if !node.Implicit {
				tasks = append(tasks, listTask(node))
			}
		}
	}
	return tasks, nil
}

func listTask(task *playbook.Task) ListedTask {
	title := task.ActionName()
	if value.Truthy(task.Name) {
		title = task.Title()
	}
	return ListedTask{Title: title, Tags: slices.Clone(task.Tags)}
}
