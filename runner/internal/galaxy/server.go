package galaxy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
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

	"hoist/runner/internal/nss"
)

const attempts = 4

var errNotFound = errors.New("not found")

// Server is a Galaxy server, or with no URL any web server. It is for one goroutine.
type Server struct {
	Name, URL          string
	Token              string
	Username, Password string
	// AuthURL is where Token is exchanged for an access token, as Automation Hub requires.
	AuthURL, ClientID, ClientSecret string
	IgnoreCerts                     bool
	// Timeout bounds connecting, and the wait for an answer to begin.
	Timeout time.Duration

	client      *http.Client
	accessToken string
	// endpoints map v1 and v3 to their URLs.
	endpoints map[string]string
}

func (s *Server) httpClient() *http.Client {
	if s.client == nil {
		transport := &http.Transport{
			Proxy:                 http.ProxyFromEnvironment,
			DialContext:           (&nss.Dialer{Timeout: s.Timeout}).DialContext,
			TLSHandshakeTimeout:   s.Timeout,
			ResponseHeaderTimeout: s.Timeout,
			TLSClientConfig:       &tls.Config{InsecureSkipVerify: s.IgnoreCerts},
			// An archive that is served as gzip-encoded must arrive as it is, or its checksum fails.
			DisableCompression: true,
		}
		s.client = &http.Client{Transport: transport}
	}
	return s.client
}

// get tries again when the server says that it is busy.
func (s *Server) get(ctx context.Context, address string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New(redact(err.Error()))
	}
	if err := s.authorise(request); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		response, err := s.httpClient().Do(request)
		if err != nil {
			return nil, err
		}
		status := response.StatusCode
		if status == http.StatusOK {
			return response.Body, nil
		}
		_ = response.Body.Close()
		if status == http.StatusNotFound {
			return nil, fmt.Errorf("%s: %w", redact(address), errNotFound)
		}
		if busy := status == http.StatusTooManyRequests || status > http.StatusNotImplemented; !busy || attempt == attempts {
			return nil, fmt.Errorf("%s answered %s", redact(address), response.Status)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Duration(attempt*attempt) * 500 * time.Millisecond):
		}
	}
}

// authorise gives the credentials to the server itself, and to no other that it links to.
func (s *Server) authorise(request *http.Request) error {
	own, err := url.Parse(s.URL)
	switch {
	case err != nil || own.Host != request.URL.Host || own.Scheme != request.URL.Scheme:
	case s.Username != "":
		request.SetBasicAuth(s.Username, s.Password)
	case s.AuthURL != "":
		if err := s.signIn(request.Context()); err != nil {
			return fmt.Errorf("signing in at %s failed: %w", s.AuthURL, err)
		}
		request.Header.Set("Authorization", "Bearer "+s.accessToken)
	case s.Token != "":
		request.Header.Set("Authorization", "Token "+s.Token)
	}
	return nil
}

func (s *Server) signIn(ctx context.Context) error {
	if s.accessToken != "" {
		return nil
	}
	form := url.Values{"client_id": {cmp.Or(s.ClientID, "cloud-services")}, "grant_type": {"client_credentials"}}
	if s.ClientSecret != "" {
		form.Set("client_secret", s.ClientSecret)
	}
	if s.Token != "" {
		form.Set("grant_type", "refresh_token")
		form.Set("refresh_token", s.Token)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.AuthURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := s.httpClient().Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var grant struct {
		AccessToken string `json:"access_token"`
	}
	if json.NewDecoder(response.Body).Decode(&grant) != nil || grant.AccessToken == "" {
		return fmt.Errorf("it answered %s, with no access token", response.Status)
	}
	s.accessToken = grant.AccessToken
	return nil
}

func (s *Server) getJSON(ctx context.Context, address string, into any) error {
	body, err := s.get(ctx, address)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	if err := json.NewDecoder(body).Decode(into); err != nil {
		return fmt.Errorf("%s did not answer as a Galaxy server does: %w", redact(address), err)
	}
	return nil
}

// download saves a URL as a file, and checks its SHA-256 if one is given.
func (s *Server) download(ctx context.Context, address, path, checksum string) error {
	body, err := s.get(ctx, address)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, hash), body)
	if err = errors.Join(err, file.Close()); err == nil && checksum != "" && !strings.EqualFold(hex.EncodeToString(hash.Sum(nil)), checksum) {
		err = fmt.Errorf("%s does not have the checksum that the server gave for it", redact(address))
	}
	return err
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
