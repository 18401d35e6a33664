package hiera

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
)

// usersHierarchy reads puppet_hiera_config, and points its levels at the copies that a host will have.
func (b Bridge) usersHierarchy(repo *Repo) (*hierarchy, error) {
	content, err := b.Read(b.Config)
	if err != nil {
		return nil, fmt.Errorf("puppet_hiera_config: %w", err)
	}
	c, err := parseConfig(content, b.Config, globalLayer)
	if err != nil {
		return nil, err
	}
	if c.version != 5 {
		return nil, diag.Errorf(diag.Pos{File: b.Config, Line: 1}, "puppet_hiera_config must be a hiera.yaml of version 5, not %d", c.version)
	}
	beside, err := realPath(filepath.Dir(b.Config))
	if err != nil {
		return nil, err
	}

	folders := map[string]string{}
	for _, l := range c.levels {
		if _, placed := folders[l.datadir]; !placed && l.locations != nil {
			folders[l.datadir] = b.findDatadir(l, c.levels, beside)
		}
	}
	h := &hierarchy{config: c, layer: globalLayer}
	environment := ""
	if repo != nil {
		environment = repo.environment
	}
	trees := []*tree{{dir: cmp.Or(b.Dir, beside), onHost: dataOnHost}}
	for _, l := range c.levels {
		if l.locations == nil {
			continue
		}
		folder := folders[l.datadir]
		root := beforeVariables(folder)
		if repo != nil && h.readInRepo(l, repo, pypath.IsDir(root)) {
			continue
		}
		if !pypath.IsDir(root) && path.IsAbs(l.datadir) {
			if repo != nil && strings.Contains(l.datadir+"/", "/environments/") {
				return nil, diag.Errorf(cmp.Or(l.pos, diag.Pos{File: b.Config, Line: 1}), "the datadir %s of the level %q is neither on the bridge nor in the environment %s", l.datadir, l.name, environment).
					WithHint("A folder of the control repo is /etc/puppetlabs/code/environments/%{environment}/FOLDER.")
			}
			// The folder is the host's own.
			continue
		}
		if !pypath.IsDir(root) && l.usesDefaultDatadir {
			return nil, diag.Errorf(cmp.Or(l.pos, diag.Pos{File: b.Config, Line: 1}), "the bridge has no folder %s, the datadir of the level %q", root, l.name).
				WithHint("Correct the datadir, or set puppet_hieradata.")
		}
		at := slices.IndexFunc(trees, func(t *tree) bool {
			_, inside := within(t.dir, root)
			return inside
		})
		if at < 0 {
			at = len(trees)
			trees = append(trees, &tree{dir: root, onHost: path.Join(dataOnHost, "_"+strconv.Itoa(at))})
		}
		t := trees[at]
		folder, _ = within(t.dir, folder)
		for _, location := range l.locations {
			if !filepath.IsLocal(path.Join(folder, location)) {
				return nil, diag.Errorf(l.pos, "the path %s leads out of %s", location, t.dir).WithHint("Give the level a datadir of its own.")
			}
		}
		l.datadir = path.Join(t.onHost, folder)
		h.sources = append(h.sources, sourcesOf(l, t, folder, environment)...)
	}
	return h, nil
}

// readInRepo points a level at the control repo, if its datadir is spelt as a Puppet server has that.
// Where the repo has no such folder, one on the bridge stands in.
func (h *hierarchy) readInRepo(l *level, repo *Repo, hasStandIn bool) bool {
	folder, found := repo.serverDatadir(l.datadir)
	if !found || hasStandIn && !pypath.IsDir(filepath.Join(repo.tree.dir, beforeVariables(folder))) {
		return false
	}
	if h.inRepo == nil {
		h.inRepo = &hierarchy{config: &config{}, layer: globalLayer}
	}
	l.datadir = path.Join(repo.tree.onHost, folder)
	h.inRepo.levels = append(h.inRepo.levels, l)
	h.inRepo.sources = append(h.inRepo.sources, sourcesOf(l, repo.tree, folder, repo.environment)...)
	return true
}

// findDatadir returns the folder on the bridge that a level's datadir means; it may still have variables in it.
// Puppet would look beside the file. With puppet_hieradata there are more places, and the first that has data counts.
func (b Bridge) findDatadir(l *level, levels []*level, beside string) string {
	asPuppet := path.Join(beside, l.datadir)
	if path.IsAbs(l.datadir) {
		asPuppet = path.Clean(l.datadir)
	}
	if b.Dir == "" {
		return asPuppet
	}
	places := []string{asPuppet}
	if !path.IsAbs(l.datadir) {
		places = append(places, path.Join(b.Dir, l.datadir))
	}
	if _, inside := within(b.Dir, asPuppet); !inside {
		slices.Reverse(places)
	}
	sharing := slices.DeleteFunc(slices.Clone(levels), func(other *level) bool { return other.datadir != l.datadir })
	isDefault := slices.ContainsFunc(sharing, func(other *level) bool { return other.usesDefaultDatadir })
	if isDefault {
		places = append(places, b.Dir)
	}
	for _, place := range places {
		if slices.ContainsFunc(sharing, func(other *level) bool { return hasData(other, place) }) {
			return place
		}
	}
	if isDefault {
		return b.Dir
	}
	return asPuppet
}

func hasData(l *level, folder string) bool {
	t := &tree{dir: beforeVariables(folder)}
	rest, _ := within(t.dir, folder)
	return slices.ContainsFunc(sourcesOf(l, t, rest, ""), func(s source) bool { return t.hasMatch(s.anyHost()) })
}

// beforeVariables returns the folders of a path that come before its first variable.
func beforeVariables(folder string) string {
	before, _, found := strings.Cut(folder, "%{")
	if !found {
		return folder
	}
	return path.Dir(before)
}
