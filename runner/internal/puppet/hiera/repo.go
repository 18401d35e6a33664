package hiera

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"hoist/runner/internal/base/once"
	pypath "hoist/runner/internal/base/py/path"
)

// Repo is the Hiera data of one environment in a snapshot. It is safe for concurrent use.
type Repo struct {
	environment string
	tree        *tree
	own         *hierarchy
	// surveys are taken for the first host, so that a deploy alone does not pay. There is one for each set of
	// levels that puppet_hiera_config has in the repo.
	surveys once.Map[string, *survey]
	// bridgeFiles keeps what hosts share of the bridge's data.
	bridgeFiles    once.Map[dataKey, *dataFile]
	assignments    func() map[string][]string
	bridgeListings once.Map[string, []match]
}

// A hierarchy is a hiera.yaml and the sources of its levels.
type hierarchy struct {
	*config
	layer layer
	// name is the file's, from the root of the environment.
	name    string
	sources []source
	// inRepo is the part of the global layer that reads the control repo, as a Puppet server's does.
	inRepo *hierarchy
}

// OpenRepo reads the hiera.yaml of the environment whose folder is dir.
func OpenRepo(dir, environment string) (*Repo, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	r := &Repo{environment: environment, tree: &tree{dir: dir, onHost: path.Join("code", environment), keepsLinks: true}}
	r.assignments = sync.OnceValue(r.readAssignments)
	r.own, err = r.readHierarchy(".", environmentLayer)
	if errors.Is(err, fs.ErrNotExist) {
		// With no hiera.yaml, Puppet reads none of the environment's data.
		r.own, err = r.newHierarchy(&config{}, ".", environmentLayer), nil
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// shown names a file of the repo in a message.
func (r *Repo) shown(name string) string { return path.Join(r.environment, name) }

func (r *Repo) readHierarchy(folder string, place layer) (*hierarchy, error) {
	name := path.Join(folder, configName)
	target, isFile := r.tree.file(name)
	if !isFile {
		return nil, fs.ErrNotExist
	}
	content, err := os.ReadFile(match{r.tree, target}.path())
	if err != nil {
		return nil, err
	}
	c, err := parseConfig(content, r.shown(name), place)
	if err != nil {
		return nil, err
	}
	return r.newHierarchy(c, folder, place), nil
}

func (r *Repo) newHierarchy(c *config, folder string, place layer) *hierarchy {
	h := &hierarchy{config: c, layer: place, name: path.Join(folder, configName)}
	for _, l := range c.levels {
		if inRepo, found := r.serverDatadir(l.datadir); found && place == environmentLayer {
			l.datadir, c.mustRewrite = inRepo, true
		}
		if !path.IsAbs(l.datadir) {
			h.sources = append(h.sources, sourcesOf(l, r.tree, folder+"/"+l.datadir, r.environment)...)
		}
	}
	return h
}

// serverDatadir recognises a folder of the repo that is spelt as a Puppet server has it. No host has it there.
func (r *Repo) serverDatadir(datadir string) (string, bool) {
	for _, name := range []string{"%{environment}", "%{::environment}", "%{server_facts.environment}", r.environment} {
		_, rest, found := strings.Cut(datadir+"/", "/environments/"+name+"/")
		if found && path.IsAbs(datadir) {
			return path.Clean(rest), true
		}
	}
	return "", false
}

// moduleHierarchies passes over a broken hiera.yaml: Puppet reports it if a host uses that module.
func (r *Repo) moduleHierarchies(folder string, depth int, seen map[string]bool) []*hierarchy {
	const deepestModule = 4
	var found []*hierarchy
	entries, _ := os.ReadDir(filepath.Join(r.tree.dir, folder))
	for _, entry := range entries {
		if entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") || entry.Name() == "spec" {
			continue
		}
		child, inside := r.tree.follow(path.Join(folder, entry.Name()))
		if !inside || seen[child] {
			continue
		}
		seen[child] = true
		h, err := r.readHierarchy(child, moduleLayer)
		isModule := r.isModule(child)
		if err == nil && (depth > 1 || isModule) {
			found = append(found, h)
		}
		if !isModule && depth < deepestModule {
			found = append(found, r.moduleHierarchies(child, depth+1, seen)...)
		}
	}
	return found
}

func (r *Repo) isModule(folder string) bool {
	_, hasMetadata := r.tree.file(path.Join(folder, "metadata.json"))
	return hasMetadata || pypath.IsDir(filepath.Join(r.tree.dir, folder, "manifests"))
}
