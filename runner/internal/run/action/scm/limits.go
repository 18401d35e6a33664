package scm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/scm"
)

func needsGit(reason string) error { return fmt.Errorf("%s, which needs git installed", reason) }

// checkLimits names the first thing about a task that the library cannot do as git would.
func checkLimits(p *scm.GitParams) error {
	scheme, _, _ := strings.Cut(p.Repo, "://")
	if !slices.Contains([]string{"file", "http", "https", "git"}, scheme) {
		return needsGit("repo is no existing path, nor an http, https or git URL")
	}
	for _, parameter := range []struct {
		name string
		set  bool
	}{
		{"depth", p.Depth > 0}, {"refspec", p.Refspec != ""}, {"reference", p.Reference != ""},
		{"separate_git_dir", p.SeparateGitDir != ""}, {"verify_commit", p.VerifyCommit}, {"archive", p.Archive != ""},
	} {
		if parameter.set {
			return needsGit("the task sets " + parameter.name)
		}
	}
	if p.Dest == "" {
		return nil
	}
	gitDir, err := p.GitDir(host.Real().FS)
	if err != nil {
		return err
	}
	if !p.Update && host.Real().FS.Exists(filepath.Join(gitDir, "index")) {
		return nil
	}
	return checkRepository(gitDir)
}

func checkRepository(gitDir string) error {
	if !host.Real().FS.Exists(filepath.Join(gitDir, "HEAD")) {
		return nil
	}
	info, err := os.Stat(gitDir)
	if err != nil {
		return err
	}
	// git refuses to work in another user's repository, and rightly.
	if owner, _ := fsutil.Owner(info); owner != os.Geteuid() {
		return fmt.Errorf("the repository %s belongs to another user", gitDir)
	}
	for _, name := range []string{
		"shallow", "commondir", "worktrees", "modules", "info/attributes", "objects/info/alternates", "MERGE_HEAD",
		"hooks/post-checkout", "hooks/reference-transaction",
	} {
		if path := filepath.Join(gitDir, name); host.Real().FS.Exists(path) {
			return needsGit("the repository has " + path)
		}
	}
	return checkSettings(filepath.Join(gitDir, "config"))
}

// checkSettings refuses a setting that may bear on a fetch or a checkout.
func checkSettings(path string) error {
	text, _, err := fsutil.ReadIfExists(host.Real().FS, path)
	if err != nil {
		return err
	}
	settings := config.New()
	if err := config.NewDecoder(strings.NewReader(text)).Decode(settings); err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	for _, section := range settings.Sections {
		options := section.Options
		for _, subsection := range section.Subsections {
			options = append(options, subsection.Options...)
		}
		for _, option := range options {
			if !harmless(strings.ToLower(section.Name), strings.ToLower(option.Key), option.Value) {
				return needsGit(path + " sets " + section.Name + "." + option.Key)
			}
		}
	}
	return nil
}

// harmless includes credentials, whose lack a server reports, and filters, which only attributes turn on.
func harmless(section, key, setting string) bool {
	return slices.Contains(strings.Fields("user alias color advice pull push merge diff rebase commit tag log safe branch credential filter gc"), section) ||
		slices.Contains(strings.Fields("core.editor core.pager core.excludesfile core.bare core.logallrefupdates remote.url remote.pushurl remote.fetch"), section+"."+key) ||
		slices.Contains([]string{"core.filemode=true", "core.repositoryformatversion=0"}, section+"."+key+"="+setting)
}
