package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/atomicfile"
	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

const installInfo = "meta/.galaxy_install_info"

// InstalledRole is a folder that holds a role.
type InstalledRole struct {
	Name, Path string
	// Managed says that an install put it there, at Version, which may be "".
	Managed bool
	Version string
}

func isRole(dir string) bool { return yamlFile(dir, "meta/main") != "" }

// FindRole looks for a role in each folder in turn. If there is none, it returns where the role would be installed.
func FindRole(name string, paths []string) (InstalledRole, bool) {
	for _, dir := range paths {
		if path := filepath.Join(dir, name); pypath.IsDir(path) {
			content, err := loadYAML(filepath.Join(path, installInfo))
			info, _ := content.(*value.Map)
			return InstalledRole{Name: name, Path: path, Managed: err == nil, Version: info.StrOr("version", "")}, true
		}
	}
	return InstalledRole{Name: name, Path: filepath.Join(paths[0], name)}, false
}

// ListRoles returns the roles in one folder.
func ListRoles(dir string) ([]InstalledRole, error) {
	entries, err := os.ReadDir(dir)
	var roles []InstalledRole
	for _, entry := range entries {
		if role, found := FindRole(entry.Name(), []string{dir}); found && isRole(role.Path) {
			roles = append(roles, role)
		}
	}
	return roles, err
}

func checkRoleName(name string) error {
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return fmt.Errorf("the role name '%s' is refused: %w", name, errOutside)
	}
	return nil
}

// RemoveRole deletes the first role of that name.
func (in *Installer) RemoveRole(ctx context.Context, name string, paths []string) error {
	if err := checkRoleName(name); err != nil {
		return err
	}
	role, found := FindRole(name, paths)
	if !found || !isRole(role.Path) {
		in.sayf("- %s is not installed, skipping.", name)
		return nil
	}
	err := in.locked(ctx, role.Path, func(scratch string) error { return os.Rename(role.Path, filepath.Join(scratch, "old")) })
	if err == nil {
		in.sayf("- successfully removed %s", name)
	}
	return err
}

// InstallRoles installs roles, then what they depend on, into the first of paths. One that is in a later path counts as installed.
func (in *Installer) InstallRoles(ctx context.Context, roles []Role, paths []string) error {
	queue := slices.Clone(roles)
	for i := 0; i < len(queue); i++ {
		role := queue[i]
		dependencies, err := in.installRole(ctx, role, paths, in.ForceDeps || in.Force && i < len(roles))
		if err != nil && (!in.IgnoreErrors || ctx.Err() != nil) {
			return diag.Errorf(diag.Pos{}, "- %s was NOT installed successfully: %w", role.Name, err).
				WithHint("With --ignore-errors, the other roles are installed.")
		} else if err != nil {
			in.warnf("- %s was NOT installed successfully: %s", role.Name, err)
		}
		for _, dependency := range dependencies {
			if !slices.ContainsFunc(queue, func(queued Role) bool { return queued.Name == dependency.Name }) {
				in.sayf("- adding dependency: %s", dependency)
				queue = append(queue, dependency)
			}
		}
	}
	return nil
}

// installRole returns the role's dependencies even if it was there already, so that a run completes an install that failed halfway.
func (in *Installer) installRole(ctx context.Context, role Role, paths []string, force bool) ([]Role, error) {
	if err := checkRoleName(role.Name); err != nil {
		return nil, err
	}
	present, _ := FindRole(role.Name, paths)
	if force || !present.Managed {
		err := in.locked(ctx, present.Path, func(scratch string) error { return in.placeRole(ctx, role, paths, force, scratch) })
		if err != nil {
			return nil, err
		}
	} else {
		in.skipRole(role, present)
	}
	if in.NoDeps {
		return nil, nil
	}
	dependencies, err := dependenciesOf(present.Path)
	return slices.DeleteFunc(dependencies, func(dependency Role) bool {
		have, found := FindRole(dependency.Name, paths)
		return found && !have.Managed
	}), err
}

func (in *Installer) skipRole(role Role, present InstalledRole) {
	if role.Version == "" || role.Version == present.Version {
		in.sayf("- %s is already installed, skipping.", Role{Name: role.Name, Version: present.Version})
	} else {
		in.warnf("- %s (%s) is already installed - use --force to change version to %s", role.Name, present.Version, role.Version)
	}
}

// placeRole runs under the lock, so it looks again at what is there.
func (in *Installer) placeRole(ctx context.Context, role Role, paths []string, force bool, scratch string) error {
	present, found := FindRole(role.Name, paths)
	switch {
	case present.Managed && !force:
		in.skipRole(role, present)
		return nil
	case found && !force:
		return fmt.Errorf("%s already exists. Use --force to replace it", present.Path)
	case found && !isRole(present.Path) || pypath.IsFile(present.Path):
		return fmt.Errorf("%s does not hold a role, so it is not replaced", present.Path)
	case present.Managed:
		in.sayf("- changing role %s from %s to %s", role.Name, present.Version, cmp.Or(role.Version, "unspecified"))
	}
	content := filepath.Join(scratch, "content")
	if err := in.fetchRole(ctx, &role, content); err != nil {
		return err
	}
	top, err := roleTop(content)
	if err != nil {
		return err
	}
	info, err := yaml.Dump(value.NewMap("install_date", time.Now().UTC().Format(time.ANSIC), "version", role.Version), yaml.DumpOptions{})
	if err := cmp.Or(err, checkLinks(top)); err != nil {
		return err
	}
	if _, err := dependenciesOf(top); err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(top, installInfo), []byte(info), 0o644); err != nil {
		return err
	}
	in.sayf("- extracting %s to %s", role.Name, present.Path)
	if err := replace(top, present.Path); err != nil {
		return err
	}
	in.sayf("- %s was installed successfully", role)
	return nil
}

// fetchRole puts the role's source in a new folder, and sets the version that a server chose.
func (in *Installer) fetchRole(ctx context.Context, role *Role, dir string) error {
	switch {
	case role.SCM == "git" && in.KeepSCMMeta:
		return in.clone(ctx, role.Source, role.Version, dir)
	case role.SCM == "git":
		return in.export(ctx, role.Source, role.Version, dir)
	case role.SCM != "":
		return fmt.Errorf("hoist cannot honour scm: %s; it installs from git", role.SCM)
	case pypath.IsDir(role.Source) && strings.Contains(role.Source, "/"):
		return os.CopyFS(dir, os.DirFS(role.Source))
	}
	source := role.Source
	if !pypath.IsFile(source) && !strings.Contains(source, "/") {
		release, err := in.findRole(ctx, role.Source, role.Version)
		if err != nil {
			return err
		}
		role.Version, source = release.Name, release.DownloadURL
		if !strings.HasPrefix(source, "http") {
			return fmt.Errorf("the server gave %s, which is not a web address", source)
		}
	}
	if strings.Contains(source, "://") {
		in.sayf("- downloading role from %s", redact(source))
	}
	archive, err := in.localArchive(ctx, source, dir+".tar")
	if err != nil {
		return err
	}
	return unpack(archive, dir)
}

// roleTop returns the shallowest folder that holds a role.
func roleTop(dir string) (string, error) {
	top := ""
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || !isRole(path) {
			return err
		}
		if top == "" || strings.Count(path, "/") < strings.Count(top, "/") {
			top = path
		}
		return fs.SkipDir
	})
	if err == nil && top == "" {
		err = errors.New("this role does not appear to have a meta/main.yml file")
	}
	return top, err
}

// dependenciesOf returns those of a role's dependencies that say where to get them; a bare name means a role that is already here.
func dependenciesOf(dir string) ([]Role, error) {
	var entries []any
	for _, base := range []string{"meta/main", "meta/requirements"} {
		path := yamlFile(dir, base)
		if path == "" {
			continue
		}
		content, err := loadYAML(path)
		if err != nil {
			return nil, fmt.Errorf("the role's %s.yml is not valid: %s", base, err.Error())
		}
		if meta, isMap := content.(*value.Map); isMap {
			content = cmp.Or(meta.At("dependencies"), meta.At("roles"))
		}
		entries = append(entries, value.Listify(content)...)
	}
	var roles []Role
	for _, entry := range entries {
		role, err := ParseRole(entry)
		if err != nil {
			return nil, fmt.Errorf("one of the role's dependencies is not valid: %w", err)
		}
		if role.SCM != "" || strings.Contains(role.Source, "://") || pypath.IsFile(role.Source) || isGalaxyRole(role.Source) {
			roles = append(roles, role)
		}
	}
	return roles, nil
}

// isGalaxyRole tells owner.name from a path, a template and a collection's namespace.name.role.
func isGalaxyRole(source string) bool {
	return strings.Count(source, ".") == 1 && !strings.ContainsAny(source, "/{")
}
