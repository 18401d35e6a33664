package demo

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hoist/playbooks"
)

//go:embed site
var site embed.FS

// layOut writes the inventory, the Hiera data, the playbooks a control repo and the module that its Puppetfile names into dir.
func layOut(dir string) error {
	files, err := fs.Sub(site, "site")
	if err != nil {
		return err
	}
	rubyEscaper := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	puppetfile := fmt.Sprintf("mod 'motd', git: '%s', branch: 'master'\n", rubyEscaper.Replace(filepath.Join(dir, "motd")))
	return errors.Join(
		os.CopyFS(dir, files),
		os.WriteFile(filepath.Join(dir, "control", "Puppetfile"), []byte(puppetfile), 0o600),
		os.CopyFS(filepath.Join(dir, "playbooks"), playbooks.Files),
		os.Chmod(filepath.Join(dir, "confine", "puppet"), 0o700),
		os.WriteFile(filepath.Join(dir, "ansible.cfg"), nil, 0o600),
		publish(filepath.Join(dir, "control")),
		publish(filepath.Join(dir, "motd")),
	)
}

// publish makes a git repo of a folder.
func publish(dir string) error {
	repo, err := git.PlainInit(dir, false)
	if err != nil {
		return err
	}
	tree, err := repo.Worktree()
	if err != nil {
		return err
	}
	if _, err := tree.Add("."); err != nil {
		return err
	}
	author := &object.Signature{Name: "hoist demo", Email: "demo@example.org", When: time.Now()}
	_, err = tree.Commit("Start", &git.CommitOptions{Author: author})
	return err
}
