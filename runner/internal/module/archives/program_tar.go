package archives

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
)

// hostTar is the host's GNU tar.
type hostTar struct{ *programJob }

func findTar(c *host.Call) (string, error) {
	if path, err := c.LookPath("gtar"); err == nil {
		return path, nil
	}
	return c.LookPath("tar")
}

// args puts own, which are hoist's options, after the task's, so that they win.
func (t hostTar) args(operation, folder string, own ...string) []string {
	args := []string{operation, "-C", folder}
	if t.root == "/" {
		args = append(args, "--keep-directory-symlink")
	}
	args = slices.Concat(args, t.words, own)
	if t.params.KeepNewer {
		args = append(args, "--keep-newer-files")
	}
	for _, pattern := range t.params.Exclude {
		args = append(args, "--exclude="+strings.TrimRight(pattern, "/"))
	}
	return slices.Concat(args, []string{"-f", t.archive, "--"}, t.params.Include)
}

func (t hostTar) members() (names []string, err error) {
	out, err := t.run(t.args("--list", t.root, "--show-transformed-names", "--quoting-style=c"))
	if err != nil && out.Stderr != "" {
		return nil, fmt.Errorf("Unable to list files in the archive: %s", strings.TrimSpace(out.Stderr))
	} else if err != nil {
		return nil, err
	}
	for line := range strings.Lines(out.Stdout) {
		// With --verbose, other columns come first.
		line = line[max(strings.IndexByte(line, '"'), 0):]
		quoted, err := strconv.QuotedPrefix(line)
		if err != nil {
			continue // a line of --block-number or --totals
		}
		name, _ := strconv.Unquote(quoted)
		if name != "" && strings.HasPrefix(line[len(quoted):], "/") {
			name += "/" // a folder's slash stands after the quotes
		}
		if err := checkName(name); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s finds no members in it", t.program)
	}
	return names, nil
}

func (t hostTar) stage() error {
	// The transform keeps --absolute-names within the folder.
	_, err := t.run(t.args("--extract", t.staging, "--transform=s,^/*,,S"))
	return err
}

func (t hostTar) unpack() (host.Output, error) { return t.run(t.args("--extract", t.root)) }
