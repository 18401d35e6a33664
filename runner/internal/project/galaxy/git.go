package galaxy

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
)

var urlPassword = once.Regexp(`://[^/@\s]+@`)

// redact hides the credentials in URLs.
func redact(text string) string { return urlPassword().ReplaceAllString(text, "://********@") }

// clone checks out a branch, tag or commit in dir. It runs git itself, whose credential helpers and configuration people rely on.
func (in *Installer) clone(ctx context.Context, url, version, dir string) error {
	args := []string{"clone", "--quiet"}
	if in.Web.IgnoreCerts {
		args = append(args, "-c", "http.sslVerify=false")
	}
	if err := git(ctx, "", append(args, "--", url, dir)...); err != nil || version == "" || version == "HEAD" {
		return err
	}
	if strings.HasPrefix(version, "-") {
		return fmt.Errorf("%s is not a branch, a tag or a commit", version)
	}
	return git(ctx, dir, "checkout", "--quiet", version, "--")
}

// export is clone without the repository's own files, and without those that it marks export-ignore.
func (in *Installer) export(ctx context.Context, url, version, dir string) error {
	work, archive := dir+".git", dir+".tar"
	if err := in.clone(ctx, url, version, work); err != nil {
		return err
	}
	if err := git(ctx, work, "archive", "--output", archive, "HEAD"); err != nil {
		return err
	}
	return unpack(archive, dir)
}

func git(ctx context.Context, dir string, args ...string) error {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	// A git hook that installs roles has these set for its own repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s failed (%w): %s", args[0], err, redact(strings.TrimSpace(string(output))))
	}
	return nil
}
