package lookups

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
)

func init() { template.RegisterLookup("url", eachText(fetchURL), template.Acts) }

// urlOptions fills in what the call leaves out from ansible_lookup_url_*, then the environment, then [url_lookup].
func urlOptions(c *call) (*value.Map, error) {
	options := c.Options.Clone()
	for name := range strings.FieldsSeq("force timeout http_agent force_basic_auth follow_redirects use_gssapi use_netrc " +
		"unix_socket ca_path unredirected_headers ciphers") {
		if options.At(name) != nil {
			continue
		}
		key := strings.TrimPrefix(name, "http_")
		variable := "ansible_lookup_url_" + strings.Replace(key, "unredirected", "unredir", 1)
		if v, defined, err := c.Templar.Variable(variable); err != nil {
			return nil, err
		} else if defined {
			options.Set(name, v)
		} else if v, ok := c.Templar.Settings().Option(strings.ToUpper(variable), "url_lookup", key); ok {
			options.Set(name, v)
		}
	}
	return options, nil
}

func urlRequest(options *value.Map) (request web.Request, err error) {
	seconds, err := strconv.ParseFloat(options.StrOr("timeout", "10"), 64)
	headers, isDict := options.At("headers").(*value.Map)
	switch {
	case err != nil:
		return request, errors.New("timeout must be a number of seconds")
	case !isDict && options.At("headers") != nil:
		return request, errors.New("headers must be a dict")
	case flag(options, "use_gssapi", false):
		return request, errors.New("hoist does not support use_gssapi: Kerberos needs a C library")
	}
	request = web.Request{
		Options: web.Options{
			Agent: options.StrOr("http_agent", "ansible-httpget"), Decompress: true,
			UseProxy: flag(options, "use_proxy", true), UseNetrc: flag(options, "use_netrc", true),
			ValidateCerts: flag(options, "validate_certs", true), ForceBasicAuth: flag(options, "force_basic_auth", false),
			Ciphers: splitAll(options.At("ciphers"), ","), Unredirected: splitAll(options.At("unredirected_headers"), ","),
		},
		Header: http.Header{}, Timeout: time.Duration(seconds * float64(time.Second)),
		Username: options.StrOr("username", ""), Password: options.StrOr("password", ""),
		CAPath: options.StrOr("ca_path", ""), UnixSocket: options.StrOr("unix_socket", ""),
	}
	if flag(options, "force", false) {
		request.Header.Set("Cache-Control", "no-cache")
	}
	for name, v := range headers.Fields() {
		request.Header.Set(name, value.Str(v))
	}
	switch follow := options.StrOr("follow_redirects", "urllib2"); follow {
	case "urllib2", "all", "safe", "yes", "True":
	case "none", "no", "False":
		request.Follow = web.FollowNone
	default:
		err = fmt.Errorf("follow_redirects must be all, safe, urllib2 or none, not '%s'", follow)
	}
	return request, err
}

func fetchURL(c *call, address string) (lines []any, err error) {
	options, err := urlOptions(c)
	if err != nil {
		return nil, err
	}
	request, err := urlRequest(options)
	if err != nil {
		return nil, err
	}
	request.URL = address
	err = c.Templar.Bounded(func(ctx context.Context, _ template.Limits) (err error) {
		lines, err = download(ctx, request, flag(options, "split_lines", true))
		return err
	})
	return lines, err
}

func download(ctx context.Context, request web.Request, inLines bool) ([]any, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	address := request.URL
	response, err := web.Do(host.NewCall(ctx, host.Real()), request)
	if err != nil {
		return nil, fmt.Errorf("Failed lookup url for %s : %w", address, err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("Received HTTP error for %s : %s", address, response.Summary())
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, jinja.MaxText+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("Failed lookup url for %s : %w", address, err)
	case len(body) > jinja.MaxText:
		return nil, fmt.Errorf("%s holds more than %d MiB", address, jinja.MaxText>>20)
	case inLines:
		return value.Strings(splitLines(string(body))).Items, nil
	}
	return []any{string(body)}, nil
}
