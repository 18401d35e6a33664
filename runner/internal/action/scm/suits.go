package scm

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/scm"
)

// suitsLibrary reports whether go-git would do just what git does. In doubt, git does the work.
func suitsLibrary(p *scm.Program) bool {
	scheme, _, _ := strings.Cut(p.Repo, "://")
	gitDir, err := p.GitDir()
	switch {
	case err != nil || !slices.Contains([]string{"file", "http", "https", "git"}, scheme):
		return false
	case p.Depth > 0 || p.SingleBranch || p.Umask != nil || p.Refspec+p.Reference+p.SeparateGitDir+p.Executable != "":
		return false
	case !p.Installed():
		// Settings that no git reads change nothing.
		return p.Dest == "" || plainRepository(gitDir)
	}
	return plainEnvironment() && (p.Dest == "" || plainRepository(gitDir))
}

func plainEnvironment() bool {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		harmless := []string{"GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_EDITOR", "GIT_PAGER", "GIT_SSH", "GIT_TERMINAL_PROMPT", "GIT_CONFIG_NOSYSTEM"}
		if strings.HasPrefix(name, "GIT_") && !slices.ContainsFunc(harmless, func(start string) bool { return strings.HasPrefix(name, start) }) {
			return false
		}
	}
	home, _ := os.UserHomeDir()
	settings := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	return !fsutil.Exists(settings+"/attributes") && plainSettings(settings+"/config") && plainSettings(home+"/.gitconfig") &&
		(os.Getenv("GIT_CONFIG_NOSYSTEM") != "" || plainSettings("/etc/gitconfig"))
}

func plainRepository(gitDir string) bool {
	info, err := os.Stat(gitDir)
	if err != nil {
		return true
	}
	// git refuses to work in another user's repository, and rightly.
	if owner, _ := fsutil.Owner(info); owner != os.Geteuid() {
		return false
	}
	for _, name := range []string{
		"shallow", "commondir", "worktrees", "modules", "info/attributes", "objects/info/alternates", "MERGE_HEAD", "index.lock",
		"hooks/post-checkout", "hooks/reference-transaction",
	} {
		if fsutil.Exists(filepath.Join(gitDir, name)) {
			return false
		}
	}
	return plainSettings(filepath.Join(gitDir, "config"))
}

// plainSettings reports whether a settings file holds nothing that bears on a fetch or a checkout.
func plainSettings(path string) bool {
	text, _, err := fsutil.ReadIfExists(path)
	settings := config.New()
	if err != nil || config.NewDecoder(strings.NewReader(text)).Decode(settings) != nil {
		return false
	}
	for _, section := range settings.Sections {
		options := section.Options
		for _, subsection := range section.Subsections {
			options = append(options, subsection.Options...)
		}
		for _, option := range options {
			if !harmless(strings.ToLower(section.Name), strings.ToLower(option.Key), option.Value) {
				return false
			}
		}
	}
	return true
}

// harmless includes credentials, because git takes over when a server refuses, and filters, which only attributes turn on.
func harmless(section, key, setting string) bool {
	return slices.Contains(strings.Fields("user alias color advice pull push merge diff rebase commit tag log safe branch credential filter"), section) ||
		slices.Contains(strings.Fields("init.defaultbranch core.editor core.pager core.excludesfile core.bare core.logallrefupdates remote.url remote.fetch"), section+"."+key) ||
		slices.Contains([]string{"core.filemode=true", "core.repositoryformatversion=0"}, section+"."+key+"="+setting)
}
