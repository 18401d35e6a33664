package network

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/web"
	"hoist/runner/internal/value"
)

// URIParams are the uri module's parameters.
type URIParams struct {
	URL           string     `arg:"url,required" doc:"The URL to ask."`
	Method        string     `arg:"method" default:"GET" doc:"The HTTP method."`
	Headers       *value.Map `arg:"headers" null:"checked" doc:"Headers to send."`
	Body          any        `arg:"body" doc:"What to send: text, or data for body_format to encode."`
	BodyFormat    string     `arg:"body_format" default:"raw" choices:"form-urlencoded,json,raw,form-multipart" doc:"How body is encoded. It also sets Content-Type."`
	Src           string     `arg:"src,path" doc:"A file to send as the body."`
	RemoteSrc     bool       `arg:"remote_src" doc:"src, and the files of a multipart body, are on the host and not on the controller."`
	StatusCodes   []int      `arg:"status_code" default:"200" doc:"The statuses that count as success."`
	ReturnContent bool       `arg:"return_content" doc:"Return the response's text as content. JSON is returned as json in any case."`
	Dest          string     `arg:"dest,path" doc:"A file, or a folder, to save the response in."`
	Force         bool       `arg:"force" doc:"Ask past caches, and whatever the date of dest."`
	Creates       string     `arg:"creates,path" doc:"Do nothing if this path exists."`
	Removes       string     `arg:"removes,path" doc:"Do nothing unless this path exists."`
	Follow        string     `arg:"follow_redirects" default:"safe" choices:"all,no,none,safe,urllib2,yes" doc:"Which redirects to follow. safe follows those of GET and HEAD, and urllib2 those of POST too."`
	Timeout       int        `arg:"timeout" default:"30" doc:"Seconds to wait for the server at any one time."`
	Username      string     `arg:"url_username" alias:"user" doc:"The user, for basic or digest authentication."`
	Password      string     `arg:"url_password,secret" alias:"password" doc:"That user's password."`
	CAPath        string     `arg:"ca_path,path" doc:"A PEM file of the only authorities to trust."`
	UnixSocket    string     `arg:"unix_socket,path" doc:"Connect to this socket, and not to the URL's host."`
	web.Options
	fsutil.Attrs
}

type uriResult struct {
	Headers *value.Map `out:",inline"`
	module.Result
	Status        int        `out:"status"`
	URL           string     `out:"url"`
	Redirected    bool       `out:"redirected"`
	Elapsed       int        `out:"elapsed"`
	Cookies       *value.Map `out:"cookies,omitempty"`
	CookiesString *string    `out:"cookies_string,omitempty"`
	Content       *string    `out:"content,omitempty"`
	JSON          *any       `out:"json,omitempty"`
	Path          string     `out:"path,omitempty"`
	*fsutil.Info
}

func init() {
	module.Define(modspec.Spec{
		Name: "uri", Summary: "Sends an HTTP request from a host.", Traits: modspec.NoCheckMode,
		Rules: modspec.Rules{Exclusive: [][]string{{"body", "src"}}},
	}, uri)
}

func uri(c *module.Call, p *URIParams) (any, error) {
	switch {
	case p.Creates != "" && fsutil.Exists(p.Creates):
		return value.NewMap("changed", false, "stdout", "skipped, since '"+p.Creates+"' exists"), nil
	case p.Removes != "" && !fsutil.Exists(p.Removes):
		return value.NewMap("changed", false, "stdout", "skipped, since '"+p.Removes+"' does not exist"), nil
	}
	request, err := p.request(c)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	r := &uriResult{Status: -1, URL: p.URL}
	if p.ReturnContent {
		r.Content = new("")
	}
	if response, failure := web.Do(c, request); failure != nil {
		r.Msg = module.Describe(requestFailed(failure))
	} else {
		err = p.receive(c, response, r)
	}
	if r.Elapsed = elapsed(start); err == nil && !slices.Contains(p.StatusCodes, r.Status) {
		err = fmt.Errorf("Status code was %d and not %s: %s", r.Status, value.Repr(value.From(p.StatusCodes)), r.Msg)
	}
	return r, err
}

func (p *URIParams) request(c *module.Call) (request web.Request, err error) {
	method := strings.ToUpper(p.Method)
	if method == "" || strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return request, fmt.Errorf("the method must be a single word, like GET or POST, not '%s'", p.Method)
	}
	if err := p.Validate(); err != nil {
		return request, err
	}
	request = web.Request{
		Options: p.Options, Method: method, URL: p.URL, Header: headersFor(p.Headers, p.Dest, p.Force), Follow: p.follows,
		Username: p.Username, Password: p.Password, Timeout: seconds(p.Timeout), CAPath: p.CAPath, UnixSocket: p.UnixSocket,
	}
	request.Body, err = p.encode(c, request.Header)
	return request, err
}

func (p *URIParams) follows(method string) bool {
	safe := method == http.MethodGet || method == http.MethodHead
	return map[string]bool{"all": true, "yes": true, "safe": safe, "urllib2": safe || method == http.MethodPost}[p.Follow]
}

func (p *URIParams) receive(c *module.Call, response *web.Response, r *uriResult) error {
	defer func() { _ = response.Body.Close() }()
	r.describe(response)
	kind, terms, _ := mime.ParseMediaType(strings.Split(response.Header.Get("Content-Type"), ",")[0])
	subtype := kind[strings.LastIndexAny(kind, "/+")+1:]
	isJSON := subtype == "json" || subtype == "javascript"
	var body io.Reader = response.Body
	if isJSON || p.ReturnContent {
		data, err := io.ReadAll(body)
		if err != nil {
			return fmt.Errorf("HTTP Error while fetching %s: %w", r.URL, err)
		}
		text := decodeText(data, terms["charset"])
		if body = bytes.NewReader(data); p.ReturnContent {
			r.Content = &text
		}
		if isJSON {
			if parsed, err := value.ParseJSON(text); err == nil {
				r.JSON = &parsed
			}
		}
	}
	if p.Dest == "" {
		return nil
	}
	return p.store(c, response, body, r)
}

func (p *URIParams) store(c *module.Call, response *web.Response, body io.Reader, r *uriResult) (err error) {
	s := &saving{dest: p.Dest, options: fsutil.WriteOptions{Attrs: &p.Attrs}}
	if fsutil.IsDir(p.Dest) {
		s.dest = filepath.Join(p.Dest, response.FileName())
	}
	if slices.Contains(p.StatusCodes, r.Status) && r.Status != http.StatusNotModified {
		err = s.save(c, body)
	}
	r.Changed, r.Path, r.Info = s.changed, s.dest, fsutil.Describe(c, s.dest)
	return err
}

func (r *uriResult) describe(response *web.Response) {
	r.Status, r.Msg, r.URL, r.Redirected = response.StatusCode, response.Summary(), response.URL.String(), response.Redirected
	headers := map[string]string{}
	for name, values := range response.Header {
		// A server does not get to say how the task went, or to set variables.
		name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
		reserved := strings.Fields("failed skipped unreachable rc warnings deprecations exception results diff json content")
		if !slices.Contains(reserved, name) && !strings.HasPrefix(strings.TrimLeft(name, "_"), "ansible_") {
			headers[name] = strings.Join(values, ", ")
		}
	}
	if len(response.TransferEncoding) > 0 {
		headers["transfer_encoding"] = strings.Join(response.TransferEncoding, ", ")
	}
	if location, err := response.Location(); err == nil {
		headers["location"] = location.String()
	}
	r.Headers, _ = value.From(headers).(*value.Map)
	r.Cookies = value.NewMap()
	for _, cookie := range response.Cookies {
		r.Cookies.Set(cookie.Name, cookie.Value)
	}
	var pairs []string
	for name, v := range r.Cookies.Fields() {
		pairs = append(pairs, name+"="+value.Str(v))
	}
	r.CookiesString = new(strings.Join(pairs, "; "))
}

// decodeText converts Latin-1. Any other content is passed on byte for byte.
func decodeText(data []byte, charset string) string {
	if !slices.Contains([]string{"iso-8859-1", "latin1", "latin-1"}, strings.ToLower(charset)) {
		return string(data)
	}
	runes := make([]rune, len(data))
	for i, b := range data {
		runes[i] = rune(b)
	}
	return string(runes)
}
