package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hoist/runner"
	"hoist/runner/internal/base/value"
)

// list serves --syntax-check, --list-hosts, --list-tasks and --list-tags.
func (a *app) list(ctx context.Context, f *playFlags, options runner.Options) error {
	load := runner.ListPlays
	if f.listTags {
		load = runner.ListTags
	} else if f.listTasks {
		load = runner.List
	}
	books, err := load(ctx, options)
	if err != nil {
		return statusOf(err)
	}
	var out strings.Builder
	for _, book := range books {
		out.WriteString("\nplaybook: " + book.Path + "\n")
		if f.syntaxCheck {
			continue
		}
		for i, play := range book.Plays {
			fmt.Fprintf(&out, "\n  play #%d (%s): %s\tTAGS: [%s]\n", i+1, strings.Join(play.Patterns, ","), play.Name, strings.Join(play.Tags, ","))
			f.writePlay(&out, play)
		}
	}
	return a.print("%s", out.String())
}

func (f *playFlags) writePlay(out *strings.Builder, play runner.ListedPlay) {
	if f.listHosts {
		fmt.Fprintf(out, "    pattern: %s\n    hosts (%d):\n%s", value.Repr(value.Strings(play.Patterns)), len(play.Hosts), indented("      ", play.Hosts))
	}
	if f.listTasks {
		out.WriteString("    tasks:\n")
		for _, task := range play.Tasks {
			fmt.Fprintf(out, "      %s\tTAGS: [%s]\n", task.Title, sortedTags(task.Tags))
		}
	}
	if f.listTags {
		all := slices.Clone(play.Tags)
		for _, task := range play.Tasks {
			all = append(all, task.Tags...)
		}
		fmt.Fprintf(out, "      TASK TAGS: [%s]\n", sortedTags(all))
	}
}

func sortedTags(tags []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(tags))), ", ")
}

func indented(indent string, lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(indent + line + "\n")
	}
	return out.String()
}
