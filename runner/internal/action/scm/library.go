package scm

import (
	"context"
	"errors"
	"strings"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"

	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/scm"
)

// library is the backend that uses go-git. Where a step fails, as when a server wants a credential helper,
// the git program repeats it: both work on the same files.
type library struct {
	*scm.Program
	ctx context.Context //nolint:containedctx // a library lives no longer than its task
}

// yields reports whether the git program should repeat a step that ended with err.
func (l *library) yields(err error) bool { return err != nil && l.Installed() && l.ctx.Err() == nil }

// with opens the repository afresh, because git may have changed it since the last step.
func (l *library) with(step func(*gogit.Repository) error) error {
	repository, err := gogit.PlainOpen(l.Dest)
	if err != nil {
		return err
	}
	return step(repository)
}

func (l *library) List() (scm.Listing, error) {
	listing, err := list(l.ctx, l.Repo)
	if l.yields(err) {
		return l.Program.List()
	}
	return listing, err
}

func (l *library) Clone(options scm.CloneOptions) error {
	existed := fsutil.Exists(l.Dest)
	err := l.clone(options.Listing)
	if !l.yields(err) {
		return err
	}
	if err := l.Vacate(existed); err != nil {
		return err
	}
	return l.Program.Clone(options)
}

func (l *library) clone(remote scm.Listing) error {
	if remote.Default == "" {
		return errors.New("the remote names no default branch")
	}
	branch := plumbing.NewBranchReferenceName(remote.Default)
	repository, err := gogit.PlainInitWithOptions(l.Dest, &gogit.PlainInitOptions{Bare: l.Bare, InitOptions: gogit.InitOptions{DefaultBranch: branch}})
	if err != nil {
		return err
	}
	if err := l.setURL(repository); err != nil {
		return err
	}
	if err := l.fetch(repository, []string{l.everyBranch(), "+" + scm.Tags + "*:" + scm.Tags + "*"}); err != nil || l.Bare {
		return err
	}
	tracking := plumbing.ReferenceName(l.Tracking(remote.Default))
	tip, err := repository.Reference(tracking, true)
	if err != nil {
		return err
	}
	return errors.Join(
		repository.Storer.SetReference(plumbing.NewSymbolicReference(plumbing.ReferenceName(l.Tracking("HEAD")), tracking)),
		repository.Storer.SetReference(plumbing.NewHashReference(branch, tip.Hash())),
		l.follow(repository, remote.Default),
	)
}

func (l *library) everyBranch() string { return "+" + scm.Heads + "*:" + l.Tracking("*") }

func (l *library) Inspect() (scm.State, error) {
	state := scm.State{Refs: map[string]string{}}
	err := l.with(func(repository *gogit.Repository) error { return l.inspect(repository, &state) })
	if l.yields(err) {
		return l.Program.Inspect()
	}
	return state, err
}

func (l *library) inspect(repository *gogit.Repository, state *scm.State) error {
	head, err := repository.Head()
	if err != nil {
		return err
	}
	if state.Commit = head.Hash().String(); head.Name().IsBranch() {
		state.Branch = strings.TrimPrefix(head.Name().String(), scm.Heads)
	}
	if remote, err := repository.Remote(l.Remote); err == nil && len(remote.Config().URLs) > 0 {
		state.URL = remote.Config().URLs[0]
	}
	refs, err := repository.References()
	if err != nil {
		return err
	}
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		state.Refs[ref.Name().String()] = ref.Hash().String()
		return nil
	})
	if err != nil || l.Bare {
		return err
	}
	differing, err := differences(repository, l.Dest, head.Hash())
	state.Edited = len(differing.gone)+len(differing.wanted) > 0
	return err
}

func (l *library) SetURL() error {
	if err := l.with(l.setURL); !l.yields(err) {
		return err
	}
	return l.Program.SetURL()
}

func (l *library) setURL(repository *gogit.Repository) error {
	return configure(repository, func(settings *config.Config) {
		if settings.Remotes[l.Remote] == nil {
			settings.Remotes[l.Remote] = &config.RemoteConfig{Name: l.Remote, Fetch: []config.RefSpec{config.RefSpec(l.everyBranch())}}
		}
		settings.Remotes[l.Remote].URLs = []string{l.Repo}
	})
}

func (l *library) follow(repository *gogit.Repository, branch string) error {
	if _, err := repository.Branch(branch); err == nil {
		return nil
	}
	return repository.CreateBranch(&config.Branch{Name: branch, Remote: l.Remote, Merge: plumbing.NewBranchReferenceName(branch)})
}

func configure(repository *gogit.Repository, edit func(*config.Config)) error {
	settings, err := repository.Config()
	if err != nil {
		return err
	}
	edit(settings)
	return repository.SetConfig(settings)
}

func (l *library) Fetch(refspecs []string, depth int) error {
	if err := l.with(func(repository *gogit.Repository) error { return l.fetch(repository, refspecs) }); !l.yields(err) {
		return err
	}
	return l.Program.Fetch(refspecs, depth)
}

func (l *library) fetch(repository *gogit.Repository, refspecs []string) error {
	options := &gogit.FetchOptions{RemoteName: l.Remote, RemoteURL: fetchURL(l.Repo, l.Installed()), Tags: gogit.NoTags}
	for _, refspec := range refspecs {
		options.RefSpecs = append(options.RefSpecs, config.RefSpec(refspec))
	}
	if err := repository.FetchContext(l.ctx, options); !errors.Is(err, gogit.NoErrAlreadyUpToDate) {
		return err
	}
	return nil
}

func (l *library) Resolve(revision string) (commit string) {
	// go-git reads abbreviations and expressions less strictly than git.
	if exact := plumbing.IsHash(revision) || revision == "HEAD" || strings.HasPrefix(revision, "refs/"); !exact && l.Installed() {
		return l.Program.Resolve(revision)
	}
	err := l.with(func(repository *gogit.Repository) error {
		hash, err := repository.ResolveRevision(plumbing.Revision(revision))
		if err == nil {
			commit = hash.String()
		}
		return err
	})
	if l.yields(err) {
		return l.Program.Resolve(revision)
	}
	return commit
}

func (l *library) Checkout(commit, branch string) error {
	err := l.with(func(repository *gogit.Repository) error {
		return l.checkout(repository, plumbing.NewHash(commit), branch)
	})
	if !l.yields(err) {
		return err
	}
	return l.Program.Checkout(commit, branch)
}
