package galaxy

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
)

// offered lists the servers' versions, newest first. Unless forced, the installed version stands in for its twin.
func (r *resolver) offered(ctx context.Context, name string, forced bool) ([]*candidate, error) {
	if r.given[name] != nil || r.Offline {
		return nil, nil
	}
	if _, asked := r.offers[name]; !asked {
		offers, err := r.askServers(ctx, name)
		if err != nil {
			return nil, err
		}
		r.offers[name] = offers
	}
	candidates := slices.Clone(r.offers[name])
	if installed := r.installed[name]; installed != nil && !forced && installed.version != "*" {
		candidates = slices.Insert(candidates, 0, installed)
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return compareVersions(b.version, a.version) })
	return candidates, nil
}

// askServers takes each version from the first server that has it. It fails only if every server does.
func (r *resolver) askServers(ctx context.Context, name string) ([]*candidate, error) {
	servers := r.Servers
	if r.pinned[name] != nil {
		servers = []*Server{r.pinned[name]}
	}
	var offers []*candidate
	var failures []error
	seen := map[string]bool{}
	for _, server := range servers {
		versions, err := server.collectionVersions(ctx, name)
		if err != nil {
			failures = append(failures, server.unusable(err))
			continue
		}
		for _, version := range versions {
			if !seen[version] {
				seen[version] = true
				offers = append(offers, &candidate{name: name, version: version, server: server})
			}
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if len(failures) == len(servers) {
		return nil, errors.Join(failures...)
	}
	for _, failure := range failures {
		r.warnf("Skipping a server for %s: %s", name, failure)
	}
	return offers, nil
}

// eligible yields the candidates that a range allows. A pre-release needs --pre, a collection with no release, or to be named exactly.
// What names it may come to light only while the others are tried, so such a one is yielded last.
func (r *resolver) eligible(name string, candidates []*candidate, allowed constraint) iter.Seq[*candidate] {
	anyWillDo := r.Pre || !slices.ContainsFunc(r.offers[name], func(c *candidate) bool { return !isPrerelease(c.version) })
	return func(yield func(*candidate) bool) {
		var prereleases []*candidate
		for _, c := range candidates {
			switch {
			case !allowed.allows(c.version):
			case c.server != nil && isPrerelease(c.version) && !anyWillDo:
				prereleases = append(prereleases, c)
			case !yield(c):
				return
			}
		}
		for _, c := range prereleases {
			if r.named[c.String()] && !yield(c) {
				return
			}
		}
	}
}

func (r *resolver) notePins(name string, allowed constraint) {
	for _, cl := range allowed {
		if strings.Trim(cl.operator, "=") == "" {
			r.named[name+":"+cl.version] = true
		}
	}
}
