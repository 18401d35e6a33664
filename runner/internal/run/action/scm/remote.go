package scm

import (
	"context"
	"errors"
	"slices"
	"strings"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/server"

	"hoist/runner/internal/module/scm"
)

func (l *library) List() (scm.Listing, error) {
	listing := scm.Listing{Refs: map[string]string{}}
	err := l.talk(func(_ transport.UploadPackSession, offer *packp.AdvRefs) error {
		for name, object := range offer.References {
			listing.Refs[name] = object.String()
		}
		for name, object := range offer.Peeled {
			listing.Refs[name+scm.Peeled] = object.String()
		}
		if offer.Head != nil {
			listing.Refs["HEAD"] = offer.Head.String()
		}
		for _, link := range offer.Capabilities.Get(capability.SymRef) {
			// HEAD may name a branch that has no commit.
			if branch, ok := strings.CutPrefix(link, "HEAD:"+scm.Heads); ok && listing.Refs[scm.Heads+branch] != "" {
				listing.Default = branch
			}
		}
		return nil
	})
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		err = nil
	}
	return listing, err
}

// talk calls use with what the remote advertises.
func (l *library) talk(use func(transport.UploadPackSession, *packp.AdvRefs) error) error {
	session, err := l.connect()
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	offer, err := session.AdvertisedReferencesContext(l.call.Ctx)
	if err != nil {
		return err
	}
	return use(session, offer)
}

func (l *library) connect() (transport.UploadPackSession, error) {
	if path, local := strings.CutPrefix(l.Repo, "file://"); local {
		return serveLocally(path)
	}
	endpoint, err := transport.NewEndpoint(l.Repo)
	if err != nil {
		return nil, errors.New("it is not a valid URL")
	}
	return clientFor(endpoint, l.call.Getenv).NewUploadPackSession(endpoint, nil)
}

// localSession serves a repository from this process, as go-git's client of paths runs git. It adds what go-git's server lacks.
type localSession struct {
	transport.UploadPackSession
	repository *gogit.Repository
}

func serveLocally(path string) (transport.UploadPackSession, error) {
	repository, err := gogit.PlainOpenWithOptions(path, &gogit.PlainOpenOptions{EnableDotGitCommonDir: true})
	if err != nil {
		return nil, err
	}
	session := &localSession{repository: repository}
	session.UploadPackSession, err = server.NewClient(session).NewUploadPackSession(&transport.Endpoint{}, nil)
	return session, err
}

// Load implements server.Loader.
func (s *localSession) Load(*transport.Endpoint) (storer.Storer, error) {
	return s.repository.Storer, nil
}

// AdvertisedReferencesContext also lists the commit behind each annotated tag.
func (s *localSession) AdvertisedReferencesContext(ctx context.Context) (*packp.AdvRefs, error) {
	offer, err := s.UploadPackSession.AdvertisedReferencesContext(ctx)
	if err != nil {
		return nil, err
	}
	for name, object := range offer.References {
		for tag, err := s.repository.TagObject(object); err == nil; tag, err = s.repository.TagObject(tag.Target) {
			offer.Peeled[name] = tag.Target
		}
	}
	return offer, nil
}

// UploadPack leaves out the commits that only the client has, as after a force push.
func (s *localSession) UploadPack(ctx context.Context, request *packp.UploadPackRequest) (*packp.UploadPackResponse, error) {
	request.Haves = slices.DeleteFunc(request.Haves, func(have plumbing.Hash) bool { return s.repository.Storer.HasEncodedObject(have) != nil })
	pack, err := s.UploadPackSession.UploadPack(ctx, request)
	cutOff, _ := s.repository.Storer.Shallow()
	if errors.Is(err, plumbing.ErrObjectNotFound) && len(cutOff) > 0 {
		return nil, needsGit("repo is a shallow clone")
	}
	return pack, err
}
