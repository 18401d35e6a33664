package network

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"hoist/runner/internal/base/py/codec"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/module"
)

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

func (r *uriResult) describe(response *web.Response) {
	r.Status, r.Msg = response.StatusCode, response.Summary()
	asked, succeeded := r.URL, r.Status < http.StatusMultipleChoices
	if succeeded {
		r.URL = response.URL.String()
	}
	r.Redirected = r.URL != asked
	headers := map[string]string{}
	for name, values := range response.Header {
		// A server does not get to say how the task went, or to set variables.
		name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
		reserved := strings.Fields("failed skipped unreachable rc warnings deprecations exception results diff json content")
		if !succeeded {
			values = values[len(values)-1:] // plays that pass on the set_cookie of a 302 rely on it
		}
		if !slices.Contains(reserved, name) && !strings.HasPrefix(strings.TrimLeft(name, "_"), "ansible_") {
			headers[name] = strings.Join(values, ", ")
		}
	}
	if location, given := headers["location"]; given {
		headers["location"] = web.Resolve(asked, location)
	}
	r.Headers, _ = value.From(headers).(*value.Map)
	r.Cookies = value.NewMap()
	for _, cookie := range response.Cookies {
		if cookie.Value == nil {
			r.Cookies.Set(cookie.Name, nil)
		} else {
			r.Cookies.Set(cookie.Name, *cookie.Value)
		}
	}
	r.CookiesString = new(response.Cookies.String())
}

// varying names the fields that may differ when the same request is made again: all but the headers that describe the content.
func (r *uriResult) varying() []string {
	keys := []string{"elapsed"}
	steady := strings.Fields("accept_ranges connection content_disposition content_encoding content_length content_type etag last_modified location server vary")
	for name := range r.Headers.Fields() {
		if !slices.Contains(steady, name) {
			keys = append(keys, name)
		}
	}
	if r.Cookies.Len() > 0 {
		keys = append(keys, "cookies", "cookies_string")
	}
	return keys
}

// first takes one of the values of a header that came twice.
func first(list string) string {
	item, _, _ := strings.Cut(list, ",")
	return strings.TrimSpace(item)
}

func isJSON(contentType string) bool {
	kind, _, _ := strings.Cut(contentType, ";")
	subtype := strings.ToLower(first(kind))
	subtype = subtype[strings.LastIndexAny(subtype, "/+")+1:]
	return subtype == "json" || subtype == "javascript"
}

func (r *uriResult) setContent(data, contentType string) error {
	if data == "" {
		return nil
	}
	charset := cmp.Or(strings.Trim(first(web.Parameter(contentType, "charset")), `"'`), "utf-8")
	text, err := codec.Decode(data, charset, codec.KeepBytes)
	if err != nil {
		// Stray bytes do no harm in a text that is not returned, such as a script that goes to dest.
		if r.Content == nil && isOtherThanJSON(data, charset) {
			return nil
		}
		return err
	}
	if r.Content != nil {
		r.Content = &text
	}
	if !isJSON(contentType) {
		return nil
	}
	if parsed, err := value.ParsePythonJSON(text, true); err == nil {
		r.JSON = &parsed
	}
	return nil
}

func isOtherThanJSON(data, charset string) bool {
	text, err := codec.Decode(data, charset, codec.Replace)
	if err != nil {
		return false
	}
	_, err = value.ParsePythonJSON(text, true)
	return err != nil
}
