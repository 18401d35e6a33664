package mirror

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
	protocols "github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/plumbing/transport/server"
	"golang.org/x/net/http/httpproxy"
	"golang.org/x/sync/semaphore"

	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/web"
)

// library is the client where there is no git. It only clones, so a mirror that lacks something is made anew.
type library struct {
	slots    *semaphore.Weighted
	overHTTP func() transport.Transport
}

func newLibrary(getenv func(string) string) *library {
	return &library{slots: semaphore.NewWeighted(connections), overHTTP: sync.OnceValue(func() transport.Transport {
		setting := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToUpper(name))) }
		proxies := httpproxy.Config{HTTPProxy: setting("http_proxy"), HTTPSProxy: setting("https_proxy"), NoProxy: setting("no_proxy")}
		return githttp.NewClient(&http.Client{Transport: &http.Transport{
			Proxy:             func(request *http.Request) (*url.URL, error) { return proxies.ProxyFunc()(request.URL) },
			DialContext:       (&nss.Dialer{Timeout: listTimeout}).DialContext,
			TLSClientConfig:   &tls.Config{RootCAs: web.Authorities(host.Real().FS, getenv)},
			DisableKeepAlives: true,
		}})
	})}
}

// localLoader serves a repository from this process. go-git's own client of paths runs git.
type localLoader struct{}

func (localLoader) Load(endpoint *transport.Endpoint) (storer.Storer, error) {
	repository, err := gogit.PlainOpenWithOptions(endpoint.Path, &gogit.PlainOpenOptions{EnableDotGitCommonDir: true})
	if err != nil {
		return nil, err
	}
	return repository.Storer, nil
}

// talk calls use with what the remote advertises, unless it is empty.
func (l *library) talk(ctx context.Context, from address, use func(transport.UploadPackSession, *packp.AdvRefs) error) error {
	if err := l.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.slots.Release(1)
	session, err := l.connect(from)
	if err != nil {
		return fmt.Errorf("%w (git is not installed, so its settings and ssh's play no part)", err)
	}
	defer session.Close()
	listing, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	offer, err := session.AdvertisedReferencesContext(listing)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) || err == nil && len(offer.References) == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	return use(session, offer)
}

func (l *library) connect(from address) (transport.UploadPackSession, error) {
	endpoint, err := transport.NewEndpoint(from.url)
	if err != nil {
		return nil, err
	}
	endpoint.Password = from.password
	switch {
	case endpoint.Protocol == "file":
		return server.NewClient(localLoader{}).NewUploadPackSession(endpoint, nil)
	case isHTTP(from.url):
		return l.overHTTP().NewUploadPackSession(endpoint, nil)
	}
	protocol, err := protocols.NewClient(endpoint)
	if err != nil {
		return nil, err
	}
	return protocol.NewUploadPackSession(endpoint, nil)
}

func refsOf(offer *packp.AdvRefs) Refs {
	refs := Refs{objects: maps.Clone(offer.References)}
	if offer.Head != nil {
		refs.objects[Head] = *offer.Head
	}
	for _, link := range offer.Capabilities.Get(capability.SymRef) {
		if target, found := strings.CutPrefix(link, Head+":"); found {
			refs.head = target
		}
	}
	return refs
}

func (l *library) list(ctx context.Context, from address) (refs Refs, err error) {
	err = l.talk(ctx, from, func(_ transport.UploadPackSession, offer *packp.AdvRefs) error {
		refs = refsOf(offer)
		return nil
	})
	return refs, err
}

func (l *library) clone(ctx context.Context, from address, dir string) error {
	repository, err := gogit.PlainInit(dir, true)
	if err != nil {
		return err
	}
	return l.talk(ctx, from, func(session transport.UploadPackSession, offer *packp.AdvRefs) error {
		ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
		defer cancel()
		request := packp.NewUploadPackRequestFromCapabilities(offer.Capabilities)
		request.Capabilities.Delete(capability.Sideband)
		request.Capabilities.Delete(capability.Sideband64k)
		request.Wants = slices.Collect(maps.Values(refsOf(offer).objects))
		pack, err := session.UploadPack(ctx, request)
		if err != nil {
			return err
		}
		defer pack.Close()
		err = packfile.UpdateObjectStorage(repository.Storer, pack)
		for name, object := range offer.References {
			ref := plumbing.NewHashReference(plumbing.ReferenceName(name), object)
			// A ref is a file, and its name is the remote's choice.
			if err == nil && strings.HasPrefix(name, "refs/") && ref.Name().Validate() == nil {
				err = repository.Storer.SetReference(ref)
			}
		}
		return err
	})
}

func (*library) fetch(context.Context, address, string, string) error { return errors.ErrUnsupported }
