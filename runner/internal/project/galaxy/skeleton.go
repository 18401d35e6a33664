package galaxy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// InitRole writes an empty role in parent.
func (in *Installer) InitRole(parent, name string) error {
	files := map[string]string{
		"README.md":     "# " + filepath.Base(name) + "\n",
		"meta/main.yml": "---\ngalaxy_info:\n  author: your name\n  description: what the role does\n  license: MIT\n  min_ansible_version: \"2.14\"\ndependencies: []\n",
		"files/":        "", "templates/": "",
	}
	for _, part := range []string{"tasks", "handlers", "defaults", "vars"} {
		files[part+"/main.yml"] = "---\n"
	}
	return in.writeSkeleton("Role "+name, filepath.Join(parent, name), files)
}

// InitCollection writes an empty collection in parent, as namespace/name.
func (in *Installer) InitCollection(parent, fullName string) error {
	if !isCollectionName(fullName) {
		return fmt.Errorf("'%s' is not a collection's namespace.name", fullName)
	}
	namespace, name, _ := strings.Cut(fullName, ".")
	return in.writeSkeleton("Collection "+fullName, filepath.Join(parent, namespace, name), map[string]string{
		"README.md":        "# " + fullName + "\n",
		"galaxy.yml":       fmt.Sprintf("---\nnamespace: %q\nname: %q\nversion: 1.0.0\nreadme: README.md\nauthors: [your name]\ndependencies: {}\nbuild_ignore: []\n", namespace, name),
		"meta/runtime.yml": "---\nrequires_ansible: \">=2.14.0\"\n",
		"docs/":            "", "plugins/": "", "roles/": "",
	})
}

// writeSkeleton makes the files, and the folders whose names end in a slash. With Force it overwrites those files and no others.
func (in *Installer) writeSkeleton(title, dir string, files map[string]string) error {
	if _, err := os.Lstat(dir); err == nil && !in.Force {
		return fmt.Errorf("%s already exists. Use --force to write its first files again", dir)
	}
	for name, content := range files {
		folder, file := filepath.Split(name)
		err := os.MkdirAll(filepath.Join(dir, folder), 0o755)
		if err == nil && file != "" {
			err = os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)
		}
		if err != nil {
			return err
		}
	}
	in.sayf("- %s was created successfully", title)
	return nil
}
