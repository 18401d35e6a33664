package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
)

func (a *app) linkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "link DIR",
		Short:   "Make links named after Ansible's commands, so that existing scripts run hoist",
		Example: "  hoist link ~/.local/bin",
		Args:    required("DIR"),
		RunE: func(_ *cobra.Command, args []string) error {
			links, err := makeLinks(args[0], executable())
			if err != nil {
				return err
			}
			return a.print("%s\n", strings.Join(links, "\n"))
		},
	}
}

// makeLinks makes all the links or, if one name is taken by anything but hoist, none.
func makeLinks(dir, target string) ([]string, error) {
	var links, taken []string
	for _, name := range slices.Sorted(maps.Keys(ansibleCommands)) {
		path := filepath.Join(dir, name)
		links = append(links, path)
		if _, err := os.Lstat(path); err == nil && !linksToHoist(path, target) {
			taken = append(taken, path)
		}
	}
	if len(taken) > 0 {
		return nil, diag.Errorf(diag.Pos{}, "No link was made, because these exist and are not links to hoist: %s", strings.Join(taken, ", ")).
			WithHint("Choose another folder, and put it earlier in PATH.")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	for _, path := range links {
		if old, _ := os.Readlink(path); old == target {
			continue
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err := os.Symlink(target, path); err != nil {
			return nil, fmt.Errorf("the link %s cannot be made: %w", path, err)
		}
	}
	return links, nil
}

// linksToHoist also accepts a link to another copy of hoist, such as one that has since been moved.
func linksToHoist(path, target string) bool {
	destination, err := os.Readlink(path)
	return err == nil && (destination == target || filepath.Base(destination) == "hoist")
}
