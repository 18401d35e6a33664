package scm

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/scm"
)

// library is the backend that uses go-git, for objects, refs and the wire. Work trees it makes itself,
// since go-git's checkout deletes untracked files, rewrites absolute links and ignores the umask.
type library struct {
	*scm.GitParams
	call *host.Call
}

// read opens the repository for one step.
func (l *library) read(step func(*gogit.Repository) error) error {
	repository, err := gogit.PlainOpen(l.Dest)
	if err != nil {
		return err
	}
	return step(repository)
}

// change is read for a step that writes to the repository.
func (l *library) change(step func(*gogit.Repository) error) error {
	return l.underUmask(func() error { return l.read(step) })
}

// gitDir has passed checkLimits.
func (l *library) gitDir() string {
	folder, _ := l.GitDir(l.call.FS)
	return folder
}

func (l *library) Clone(options scm.CloneOptions) error {
	branch := options.Listing.Default
	tracked, refspecs := l.branchSpec("*"), []string{l.branchSpec("*"), tagSpec("*")}
	if options.Only != "" {
		branch = options.Only
		if options.Listing.Refs[scm.Heads+branch] != "" {
			tracked = l.branchSpec(branch)
		} else {
			tracked, branch = tagSpec(options.Only), ""
		}
		refspecs = []string{tracked}
	}
	if err := l.makeFolders(l.gitDir()); err != nil {
		return err
	}
	if err := l.underUmask(func() error { return l.initialise(cmp.Or(branch, "master")) }); err != nil {
		return err
	}
	return l.change(func(repository *gogit.Repository) error {
		if err := l.setURL(repository, tracked); err != nil {
			return err
		}
		if err := l.fetch(repository, refspecs); err != nil {
			return err
		}
		if options.Only != "" {
			if err := l.fetch(repository, tagsWithin(repository, options.Listing)); err != nil {
				return err
			}
		}
		if l.Bare || branch == "" {
			return nil
		}
		return l.startBranch(repository, branch, branch == options.Listing.Default)
	})
}

// tagsWithin returns the refspecs of the remote's tags that name something in the history at hand.
func tagsWithin(repository *gogit.Repository, listing scm.Listing) (refspecs []string) {
	for ref, object := range listing.Refs {
		name, isTag := strings.CutPrefix(strings.TrimSuffix(ref, scm.Peeled), scm.Tags)
		if isTag && repository.Storer.HasEncodedObject(plumbing.NewHash(object)) == nil {
			refspecs = append(refspecs, tagSpec(name))
		}
	}
	return refspecs
}

// initialise makes an empty repository, with the places in which people put hooks and their own ignored names.
func (l *library) initialise(branch string) error {
	options := &gogit.PlainInitOptions{Bare: l.Bare, InitOptions: gogit.InitOptions{DefaultBranch: plumbing.NewBranchReferenceName(branch)}}
	if _, err := gogit.PlainInitWithOptions(l.Dest, options); err != nil {
		return err
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(l.gitDir(), "hooks"), 0o777),
		os.MkdirAll(filepath.Join(l.gitDir(), "info"), 0o777),
		os.WriteFile(filepath.Join(l.gitDir(), "info/exclude"), []byte("# Names to ignore in this clone alone.\n"), 0o666),
	)
}

// startBranch makes the local branch that a new clone is on.
func (l *library) startBranch(repository *gogit.Repository, branch string, isDefault bool) error {
	tracking := plumbing.ReferenceName(l.Tracking(branch))
	tip, err := repository.Reference(tracking, true)
	if err == nil && isDefault {
		err = repository.Storer.SetReference(plumbing.NewSymbolicReference(plumbing.ReferenceName(l.Tracking("HEAD")), tracking))
	}
	if err != nil {
		return err
	}
	return errors.Join(l.writeRef(repository, scm.Heads+branch, tip.Hash()), l.follow(repository, branch))
}

func (l *library) branchSpec(name string) string {
	return "+" + scm.Heads + name + ":" + l.Tracking(name)
}
func tagSpec(name string) string { return "+" + scm.Tags + name + ":" + scm.Tags + name }

func (l *library) Inspect() (scm.State, error) {
	state := scm.State{Refs: map[string]string{}}
	err := l.read(func(repository *gogit.Repository) error { return l.inspect(repository, &state) })
	return state, err
}

func (l *library) inspect(repository *gogit.Repository, state *scm.State) error {
	refs, err := repository.References()
	if err != nil {
		return err
	}
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		if name := ref.Name().String(); ref.Type() == plumbing.HashReference {
			state.Refs[name] = ref.Hash().String()
		} else if name == l.Tracking("HEAD") {
			state.Default = strings.TrimPrefix(ref.Target().String(), l.Tracking(""))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if state.Refs[l.Tracking(state.Default)] == "" {
		state.Default = ""
	}
	if remote, err := repository.Remote(l.Remote); err == nil && len(remote.Config().URLs) > 0 {
		state.URL = remote.Config().URLs[0]
	}
	head, err := repository.Head()
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	state.Commit = head.Hash().String()
	if head.Name().IsBranch() {
		state.Branch = strings.TrimPrefix(head.Name().String(), scm.Heads)
	}
	if l.Bare {
		return nil
	}
	differing, err := l.compare(repository, head.Hash())
	state.Edited = err == nil && len(differing.gone)+len(differing.wanted) > 0
	return err
}

func (l *library) SetURL() error {
	return l.change(func(repository *gogit.Repository) error { return l.setURL(repository, l.branchSpec("*")) })
}

// setURL uses the refspec only for a remote that it adds.
func (l *library) setURL(repository *gogit.Repository, refspec string) error {
	settings, err := repository.Config()
	if err != nil {
		return err
	}
	if settings.Remotes[l.Remote] == nil {
		settings.Remotes[l.Remote] = &config.RemoteConfig{Name: l.Remote, Fetch: []config.RefSpec{config.RefSpec(refspec)}}
	}
	settings.Remotes[l.Remote].URLs = []string{l.Repo}
	return repository.SetConfig(settings)
}

func (l *library) follow(repository *gogit.Repository, branch string) error {
	if _, err := repository.Branch(branch); err == nil {
		return nil
	}
	return repository.CreateBranch(&config.Branch{Name: branch, Remote: l.Remote, Merge: plumbing.NewBranchReferenceName(branch)})
}
