package network

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

// URIParams are the uri module's parameters.
type URIParams struct {
	URL           string     `arg:"url,required" doc:"The URL to ask."`
	Method        string     `arg:"method" default:"GET" doc:"The HTTP method."`
	Headers       *value.Map `arg:"headers" null:"checked" doc:"Headers to send."`
	Body          any        `arg:"body" doc:"What to send: text, or data for body_format to encode."`
	BodyFormat    string     `arg:"body_format" default:"raw" choices:"form-urlencoded,json,raw,form-multipart" doc:"How body is encoded. It also sets Content-Type."`
	Src           string     `arg:"src,path" use:"maybe_sent" doc:"A file to send as the body."`
	RemoteSrc     bool       `arg:"remote_src" use:"source_on_host" doc:"src, and the files of a multipart body, are on the host and not on the controller."`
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

func init() {
	module.Define(modspec.Spec{
		Name: "uri", Summary: "Sends an HTTP request from a host.", Traits: modspec.NoCheckMode,
		Rules: modspec.Rules{Exclusive: [][]string{{"body", "src"}}},
	}, uri)
}

func uri(c *host.Call, p *URIParams) (any, error) {
	switch {
	case p.Creates != "" && c.FS.Exists(p.Creates):
		return value.NewMap("changed", false, "stdout", "skipped, since '"+p.Creates+"' exists"), nil
	case p.Removes != "" && !c.FS.Exists(p.Removes):
		return value.NewMap("changed", false, "stdout", "skipped, since '"+p.Removes+"' does not exist"), nil
	}
	request, err := p.request(c)
	if err != nil {
		return nil, err
	}
	if c.Previewing() && !web.OnlyAsks(request.Method) && p.Dest != "" && !c.FS.IsDir(p.Dest) {
		c.Obscure(p.Dest)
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
	r.Elapsed = elapsed(start)
	if c.Previewing() {
		c.Varies(r.varying()...)
	}
	if err == nil && !slices.Contains(p.StatusCodes, r.Status) {
		err = fmt.Errorf("Status code was %d and not %s: %s", r.Status, value.Repr(value.From(p.StatusCodes)), r.Msg)
	}
	return r, err
}

func (p *URIParams) request(c *host.Call) (request web.Request, err error) {
	method := strings.ToUpper(p.Method)
	if method == "" || strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return request, fmt.Errorf("the method must be a single word, like GET or POST, not '%s'", p.Method)
	}
	if err := p.Validate(); err != nil {
		return request, err
	}
	request = web.Request{
		Options: p.Options, Method: method, URL: p.URL, Header: headersFor(c.FS, p.Headers, p.Dest, p.Force), Follow: web.Follow(p.Follow),
		Username: p.Username, Password: p.Password, Timeout: seconds(p.Timeout), CAPath: p.CAPath, UnixSocket: p.UnixSocket,
	}
	request.Body, err = p.encode(c, request.Header)
	return request, err
}

func (p *URIParams) receive(c *host.Call, response *web.Response, r *uriResult) error {
	defer func() { _ = response.Body.Close() }()
	r.describe(response)
	var body io.Reader = response.Body
	if contentType := response.Header.Get("Content-Type"); isJSON(contentType) || p.ReturnContent {
		data, err := io.ReadAll(body)
		if err != nil {
			return fmt.Errorf("HTTP Error while fetching %s: %w", r.URL, connectionFailed(err))
		}
		if err := r.setContent(string(data), contentType); err != nil {
			return fmt.Errorf("cannot read the response in the charset that it declares: %w", err)
		}
		body = bytes.NewReader(data)
	}
	if p.Dest == "" {
		return nil
	}
	return p.store(c, response, body, r)
}

func (p *URIParams) store(c *host.Call, response *web.Response, body io.Reader, r *uriResult) (err error) {
	s := &saving{dest: p.Dest, options: fsutil.WriteOptions{Attrs: &p.Attrs}}
	if c.FS.IsDir(p.Dest) {
		s.dest = tree.Join(p.Dest, response.PlainFileName())
	}
	if slices.Contains(p.StatusCodes, r.Status) && r.Status != http.StatusNotModified {
		// As in Ansible, any answer that is saved counts as a change, even to the same content.
		err = s.save(c, body)
		r.Changed = err == nil
	}
	r.Path, r.Info = s.dest, fsutil.Describe(c, s.dest)
	return err
}
