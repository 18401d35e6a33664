package web

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"hoist/runner/internal/base/py/codec"
	"hoist/runner/internal/host"
)

// send makes one request on a connection of its own. net/http would rewrite the path, and refuse answers that Ansible takes.
func (k *client) send(authorization string) (*http.Response, error) {
	address, header := k.answer.URL, k.headers(authorization)
	proxy, err := k.proxy(address)
	if err != nil {
		return nil, err
	}
	if proxy != nil && proxy.userinfo != "" && !isSOCKS(*proxy) {
		header.Set("Proxy-Authorization", basic(proxy.credentials()))
	}
	target, tunnel := address.target(), http.Header{}
	switch {
	case relays(proxy, address):
		target = address.Scheme + "://" + k.ftpLogin() + address.authority() + target
	case proxy != nil:
		tunnel["Proxy-Authorization"] = header["Proxy-Authorization"]
		header.Del("Proxy-Authorization")
	}
	head, err := formatHead(k.Method, target, header)
	if err != nil {
		return nil, err
	}
	conn, err := k.connect(address, proxy, tunnel)
	if err != nil {
		return nil, err
	}
	response, err := k.converse(conn, head, header.Get("Transfer-Encoding") != "")
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	for _, cookie := range response.Header.Values("Set-Cookie") {
		k.answer.Cookies.take(cookie, address)
	}
	response.Body = closingReader{response.Body, conn}
	return response, nil
}

// ftpLogin is the part of an ftp URL that a proxy logs in with.
func (k *client) ftpLogin() string {
	if k.answer.URL.Scheme != "ftp" || !k.mayAuthenticate() {
		return ""
	}
	return url.UserPassword(k.Username, k.Password).String() + "@"
}

func (k *client) converse(conn io.ReadWriter, head string, chunked bool) (*http.Response, error) {
	out := &watchedWriter{Writer: conn}
	sendErr := k.write(out, head, chunked)
	// A server that refuses a body may answer and hang up before it has all of it.
	if sendErr != nil && (out.err == nil || errors.Is(sendErr, host.ErrDeadline)) {
		return nil, sendErr
	}
	response, err := readResponse(bufio.NewReader(conn), k.Method)
	switch {
	case err != nil:
		return nil, &ReplyError{err}
	case sendErr != nil && response.StatusCode < http.StatusMultipleChoices:
		return nil, sendErr
	}
	return response, nil
}

// watchedWriter tells a failure to write from a failure to read what was to be written.
type watchedWriter struct {
	io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	n, w.err = w.Writer.Write(p)
	return n, w.err
}

func (k *client) write(conn io.Writer, head string, chunked bool) error {
	out := bufio.NewWriterSize(conn, 32<<10)
	_, _ = out.WriteString(head) // Flush reports any failure
	if k.Body == nil {
		return out.Flush()
	}
	content, err := k.Body.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	var body io.Writer = out
	if chunked {
		body = httputil.NewChunkedWriter(out)
	}
	if sent, err := io.CopyN(body, content, k.Body.Size); err != nil {
		return fmt.Errorf("only %d of the body's %d bytes were sent: %w", sent, k.Body.Size, err)
	}
	if chunked {
		_, _ = out.WriteString("0\r\n\r\n")
	}
	return out.Flush()
}

func (k *client) headers(authorization string) http.Header {
	header := http.Header{"Host": {k.answer.URL.authority()}, "User-Agent": {cmp.Or(k.Agent, defaultAgent)}, "Accept-Encoding": {"identity"}}
	if cookies := k.answer.Cookies.header(k.answer.URL); cookies != "" {
		header.Set("Cookie", cookies)
	}
	switch {
	case k.Header.Get("Transfer-Encoding") != "":
	case k.Body != nil:
		header.Set("Content-Length", strconv.FormatInt(k.Body.Size, 10))
	case k.Method == http.MethodPost || k.Method == http.MethodPut || k.Method == http.MethodPatch:
		header.Set("Content-Length", "0")
	}
	maps.Copy(header, k.Header)
	if authorization != "" {
		header.Set("Authorization", authorization)
	}
	header.Set("Connection", "close")
	return header
}

// formatHead's errors quote no value, which may be a secret.
func formatHead(method, target string, header http.Header) (string, error) {
	if strings.ContainsFunc(target, isUnsendable) {
		return "", errUnsendable
	}
	head := method + " " + target + " HTTP/1.1\r\n"
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(header)), func(name string) bool { return name == "Host" })
	for _, name := range append([]string{"Host"}, names...) {
		if name == "" || strings.Contains(name, ":") || strings.ContainsFunc(name, isUnsendable) {
			return "", fmt.Errorf("Invalid header name %q", name)
		}
		for _, text := range header[name] {
			data, err := codec.Encode(text, "latin-1", codec.KeepBytes)
			switch {
			case err != nil:
				return "", fmt.Errorf("Invalid header value for %s: it has a character that is not Latin-1", name)
			case strings.ContainsAny(data, "\r\n\x00"):
				return "", fmt.Errorf("Invalid header value for %s: it has a line break or a NUL", name)
			}
			head += title(name) + ": " + data + "\r\n"
		}
	}
	return head + "\r\n", nil
}

// title starts each run of letters with a capital, as Python spells headers.
func title(name string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		continues := inWord
		inWord = unicode.IsLetter(r)
		if continues {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, name)
}
