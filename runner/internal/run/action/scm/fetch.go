package scm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// maxHaves bounds the commits that a server is told of. Fewer only make its pack larger.
const maxHaves = 256

func (l *library) Fetch(refspecs []string, _ int) error {
	return l.change(func(repository *gogit.Repository) error { return l.fetch(repository, refspecs) })
}

// fetch takes forced refspecs, or the name of a ref or commit whose objects alone are wanted.
func (l *library) fetch(repository *gogit.Repository, refspecs []string) error {
	return l.talk(func(session transport.UploadPackSession, offer *packp.AdvRefs) error {
		objects, refs, err := match(offer, refspecs)
		if err != nil {
			return err
		}
		objects = slices.DeleteFunc(objects, func(object plumbing.Hash) bool { return repository.Storer.HasEncodedObject(object) == nil })
		if err := l.download(repository, session, offer, objects); err != nil {
			return err
		}
		for _, ref := range slices.Sorted(maps.Keys(refs)) {
			if err := l.writeRef(repository, ref, refs[ref]); err != nil {
				return err
			}
		}
		return nil
	})
}

// match returns the objects that refspecs ask for, and the local refs that are to name them.
func match(offer *packp.AdvRefs, refspecs []string) (objects []plumbing.Hash, refs map[string]plumbing.Hash, err error) {
	refs = map[string]plumbing.Hash{}
	for _, text := range refspecs {
		object, listed := offer.References[text]
		switch {
		case strings.Contains(text, ":"):
			refspec := config.RefSpec(text)
			for name, object := range offer.References {
				if ref := plumbing.ReferenceName(name); refspec.Match(ref) {
					objects = append(objects, object)
					refs[refspec.Dst(ref).String()] = object
				}
			}
		case listed:
			objects = append(objects, object)
		case text == "HEAD" && offer.Head != nil:
			objects = append(objects, *offer.Head)
		case plumbing.IsHash(text):
			objects = append(objects, plumbing.NewHash(text))
		default:
			return nil, nil, fmt.Errorf("the remote has no %s", text)
		}
	}
	plumbing.HashesSort(objects)
	return slices.Compact(objects), refs, nil
}

func (l *library) download(repository *gogit.Repository, session transport.UploadPackSession, offer *packp.AdvRefs, objects []plumbing.Hash) (err error) {
	if len(objects) == 0 {
		return nil
	}
	request := packp.NewUploadPackRequestFromCapabilities(offer.Capabilities)
	request.Capabilities.Delete(capability.Sideband)
	request.Capabilities.Delete(capability.Sideband64k)
	if offer.Capabilities.Supports(capability.NoProgress) {
		_ = request.Capabilities.Set(capability.NoProgress)
	}
	request.Wants = objects
	request.Haves, err = haves(repository)
	if err != nil {
		return err
	}
	pack, err := session.UploadPack(l.call.Ctx, request)
	if err != nil {
		return err
	}
	defer func() { _ = pack.Close() }()
	if err := packfile.UpdateObjectStorage(repository.Storer, pack); err != nil {
		return err
	}
	for _, object := range objects {
		if repository.Storer.HasEncodedObject(object) != nil {
			return fmt.Errorf("the remote did not send %s", object)
		}
	}
	return nil
}

// haves returns the tips of the local refs. In order of name, branches come before tags.
func haves(repository *gogit.Repository) ([]plumbing.Hash, error) {
	refs, err := repository.References()
	if err != nil {
		return nil, err
	}
	tips := map[string]plumbing.Hash{}
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		if ref.Type() == plumbing.HashReference {
			tips[ref.Name().String()] = ref.Hash()
		}
		return nil
	})
	var found []plumbing.Hash
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		if len(found) < maxHaves && !slices.Contains(found, tips[name]) {
			found = append(found, tips[name])
		}
	}
	return found, err
}
