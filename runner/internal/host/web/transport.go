package web

import (
	"io"
	"net/http"
	"time"

	"hoist/runner/internal/host"
)

// Transport lets an http.Client make its requests as the modules do: with their proxies, their trust and their timeouts.
type Transport struct {
	Host          host.Host
	ValidateCerts bool
	// Timeout bounds each wait for the network.
	Timeout time.Duration
}

// RoundTrip leaves redirects to the client, and unpacks nothing.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	own := Request{
		Options: Options{UseProxy: true, ValidateCerts: t.ValidateCerts},
		Method:  request.Method, URL: request.URL.String(), Header: request.Header, Timeout: t.Timeout, Follow: FollowNone,
	}
	if request.Body != nil {
		content, err := io.ReadAll(request.Body)
		_ = request.Body.Close()
		if err != nil {
			return nil, err
		}
		own.Body = Text(string(content))
	}
	// A server's redirect must not lead to a file of this machine.
	if request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return nil, http.ErrNotSupported
	}
	response, err := Do(host.NewCall(request.Context(), t.Host), own)
	if err != nil {
		return nil, err
	}
	response.Request = request
	return response.Response, nil
}
