package galaxy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxSteps ends a search among conflicting versions that would otherwise take for ever.
const maxSteps = 20_000

// candidate is one version of a collection, and where it is. One from a server has a dir once it is downloaded.
type candidate struct {
	name, version string
	dependencies  map[string]string
	installed     bool
	dir           string
	// clone is the repository around dir, if it came from git.
	clone   string
	server  *Server
	release *collectionRelease
}

func (c *candidate) String() string { return c.name + ":" + c.version }

// need is a range of versions that someone asks of a collection.
type need struct {
	name, versions string
	// by is the collection that asks, or "" for the user.
	by string
}

func (n need) String() string {
	if n.by == "" {
		return n.name + ":" + n.versions + " (direct request)"
	}
	return n.name + ":" + n.versions + " (dependency of " + n.by + ")"
}

// conflict is the failure that another choice of versions may avoid.
type conflict struct{ needs []need }

func (c conflict) Error() string {
	lines := []string{"Failed to resolve the requested dependencies map. Could not satisfy the following requirements:"}
	for _, n := range c.needs {
		lines = append(lines, "* "+n.String())
	}
	return strings.Join(lines, "\n")
}

// resolver picks one version of each collection: depth first, best version first, going back on a conflict.
type resolver struct {
	*Installer
	installed map[string]*candidate
	// given holds the collections that were named by path or URL; pinned the servers that were named for others.
	given  map[string]*candidate
	pinned map[string]*Server
	offers map[string][]*candidate
	// named holds each name:version that something has asked for exactly, even on a way that the search gave up.
	named map[string]bool
	steps int
	// fetch gets a collection that a dependency names by path or URL.
	fetch func(context.Context, Collection) ([]need, error)
}

// solve meets needs[met:], and returns the versions in the order in which they were chosen.
func (r *resolver) solve(ctx context.Context, needs []need, met int, chosen []*candidate) ([]*candidate, error) {
	if met == len(needs) {
		return chosen, nil
	}
	r.steps++
	if r.steps > maxSteps {
		return nil, errors.New("no versions that agree were found in a long search: narrow the ranges that you ask for")
	}
	name := needs[met].name
	asked := slices.DeleteFunc(slices.Clone(needs), func(n need) bool { return n.name != name })
	var allowed constraint
	for _, n := range asked {
		c, err := parseConstraint(n.versions)
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", n, err)
		}
		allowed = append(allowed, c...)
	}
	r.notePins(name, allowed)
	if i := slices.IndexFunc(chosen, func(c *candidate) bool { return c.name == name }); i >= 0 {
		if !allowed.allows(chosen[i].version) {
			return nil, conflict{asked}
		}
		return r.solve(ctx, needs, met+1, chosen)
	}
	return r.choose(ctx, asked, allowed, func(c *candidate) ([]*candidate, error) {
		more, err := r.needsOf(ctx, c)
		if err != nil {
			return nil, err
		}
		return r.solve(ctx, slices.Concat(needs, more), met+1, append(slices.Clip(chosen), c))
	})
}

// choose tries each allowed version until one leads to no conflict. The installed one comes first, and then no server is asked.
func (r *resolver) choose(ctx context.Context, asked []need, allowed constraint, try func(*candidate) ([]*candidate, error)) ([]*candidate, error) {
	var failure error = conflict{asked}
	name := asked[0].name
	forced := r.ForceDeps || r.Force && slices.ContainsFunc(asked, func(n need) bool { return n.by == "" })
	for _, source := range []func() ([]*candidate, error){
		func() ([]*candidate, error) { return r.atHand(name, forced), nil },
		func() ([]*candidate, error) { return r.offered(ctx, name, forced) },
	} {
		candidates, err := source()
		if err != nil {
			return nil, err
		}
		for c := range r.eligible(name, candidates, allowed) {
			solution, err := try(c)
			if _, isConflict := errors.AsType[conflict](err); !isConflict {
				return solution, err
			}
			failure = err
		}
	}
	return nil, failure
}

func (r *resolver) atHand(name string, forced bool) []*candidate {
	if given := r.given[name]; given != nil {
		return []*candidate{given}
	}
	if installed := r.installed[name]; installed != nil && (r.Offline || !forced && !r.Upgrade) {
		return []*candidate{installed}
	}
	return nil
}

func (r *resolver) needsOf(ctx context.Context, c *candidate) ([]need, error) {
	if c.server != nil && c.release == nil {
		release, err := c.server.collectionRelease(ctx, c.name, c.version)
		if err != nil {
			return nil, err
		}
		c.release, c.dependencies = &release, release.Metadata.Dependencies
	}
	if r.NoDeps {
		return nil, nil
	}
	var needs []need
	for _, name := range slices.Sorted(maps.Keys(c.dependencies)) {
		if isCollectionName(name) {
			needs = append(needs, need{name, c.dependencies[name], c.String()})
			continue
		}
		if c.installed {
			continue
		}
		wanted, err := Collection{Name: name, Version: c.dependencies[name]}.classified()
		if err != nil || c.server != nil {
			return nil, fmt.Errorf("%s depends on '%s', which is not a collection's name", c, redact(name))
		}
		more, err := r.fetch(ctx, wanted)
		if err != nil {
			return nil, err
		}
		needs = append(needs, more...)
	}
	return needs, nil
}
