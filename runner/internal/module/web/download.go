package web

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/module"
)

// Open starts a plain download, with the defaults of get_url. Any status but 200 is an error.
func Open(c *module.Call, address string, validateCerts bool) (io.ReadCloser, error) {
	options := Options{Agent: "ansible-httpget", UseProxy: true, ValidateCerts: validateCerts, UseNetrc: true, Decompress: true}
	response, err := Do(c, Request{Options: options, URL: address, Timeout: 10 * time.Second})
	if err == nil && response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		err = errors.New(response.Summary())
	}
	if err != nil {
		return nil, fmt.Errorf("Failure downloading %s, %w", address, err)
	}
	return response.Body, nil
}

// Download is Open into a file, which it creates or empties.
func Download(c *module.Call, address, file string, validateCerts bool) error {
	body, err := Open(c, address, validateCerts)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	if _, err = io.Copy(out, body); err != nil {
		err = fmt.Errorf("the download of %s broke off: %w", address, err)
	}
	return errors.Join(err, out.Close())
}

// FileName is the name that the server gives the content, or else its URL does. It never names another folder.
func (r *Response) FileName() string {
	_, given, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
	for _, name := range []string{given["filename"], r.URL.EscapedPath()} {
		if base := path.Base(name); !strings.HasSuffix(name, "/") && base != "." && base != ".." {
			return base
		}
	}
	return "index.html"
}

func openFile(address *url.URL) (*http.Response, error) {
	file, err := os.Open(address.Path)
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
