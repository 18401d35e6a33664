package scm

import (
	"context"
	"crypto/tls"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	gitdaemon "github.com/go-git/go-git/v5/plumbing/transport/git"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"hoist/runner/internal/module/web"
	"hoist/runner/internal/nss"
)

const connectTimeout = 30 * time.Second

// go-git's own clients keep connections, names and trusted authorities for the life of the process.
func init() {
	overHTTP := githttp.NewClient(&http.Client{Transport: unpooled{}})
	client.InstallProtocol("http", overHTTP)
	client.InstallProtocol("https", overHTTP)
	client.InstallProtocol("git", daemonClient{gitdaemon.DefaultClient})
}

// unpooled makes each request as a new process would.
type unpooled struct{}

func (unpooled) RoundTrip(request *http.Request) (*http.Response, error) {
	once := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&nss.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout, DisableKeepAlives: true,
	}
	proxy, _ := once.Proxy(request) // RoundTrip reports a bad one
	if request.URL.Scheme == "https" || proxy != nil && proxy.Scheme == "https" {
		once.TLSClientConfig = &tls.Config{RootCAs: web.Authorities(os.Getenv)}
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
