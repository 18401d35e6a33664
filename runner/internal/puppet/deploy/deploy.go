package deploy

import (
	"cmp"
	"context"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/go-multierror"

	"hoist/runner/internal/puppet/mirror"
)

// A deployment is one call of Deploy.
type deployment struct {
	options Options
	cache   *cache
	mirrors *mirror.Set
	forges  forges
	*reporter
}

// Deploy returns a snapshot for each source, in order. After an error, the cache has lost nothing.
// Each fault of the sources is in one *multierror.Error, whose text has their places.
func Deploy(ctx context.Context, options Options, sources []Source) ([]Snapshot, error) {
	cache, err := openCache(ctx, options)
	if err != nil {
		return nil, err
	}
	defer cache.close()
	options.Memory = cmp.Or(options.Memory, &Memory{})
	if options.Memory.began.IsZero() {
		options.Memory.began = time.Now()
	}
	d := &deployment{options: options, cache: cache, reporter: &reporter{options: options, warned: map[string]bool{}}}
	d.mirrors = mirror.NewSet(cache.path(mirrorsDir), cache.scratch, cache.files, options.Env, &options.Memory.refs)
	plans, err := d.planAll(ctx, sources)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	snapshots := make([]Snapshot, len(plans))
	made := map[string]bool{}
	for i, p := range plans {
		snapshots[i], err = d.snapshot(ctx, p)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			return nil, err
		}
		dir := snapshots[i].Dir
		made[dir] = made[dir] || snapshots[i].Made
		snapshots[i].Made, snapshots[i].Fetched = made[dir], options.Memory.began
	}
	if options.OnlyAdds {
		return snapshots, nil
	}
	if err := saveVersions(cache, plans); err != nil {
		return nil, err
	}
	if err := cache.prune(options, snapshots); err != nil {
		d.warnf("the Puppet cache could not be pruned: %v", err)
	}
	return snapshots, nil
}

// planAll fetches the control repos, and then all their modules at once.
func (d *deployment) planAll(ctx context.Context, sources []Source) ([]*plan, error) {
	plans := make([]*plan, len(sources))
	var group sync.WaitGroup
	for i, source := range sources {
		plans[i] = &plan{source: source}
		group.Go(func() { d.readControlRepo(ctx, plans[i]) })
	}
	group.Wait()
	total := 0
	for _, p := range plans {
		total += len(p.parts)
	}
	d.begin(total)
	for _, p := range plans {
		for _, part := range p.parts {
			group.Go(func() {
				part.err = d.resolve(ctx, p, part)
				d.advance()
			})
		}
	}
	group.Wait()
	var faults *multierror.Error
	for _, p := range plans {
		faults = multierror.Append(faults, p.allFaults()...)
	}
	return plans, failure(faults)
}

// Touch marks a snapshot as in use, which keeps it from being pruned for the grace period.
func Touch(snapshotDir string) error {
	now := time.Now()
	return os.Chtimes(snapshotDir, now, now)
}
