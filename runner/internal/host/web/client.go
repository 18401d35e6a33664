// Package web is the client that modules fetch URLs with: http, https, ftp and file.
package web

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"hoist/runner/internal/host"
)

// Options are the parameters that the modules which fetch URLs share. A module embeds them in its own.
type Options struct {
	Agent          string   `arg:"http_agent" default:"ansible-httpget" doc:"The User-Agent header."`
	UseProxy       bool     `arg:"use_proxy" default:"true" doc:"Honour http_proxy, https_proxy and no_proxy."`
	ValidateCerts  bool     `arg:"validate_certs" default:"true" doc:"Check the server's certificate."`
	ClientCert     string   `arg:"client_cert,path" doc:"A PEM certificate to present. The file may hold its key too."`
	ClientKey      string   `arg:"client_key,path" doc:"The PEM key of client_cert."`
	Ciphers        []string `arg:"ciphers" doc:"The TLS 1.2 cipher suites to offer, as an OpenSSL cipher list. It may set @SECLEVEL."`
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
	Follow             Follow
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
	URL Address
	// Cookies are those set by any answer on the way.
	Cookies Cookies
}

// Summary is the phrase that results show as msg.
func (r *Response) Summary() string {
	if r.StatusCode >= http.StatusMultipleChoices {
		_, reason, _ := strings.Cut(r.Status, " ")
		return fmt.Sprintf("HTTP Error %d: %s", r.StatusCode, reason)
	}
	return "OK (" + cmp.Or(r.Header.Get("Content-Length"), "unknown") + " bytes)"
}

const defaultAgent = "ansible-httpget"

// client is the state of one Request as it moves from hop to hop.
type client struct {
	Request
	call *host.Call
	// home is the address that the credentials are meant for.
	home   Address
	visits map[Address]int
	answer Response
}

// OnlyAsks reports whether a method is one that changes nothing. A preview sends no other.
func OnlyAsks(method string) bool { return method == http.MethodGet || method == http.MethodHead }

// IsLocal reports whether a URL names a file of this machine.
func IsLocal(url string) bool {
	address, err := parseURL(url)
	return err == nil && address.Scheme == "file"
}

// Do sends a request. The error is nil whenever a server answered.
func Do(c *host.Call, request Request) (*Response, error) {
	address, err := parseURL(request.URL)
	if err != nil {
		return nil, err
	}
	k := &client{Request: request, call: c, home: address, visits: map[Address]int{}, answer: Response{URL: address}}
	k.Method, k.Header = cmp.Or(k.Method, http.MethodGet), k.Header.Clone()
	if !OnlyAsks(k.Method) && c.Previewing() {
		return nil, c.Unforeseeable("sends a " + k.Method + " request")
	}
	k.findCredentials()
	for {
		k.answer.Response, err = k.exchange() //nolint:bodyclose // the caller closes the last
		if err != nil {
			return nil, err
		}
		if !k.redirect() {
			return &k.answer, k.unpack()
		}
		_ = k.answer.Body.Close()
	}
}

// exchange makes one hop, and answers one challenge.
func (k *client) exchange() (*http.Response, error) {
	switch address := k.answer.URL; address.Scheme {
	case "file":
		return k.openFile(address)
	case "ftp":
		if proxy, err := k.proxy(address); proxy == nil && err == nil {
			return k.retrieve(address)
		}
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
