package galaxy

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

// Requirements are what a requirements file asks for.
type Requirements struct {
	Roles       []Role
	Collections []Collection
}

// Role asks for one role.
type Role struct {
	// Name is the folder to install it as. Source is owner.name, an archive's path or URL, or a repository.
	Name, Source, Version string
	// SCM is "git" for a repository.
	SCM string
}

func (r Role) String() string {
	if r.Version == "" {
		return r.Name
	}
	return r.Name + " (" + r.Version + ")"
}

// Collection asks for one collection, or for all those in a repository or folder.
type Collection struct {
	// Name is namespace.name, or a path or URL.
	Name string
	// Version is a range, or for git a branch, tag or commit.
	Version string
	// Kind is galaxy, git, url, file, dir or subdirs. Server is the name or URL of the one Galaxy server to ask.
	Kind, Server string
}

func loadYAML(path string) (any, error) { return (&yaml.Loader{}).LoadFile(path) }

// ReadRequirements reads a list of roles, or a mapping of `roles` and `collections`.
func ReadRequirements(path string) (Requirements, error) {
	return readRequirements(path, nil)
}

func readRequirements(path string, includers []string) (found Requirements, err error) {
	if !pypath.IsFile(path) {
		return found, diag.Errorf(diag.Pos{}, "The requirements file '%s' does not exist.", path)
	}
	content, err := loadYAML(path)
	if err != nil {
		return found, &diag.Error{Pos: diag.PosOf(err), Hint: diag.HintOf(err), Msg: "Failed to parse the requirements file: " + err.Error()}
	}
	sections, isMap := content.(*value.Map)
	if content == nil {
		return found, diag.Errorf(diag.Pos{}, "No requirements found in file '%s'", path)
	} else if !isMap {
		sections = value.NewMap("roles", content)
	}
	for key, section := range sections.Fields() {
		entries, isList := section.(*value.List)
		switch {
		case key != "roles" && key != "collections":
			err = diag.Errorf(sections.PosOf(key), "A requirements file holds roles and collections, not '%s'", key).
				WithHint(diag.Suggest(key, []string{"roles", "collections"}))
		case section == nil:
		case !isList:
			err = diag.Errorf(diag.Pos{File: path}, "The %s in %s must be a list", key, path)
		case key == "roles":
			found.Roles, err = readRoles(entries, append(includers, path))
		default:
			found.Collections, err = readCollections(entries)
		}
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

func readRoles(entries *value.List, files []string) ([]Role, error) {
	var roles []Role
	for i, entry := range entries.Items {
		fields, _ := entry.(*value.Map)
		include := fields.StrOr("include", "")
		if include == "" {
			role, err := ParseRole(entry)
			if err != nil {
				return nil, diag.At(entries.PosOf(i), err)
			}
			roles = append(roles, role)
			continue
		}
		if beside := filepath.Join(filepath.Dir(files[len(files)-1]), include); !pypath.IsFile(include) && pypath.IsFile(beside) {
			include = beside
		}
		if slices.Contains(files, include) {
			return nil, diag.Errorf(entries.PosOf(i), "The requirements file %s includes itself", include)
		}
		included, err := readRequirements(include, files)
		if err != nil {
			return nil, diag.At(entries.PosOf(i), err)
		}
		roles = append(roles, included.Roles...)
	}
	return roles, nil
}

// ParseRole reads source[,version[,name]], or a mapping of src, version, name and scm.
func ParseRole(entry any) (Role, error) {
	var role Role
	if fields, isMap := entry.(*value.Map); isMap {
		name := cmp.Or(fields.StrOr("role", ""), fields.StrOr("name", ""))
		role = Role{Name: name, Source: cmp.Or(fields.StrOr("src", ""), name), Version: fields.StrOr("version", ""), SCM: fields.StrOr("scm", "")}
	} else if text, isText := value.Text(entry); isText && strings.Count(text, ",") <= 2 {
		parts := append(strings.Split(strings.TrimSpace(text), ","), "", "")
		role = Role{Source: parts[0], Version: parts[1], Name: parts[2]}
	}
	if role.Source == "" {
		return role, diag.Errorf(diag.Pos{}, "A role must be written as source[,version[,name]], or as a mapping with a name or a src")
	}
	if role.Name == "" || role.Name == role.Source {
		role.Name = nameOfSource(role.Source)
	}
	if scm, url, found := strings.Cut(role.Source, "+"); found && (scm == "git" || scm == "hg") {
		role.SCM, role.Source = scm, url
	} else if role.SCM == "" && looksLikeRepository(role.Source) {
		role.SCM = "git"
	}
	return role, nil
}

func looksLikeRepository(source string) bool {
	return strings.HasPrefix(source, "git@") || strings.HasSuffix(source, ".git") ||
		strings.HasPrefix(source, "http") && strings.Contains(source, "github.com/") && !strings.HasSuffix(source, ".tar.gz")
}

// nameOfSource gives the folder that ansible-galaxy would, except that of a path it takes only the last part.
func nameOfSource(source string) string {
	if !strings.ContainsAny(source, "/@") {
		return source
	}
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(source), ".git"), ".tar.gz")
}

func readCollections(entries *value.List) ([]Collection, error) {
	var collections []Collection
	for i, entry := range entries.Items {
		fields, isMap := entry.(*value.Map)
		if !isMap {
			fields = value.NewMap("name", entry)
		}
		if value.Truthy(fields.At("signatures")) {
			return nil, diag.Errorf(fields.PosOf("signatures"), "hoist cannot honour signatures: it checks collections by checksum only")
		}
		c := Collection{Name: fields.StrOr("name", ""), Version: fields.StrOr("version", ""), Kind: fields.StrOr("type", ""), Server: fields.StrOr("source", "")}
		if c.Server != "" && (c.Name == "" || c.Kind != "" && c.Kind != "galaxy") {
			c.Name, c.Server = c.Server, ""
		}
		c, err := c.classified()
		if err != nil {
			return nil, diag.At(entries.PosOf(i), err)
		}
		collections = append(collections, c)
	}
	return collections, nil
}

// ParseCollection reads namespace.name[:range], a path, a URL or git+URL[#folder][,version].
func ParseCollection(text string) (Collection, error) {
	c := Collection{Name: text}
	if end := strings.IndexAny(text, ":<>=!"); end > 0 && isCollectionName(strings.TrimSpace(text[:end])) {
		c = Collection{Name: strings.TrimSpace(text[:end]), Version: strings.TrimPrefix(text[end:], ":")}
	}
	return c.classified()
}

// classified fills in the kind, where the name tells it.
func (c Collection) classified() (Collection, error) {
	kinds := []string{"galaxy", "git", "url", "file", "dir", "subdirs"}
	switch {
	case c.Kind != "" && !slices.Contains(kinds, c.Kind):
		return c, diag.Errorf(diag.Pos{}, "A collection's type must be one of %s, not %s", strings.Join(kinds, ", "), c.Kind)
	case c.Kind != "":
	case strings.HasPrefix(c.Name, "git+") || strings.HasPrefix(c.Name, "git@"):
		c.Kind = "git"
	case strings.Contains(c.Name, "://"):
		c.Kind = "url"
	case pypath.IsFile(c.Name):
		c.Kind = "file"
	case pypath.IsDir(c.Name) && !isCollectionName(c.Name):
		c.Kind = "dir"
	default:
		c.Kind = "galaxy"
	}
	if c.Name == "" || c.Kind == "galaxy" && !isCollectionName(c.Name) {
		return c, diag.Errorf(diag.Pos{}, "'%s' is not a collection's namespace.name, nor a file, a folder or a URL", c.Name)
	}
	return c, nil
}
