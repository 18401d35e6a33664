package scm

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/http"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	gitdaemon "github.com/go-git/go-git/v5/plumbing/transport/git"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"golang.org/x/net/http/httpproxy"

	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/web"
)

const connectTimeout = 30 * time.Second

// go-git's own client of git:// resolves names as only Go does. The Puppet deploy uses this one too.
func init() { client.InstallProtocol("git", daemonClient{gitdaemon.DefaultClient}) }

func clientFor(endpoint *transport.Endpoint, getenv func(string) string) transport.Transport {
	if endpoint.Protocol == "git" {
		return daemonClient{gitdaemon.DefaultClient}
	}
	return githttp.NewClient(&http.Client{Transport: unpooled{getenv}})
}

// unpooled makes each request as a new process would, in the task's environment.
type unpooled struct{ getenv func(string) string }

func (u unpooled) RoundTrip(request *http.Request) (*http.Response, error) {
	setting := func(name string) string { return cmp.Or(u.getenv(name), u.getenv(strings.ToUpper(name))) }
	proxies := httpproxy.Config{HTTPProxy: setting("http_proxy"), HTTPSProxy: setting("https_proxy"), NoProxy: setting("no_proxy")}
	proxy, err := proxies.ProxyFunc()(request.URL)
	if err != nil {
		return nil, err
	}
	once := &http.Transport{
		Proxy: http.ProxyURL(proxy), DialContext: (&nss.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout, DisableKeepAlives: true,
	}
	if request.URL.Scheme == "https" || proxy != nil && proxy.Scheme == "https" {
		once.TLSClientConfig = &tls.Config{RootCAs: web.Authorities(host.Real().FS, u.getenv)}
	}
	return once.RoundTrip(request)
}

// daemonClient looks up the host for go-git's client of git://, which takes no dialer.
type daemonClient struct{ transport.Transport }

func (d daemonClient) NewUploadPackSession(endpoint *transport.Endpoint, auth transport.AuthMethod) (transport.UploadPackSession, error) {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	host, err := nss.ForGo(ctx, strings.Trim(endpoint.Host, "[]"))
	if err != nil {
		return nil, err
	}
	found := *endpoint
	found.Host = host
	return d.Transport.NewUploadPackSession(&found, auth)
}
