package scm

import (
	"context"
	"errors"
	"strings"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	"github.com/go-git/go-git/v5/plumbing/transport/server"

	"hoist/runner/internal/module/scm"
)

// direct is the scheme under which a local repository is served in this process. go-git's file scheme runs git.
const direct = "hoist-direct"

type localLoader struct{}

func (localLoader) Load(endpoint *transport.Endpoint) (storer.Storer, error) {
	repository, err := openLocal(endpoint.Path)
	if err != nil {
		return nil, err
	}
	return repository.Storer, nil
}

func init() { client.InstallProtocol(direct, server.NewClient(localLoader{})) }

func openLocal(path string) (*gogit.Repository, error) {
	return gogit.PlainOpenWithOptions(path, &gogit.PlainOpenOptions{EnableDotGitCommonDir: true})
}

// fetchURL lets git serve a local repository if it can, since it packs much faster.
func fetchURL(repo string, gitInstalled bool) string {
	if path, local := strings.CutPrefix(repo, "file://"); local && !gitInstalled {
		return direct + "://" + path
	}
	return repo
}

func list(ctx context.Context, repo string) (scm.Listing, error) {
	var refs []*plumbing.Reference
	var err error
	if path, local := strings.CutPrefix(repo, "file://"); local {
		refs, err = localRefs(path)
	} else {
		refs, err = gogit.NewRemote(nil, &config.RemoteConfig{URLs: []string{repo}}).ListContext(ctx, &gogit.ListOptions{PeelingOption: gogit.AppendPeeled})
	}
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		err = nil
	}
	listing := scm.Listing{Refs: map[string]string{}}
	for _, ref := range refs {
		if ref.Type() == plumbing.HashReference {
			listing.Refs[ref.Name().String()] = ref.Hash().String()
		} else if ref.Name() == plumbing.HEAD {
			listing.Default = strings.TrimPrefix(ref.Target().String(), scm.Heads)
		}
	}
	// HEAD may name a branch that has no commit.
	if _, born := listing.Refs[scm.Heads+listing.Default]; !born {
		listing.Default = ""
	}
	return listing, err
}

// localRefs lists a repository as a server would, with the commit behind each annotated tag.
func localRefs(path string) (refs []*plumbing.Reference, err error) {
	repository, err := openLocal(path)
	if err != nil {
		return nil, err
	}
	all, err := repository.References()
	if err != nil {
		return nil, err
	}
	err = all.ForEach(func(ref *plumbing.Reference) error {
		if refs = append(refs, ref); !ref.Name().IsTag() {
			return nil
		}
		object := ref.Hash()
		for tag, err := repository.TagObject(object); err == nil; tag, err = repository.TagObject(object) {
			object = tag.Target
		}
		if object != ref.Hash() {
			refs = append(refs, plumbing.NewHashReference(ref.Name()+scm.Peeled, object))
		}
		return nil
	})
	return refs, err
}
