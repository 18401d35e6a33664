// Package forge fetches and unpacks module releases from a server of the Puppet Forge's v3 API.
package forge

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/protocol/wire"
)

// Public is the address of Puppet's own Forge.
const Public = "https://forgeapi.puppet.com"

const (
	connections  = 8
	stallTimeout = time.Minute
	maxRedirects = 10
	attempts     = 3
	maxAnswer    = 32 << 20
)

var errNotFound = errors.New("not found")

// A Client asks one Forge. Goroutines may share it.
type Client struct {
	base *url.URL
	// authorization goes to base's scheme, host and port alone.
	authorization string
	env           []string
	slots         *semaphore.Weighted
}

// New makes a client. A token with no scheme of its own is a Bearer token. env adds to the process's environment, for proxies.
func New(address, token string, env []string) (*Client, error) {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the Forge's address is not a valid http or https URL")
	}
	// Puppetfiles name the web site, or the API's old name.
	if slices.Contains([]string{"forge.puppet.com", "forge.puppetlabs.com", "forgeapi.puppet.com", "forgeapi.puppetlabs.com"}, base.Host) {
		base = &url.URL{Scheme: "https", Host: strings.TrimPrefix(Public, "https://"), User: base.User}
	}
	c := &Client{base: base, authorization: strings.TrimSpace(token), env: env, slots: semaphore.NewWeighted(connections)}
	switch {
	case strings.ContainsFunc(c.authorization, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, errors.New("the Forge's token has a character that a header cannot carry")
	case c.authorization == "" && base.User != nil:
		password, _ := base.User.Password()
		c.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(base.User.Username()+":"+password))
	case c.authorization != "" && !strings.Contains(c.authorization, " "):
		c.authorization = "Bearer " + c.authorization
	}
	base.User, base.RawQuery, base.Fragment = nil, "", ""
	base.Path, base.RawPath = strings.TrimRight(base.Path, "/"), strings.TrimRight(base.RawPath, "/")
	return c, nil
}

// URL is the Forge's address, with no credentials.
func (c *Client) URL() string { return c.base.String() }

// get passes the body of a 200 answer to read. It follows redirects itself, to decide who is shown the token.
func (c *Client) get(ctx context.Context, address *url.URL, read func(io.Reader) error) error {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.slots.Release(1)
	for attempt, redirects := 1, 0; ; {
		response, err := c.send(ctx, address)
		if err != nil {
			return fmt.Errorf("%s cannot be reached: %w", address.Host, err)
		}
		if response.StatusCode == http.StatusOK {
			return errors.Join(read(response.Body), response.Body.Close())
		}
		_ = response.Body.Close()
		status, location := response.StatusCode, response.Header.Get("Location")
		next, err := address.Parse(location)
		switch {
		case status/100 == 3 && location != "" && err == nil && redirects < maxRedirects:
			address = next
			redirects++
		case (status == http.StatusTooManyRequests || status > http.StatusNotImplemented) && attempt < attempts:
			_ = await.Sleep(ctx, time.Duration(attempt*attempt)*500*time.Millisecond) // the next request reports a cancellation
			attempt++
		default:
			return c.refusal(address, status)
		}
	}
}

func (c *Client) send(ctx context.Context, address *url.URL) (*web.Response, error) {
	if address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("the Forge points to a %s URL", address.Scheme)
	}
	header := http.Header{}
	if c.authorizes(address) {
		header.Set("Authorization", c.authorization)
	}
	return web.Do(&host.Call{Ctx: ctx, Host: host.Real(), Request: wire.Request{Env: c.env}}, web.Request{
		Options: web.Options{Agent: "hoist", UseProxy: true, ValidateCerts: true},
		URL:     address.String(), Header: header, Timeout: stallTimeout,
		Follow: web.FollowNone,
	})
}

func (c *Client) authorizes(address *url.URL) bool {
	return c.authorization != "" && address.Scheme == c.base.Scheme && strings.EqualFold(address.Host, c.base.Host)
}

// refusal quotes nothing of the answer, which may repeat the token.
func (c *Client) refusal(address *url.URL, status int) error {
	text := fmt.Sprintf("%s answered %d %s", address.Host, status, http.StatusText(status))
	switch {
	case status == http.StatusNotFound:
		return errNotFound
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
		return errors.New(text)
	case c.authorizes(address):
		return errors.New(text + ", to a request with the credentials")
	}
	return errors.New(text + ". It got no token: puppet_forge_token goes only to the Forge in puppet_forge_url")
}

func (c *Client) getJSON(ctx context.Context, into any, path ...string) error {
	return c.get(ctx, c.base.JoinPath(path...), func(body io.Reader) error {
		if err := json.NewDecoder(io.LimitReader(body, maxAnswer)).Decode(into); err != nil {
			return fmt.Errorf("%s does not answer as a Forge does: %w", c.URL(), err)
		}
		return nil
	})
}
