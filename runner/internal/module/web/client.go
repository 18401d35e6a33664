// Package web is the client that modules fetch URLs with: http, https, ftp and file.
package web

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/module"
)

// Options are the parameters that the modules which fetch URLs share. A module embeds them in its own.
type Options struct {
	Agent          string   `arg:"http_agent" default:"ansible-httpget" doc:"The User-Agent header."`
	UseProxy       bool     `arg:"use_proxy" default:"true" doc:"Honour http_proxy, https_proxy and no_proxy."`
	ValidateCerts  bool     `arg:"validate_certs" default:"true" doc:"Check the server's certificate."`
	ClientCert     string   `arg:"client_cert,path" doc:"A PEM certificate to present. The file may hold its key too."`
	ClientKey      string   `arg:"client_key,path" doc:"The PEM key of client_cert."`
	Ciphers        []string `arg:"ciphers" doc:"The TLS 1.2 cipher suites to offer, by their OpenSSL names. Groups such as HIGH are refused."`
	ForceBasicAuth bool     `arg:"force_basic_auth" doc:"Send the credentials at once, without waiting to be asked."`
	UseNetrc       bool     `arg:"use_netrc" default:"true" doc:"Take credentials from ~/.netrc if no others are given."`
	UseGSSAPI      bool     `arg:"use_gssapi" refuse:"Kerberos needs a C library that the agent does not link" doc:"Authenticate with Kerberos."`
	Unredirected   []string `arg:"unredirected_headers" null:"checked" doc:"Headers that are not sent on after a redirect."`
	Decompress     bool     `arg:"decompress" default:"true" doc:"Unpack a response whose Content-Encoding is gzip."`
}

// Request is one fetch, with the redirects and challenges that it leads to.
type Request struct {
	Options
	Method, URL        string
	Header             http.Header
	Body               *Body
	Username, Password string
	// Timeout bounds each wait for the network, and not the whole transfer.
	Timeout            time.Duration
	CAPath, UnixSocket string
	// Follow reports whether a redirect of the given method is followed. Nil follows all.
	Follow func(method string) bool
}

// Body is content that can be sent again, after a challenge or a redirect.
type Body struct {
	Size int64
	Open func() (io.ReadCloser, error)
}

// Text makes a body of text.
func Text(text string) *Body {
	return &Body{int64(len(text)), func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
}

// Response is the last answer, whatever its status. The caller closes its Body.
type Response struct {
	*http.Response
	// URL is where the redirects led.
	URL        *url.URL
	Redirected bool
	// Cookies are those set by any answer on the way.
	Cookies []*http.Cookie
}

// Summary is the phrase that results show as msg.
func (r *Response) Summary() string {
	if r.StatusCode >= http.StatusMultipleChoices {
		_, reason, _ := strings.Cut(r.Status, " ")
		return fmt.Sprintf("HTTP Error %d: %s", r.StatusCode, reason)
	}
	return "OK (" + cmp.Or(r.Header.Get("Content-Length"), "unknown") + " bytes)"
}

const maxRedirects = 10

// client is the state of one Request as it moves from hop to hop.
type client struct {
	Request
	call      *module.Call
	transport *http.Transport
	jar       http.CookieJar
	// home is the only host that is given the credentials.
	home   string
	answer Response
}

// Do sends a request. The error is nil whenever a server answered.
func Do(c *module.Call, request Request) (*Response, error) {
	address, err := parseURL(request.URL)
	if err != nil {
		return nil, err
	}
	k := &client{Request: request, call: c, home: address.Hostname(), answer: Response{URL: address}}
	k.jar, _ = cookiejar.New(nil)
	k.Method, k.Header = cmp.Or(k.Method, http.MethodGet), k.Header.Clone()
	k.transport = k.newTransport()
	k.findCredentials(address)
	for range maxRedirects + 1 {
		if k.answer.Response, err = k.exchange(); err != nil { //nolint:bodyclose // the caller closes the last
			return nil, err
		}
		next := k.redirect()
		if next == nil {
			return &k.answer, k.unpack()
		}
		_ = k.answer.Body.Close()
		if !slices.Contains([]string{"http", "https", "ftp"}, next.Scheme) {
			return nil, fmt.Errorf("the server redirects to %s, which is not allowed", next.Redacted())
		}
		k.answer.URL, k.answer.Redirected = next, true
	}
	return nil, fmt.Errorf("the server still redirects after %d times", maxRedirects)
}

func parseURL(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		if strings.Contains(text, "@") { // even the cause may quote a part of the password
			return nil, errors.New("the URL is not valid: characters such as # / ? and % in its user or password must be percent-encoded")
		}
		// The whole error would repeat the URL.
		return nil, fmt.Errorf("the URL is not valid: %w", errors.Unwrap(err))
	}
	if !slices.Contains([]string{"http", "https", "ftp", "file"}, address.Scheme) {
		return nil, fmt.Errorf("unknown url type: '%s' must start with http://, https://, ftp:// or file://", text)
	}
	return address, nil
}

// exchange makes one hop, and answers one challenge.
func (k *client) exchange() (*http.Response, error) {
	switch address := k.answer.URL; address.Scheme {
	case "file":
		return openFile(address)
	case "ftp":
		if proxy, _ := k.proxy(&http.Request{URL: address}); proxy != nil {
			return nil, errors.New("hoist cannot fetch an ftp URL through ftp_proxy")
		}
		return k.retrieve(address)
	}
	response, err := k.send(k.offer())
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	proof := k.meet(response.Header.Values("WWW-Authenticate"))
	if proof == "" {
		return response, nil
	}
	_ = response.Body.Close()
	return k.send(proof)
}

func (k *client) send(authorization string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(k.call.Ctx, k.Method, k.answer.URL.String(), nil)
	if err != nil {
		return nil, err
	}
	if err := k.prepareTLS(request); err != nil {
		return nil, err
	}
	request.Header = http.Header{"User-Agent": {k.Agent}, "Accept-Encoding": {"identity"}}
	for name, values := range k.Header {
		request.Header[name] = values
	}
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	for _, cookie := range k.jar.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	if k.Body != nil && k.Body.Size > 0 {
		if request.Body, err = k.Body.Open(); err != nil {
			return nil, err
		}
		request.ContentLength = k.Body.Size
	}
	response, err := k.transport.RoundTrip(request)
	if err == nil {
		k.jar.SetCookies(request.URL, response.Cookies())
		k.answer.Cookies = append(k.answer.Cookies, response.Cookies()...)
	}
	return response, err
}

// redirect returns where to go next, if anywhere, and reshapes the request for it as browsers do.
func (k *client) redirect() *url.URL {
	status, location := k.answer.StatusCode, k.answer.Header.Get("Location")
	next, err := k.answer.URL.Parse(strings.ReplaceAll(location, " ", "%20"))
	if err != nil || location == "" || !slices.Contains([]int{301, 302, 303, 307, 308}, status) || k.Follow != nil && !k.Follow(k.Method) {
		return nil
	}
	for _, name := range k.Unredirected {
		k.Header.Del(name)
	}
	if status < http.StatusTemporaryRedirect {
		k.Body = nil
		k.Header.Del("Content-Type")
		if k.Method != http.MethodHead && (status != http.StatusMovedPermanently || k.Method == http.MethodPost) {
			k.Method = http.MethodGet
		}
	}
	return next
}

type closingReader struct {
	io.Reader
	io.Closer
}

func (k *client) unpack() error {
	if !k.Decompress || !strings.EqualFold(k.answer.Header.Get("Content-Encoding"), "gzip") {
		return nil
	}
	switch unpacked, err := gzip.NewReader(k.answer.Body); {
	case err == nil:
		k.answer.Body = closingReader{unpacked, k.answer.Body}
	case !errors.Is(err, io.EOF):
		_ = k.answer.Body.Close()
		return fmt.Errorf("the response says that it is gzip, and is not: %w", err)
	}
	return nil
}
