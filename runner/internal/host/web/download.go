package web

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"hoist/runner/internal/base/py/codec"
	"hoist/runner/internal/host"
)

// Open starts a plain download, with the defaults of get_url. Any status but 200 is an error.
func Open(c *host.Call, address string, validateCerts bool) (io.ReadCloser, error) {
	options := Options{UseProxy: true, ValidateCerts: validateCerts, UseNetrc: true, Decompress: true}
	response, err := Do(c, Request{Options: options, URL: address, Timeout: 10 * time.Second})
	if err == nil && response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		err = errors.New(response.Summary())
	}
	if err != nil {
		return nil, fmt.Errorf("Failure downloading %s, %w", withoutLogin(address), err)
	}
	return response.Body, nil
}

// withoutLogin keeps a URL's password out of a message.
func withoutLogin(address string) string {
	return strings.Replace(address, split(address).userinfo, "", 1)
}

// Download is Open into a file, which it creates or empties.
func Download(c *host.Call, address, file string, validateCerts bool) error {
	body, err := Open(c, address, validateCerts)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	out, err := c.FS.OpenFile(file, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	if _, err = io.Copy(out, body); err != nil {
		err = fmt.Errorf("the download of %s broke off: %w", withoutLogin(address), err)
	}
	return errors.Join(err, out.Close())
}

// FileName is the name that the server gives the content, or else its URL does. It never names another folder.
func (r *Response) FileName() string {
	return r.nameOr(r.URL.Path)
}

// PlainFileName is FileName as uri has it: the URL's part is unescaped, and may be a folder's name.
func (r *Response) PlainFileName() string {
	return r.nameOr(unquote(strings.TrimRight(r.URL.Path, "/")))
}

func (r *Response) nameOr(fallback string) string {
	disposition := r.Header.Get("Content-Disposition")
	if data, _ := codec.Encode(disposition, "latin-1", codec.Strict); utf8.ValidString(data) {
		disposition = data
	}
	_, extended, _ := mime.ParseMediaType(disposition)
	for _, name := range []string{Parameter(disposition, "filename"), extended["filename"], fallback} {
		if base := path.Base(name); !strings.HasSuffix(name, "/") && base != "." && base != ".." {
			return base
		}
	}
	return "index.html"
}

func (k *client) openFile(address Address) (*http.Response, error) {
	own, _ := k.call.Process.Hostname()
	if host := address.hostname(); host != "" && host != "localhost" && host != "127.0.0.1" && !strings.EqualFold(host, own) {
		return nil, fmt.Errorf("file not on local host: the URL names the host '%s', and a path needs three slashes", host)
	}
	file, err := k.call.FS.Open(unquote(address.Path + address.query))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: file, Header: http.Header{"Content-Length": {strconv.FormatInt(info.Size(), 10)}}}, nil
}
