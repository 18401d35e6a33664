package galaxy

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

// maxPage bounds one answer of the API.
const maxPage = 64 << 20

// Server is a Galaxy server, or with no URL any web server. It is for one goroutine.
type Server struct {
	Name, URL          string
	Token              string
	Username, Password string
	// AuthURL is where Token is exchanged for an access token, as Automation Hub requires.
	AuthURL, ClientID, ClientSecret string
	IgnoreCerts                     bool
	// Timeout bounds connecting, and each silence after that.
	Timeout time.Duration

	grant grant
	// pause is the longest wait before the first retry, if it is not firstPause.
	pause time.Duration
	// endpoints map v1 and v3 to their URLs.
	endpoints map[string]string
	// silent is set once the server has used up every retry on timeouts, so that it costs that time only once.
	silent error
}

// statusError is an answer other than 200.
type statusError struct {
	address, status string
	code            int
}

func (e *statusError) Error() string { return redact(e.address) + " answered " + e.status }

func isNotFound(err error) bool {
	refusal, ok := errors.AsType[*statusError](err)
	return ok && refusal.code == http.StatusNotFound
}

func (s *Server) get(ctx context.Context, address string) (response *http.Response, err error) {
	err = s.retry(ctx, func() error {
		response, err = s.getOnce(ctx, address) //nolint:bodyclose // the caller does
		return err
	})
	return response, err
}

func (s *Server) getOnce(ctx context.Context, address string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New(redact(err.Error()))
	}
	if err := s.authorise(request); err != nil {
		return nil, err
	}
	return s.send(request)
}

func (s *Server) send(request *http.Request) (*http.Response, error) {
	response, err := s.httpClient().Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, &statusError{address: request.URL.String(), status: response.Status, code: response.StatusCode}
	}
	return response, nil
}

// copyBody reads an answer to its end.
func copyBody(to io.Writer, body io.Reader, address string) error {
	_, err := io.Copy(to, body)
	switch {
	case isTimeout(err):
		return fmt.Errorf("%s stopped sending, and timed out", redact(address))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s was cut short", redact(address))
	case err != nil:
		return fmt.Errorf("%s could not be fetched: %w", redact(address), err)
	}
	return nil
}

func (s *Server) getJSON(ctx context.Context, address string, into any) error {
	response, err := s.get(ctx, address)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body := response.Body
	// Some proxies compress unasked.
	if strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") {
		body, err = gzip.NewReader(body)
		if err != nil {
			return fmt.Errorf("%s did not answer in gzip, as it said: %w", redact(address), err)
		}
	}
	var page bytes.Buffer
	if err := copyBody(&page, http.MaxBytesReader(nil, body, maxPage), address); err != nil {
		return err
	}
	if err := json.Unmarshal(page.Bytes(), into); err != nil {
		return fmt.Errorf("%s did not answer as a Galaxy server does: %w", redact(address), err)
	}
	return nil
}

// download saves a URL as a file, and checks its SHA-256 if one is given.
func (s *Server) download(ctx context.Context, address, path, checksum string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	response, err := s.get(ctx, address)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		err = copyBody(io.MultiWriter(file, hash), response.Body, address)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if checksum != "" && !strings.EqualFold(hex.EncodeToString(hash.Sum(nil)), checksum) {
		return fmt.Errorf("%s does not have the checksum that the server gave for it", redact(address))
	}
	return nil
}

// localArchive returns the path of an archive that is named by a path or a URL, and downloads it to spare if need be.
func (in *Installer) localArchive(ctx context.Context, source, spare string) (string, error) {
	if address, err := url.Parse(source); err == nil && address.Scheme == "file" {
		return address.Path, nil
	}
	if !strings.Contains(source, "://") {
		return source, nil
	}
	return spare, in.Web.download(ctx, source, spare, "")
}
