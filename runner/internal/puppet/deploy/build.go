package deploy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-multierror"
	"golang.org/x/sync/errgroup"

	"hoist/runner/internal/puppet/filestore"
	"hoist/runner/internal/puppet/mirror"
)

// A builder writes a plan's files under root.
type builder struct {
	*deployment
	plan *plan
	root string

	recordMutex sync.Mutex
	record      record
}

func (b *builder) build(ctx context.Context) error {
	if err := b.writeControlRepo(ctx); err != nil {
		b.plan.faults = append(b.plan.faults, err)
	} else {
		b.writeModules(ctx)
	}
	return failure(multierror.Append(nil, b.plan.allFaults()...))
}

func (b *builder) writeControlRepo(ctx context.Context) error {
	warn := func(text string) { b.noteWarning(b.plan.String() + ": " + text) }
	exported, err := b.export(ctx, b.plan.control, b.plan.revision.Commit, b.root, warn)
	if err != nil {
		return err
	}
	needed := slices.DeleteFunc(exported.Submodules, func(submodule mirror.Submodule) bool {
		return slices.ContainsFunc(b.plan.parts, func(part *part) bool {
			return part.installs() && strings.HasPrefix(submodule.Path+"/", part.Path()+"/")
		})
	})
	if err := b.writeSubmodules(ctx, b.plan.control, needed, b.root, warn); err != nil {
		return err
	}
	info, target := b.plan.deployInfo(), filepath.Join(b.root, ".r10k-deploy.json")
	if err := os.RemoveAll(target); err != nil {
		return err
	}
	_, err = b.cache.files.Write(target, filestore.Plain, int64(len(info)), bytes.NewReader(info))
	return err
}

// writeModules goes by depth, since an install_path may be inside another module.
func (b *builder) writeModules(ctx context.Context) {
	levels := map[int][]*part{}
	for _, part := range b.plan.parts {
		if part.installs() {
			depth := strings.Count(part.Path(), "/")
			levels[depth] = append(levels[depth], part)
		}
	}
	for _, depth := range slices.Sorted(maps.Keys(levels)) {
		var group errgroup.Group
		group.SetLimit(2 * runtime.GOMAXPROCS(0))
		for _, part := range levels[depth] {
			part.err = filestore.MkdirAll(b.root, part.Parent)
			if part.err != nil {
				continue
			}
			group.Go(func() error {
				part.err = b.writeModule(ctx, part)
				return nil
			})
		}
		_ = group.Wait()
	}
}

func (b *builder) writeModule(ctx context.Context, part *part) error {
	dir := filepath.Join(b.root, part.Path())
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	write := b.writeGitModule
	if part.commit == "" {
		write = b.writeForgeModule
	}
	err := write(ctx, part, dir, func(text string) { b.noteWarning(part.errorAt(errors.New(text)).Error()) })
	if err != nil || !part.ExcludeSpec {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, "spec"))
}

func (b *builder) writeForgeModule(ctx context.Context, part *part, dir string, warn func(string)) error {
	skipped, err := part.release.Unpack(ctx, b.cache.files, dir)
	if len(skipped) > 0 {
		warn(fmt.Sprintf("as in r10k, the archive's links and devices are left out: %d, the first being %s", len(skipped), skipped[0]))
	}
	return err
}

// writeGitModule fetches submodules for puppet_modules, as the git module would, and not for a Puppetfile, as r10k would not.
func (b *builder) writeGitModule(ctx context.Context, part *part, dir string, warn func(string)) error {
	exported, err := b.export(ctx, part.mirror, part.commit, dir, warn)
	if err != nil {
		return err
	}
	if part.fromVariable {
		return b.writeSubmodules(ctx, part.mirror, exported.Submodules, dir, warn)
	}
	for _, submodule := range exported.Submodules {
		warn("as in r10k, its submodule " + submodule.Path + " stays empty")
	}
	return nil
}

func (b *builder) export(ctx context.Context, from *mirror.Mirror, commit, dir string, warn func(string)) (mirror.Exported, error) {
	exported, err := from.Export(ctx, commit, dir)
	for _, text := range exported.Warnings {
		warn(text)
	}
	return exported, err
}

func (b *builder) writeSubmodules(ctx context.Context, parent *mirror.Mirror, submodules []mirror.Submodule, dir string, warn func(string)) error {
	for _, submodule := range submodules {
		if submodule.Repo == "" {
			warn(".gitmodules has no URL for the submodule " + submodule.Path + ", so it stays empty")
			continue
		}
		b.noteSecrets(submodule.Repo)
		if err := b.writeSubmodule(ctx, parent, submodule, filepath.Join(dir, submodule.Path), warn); err != nil {
			return fmt.Errorf("submodule %s (%s at %s): %w", submodule.Path, submodule.Repo, submodule.Commit, err)
		}
	}
	return nil
}

func (b *builder) writeSubmodule(ctx context.Context, parent *mirror.Mirror, submodule mirror.Submodule, dir string, warn func(string)) error {
	from, err := parent.OpenSubmodule(submodule)
	if err != nil {
		return err
	}
	if _, err := from.Resolve(ctx, submodule.Commit, mirror.TagFirst); err != nil {
		return err
	}
	b.recordMutex.Lock()
	b.record.Uses = append(b.record.Uses, filepath.Base(from.Dir))
	b.recordMutex.Unlock()
	exported, err := b.export(ctx, from, submodule.Commit, dir, warn)
	if err != nil {
		return err
	}
	return b.writeSubmodules(ctx, from, exported.Submodules, dir, warn)
}

func (b *builder) noteWarning(text string) {
	b.recordMutex.Lock()
	defer b.recordMutex.Unlock()
	b.record.Warnings = append(b.record.Warnings, showable(text))
}
