package galaxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// grant is what signing in gave.
type grant struct {
	Token   string  `json:"access_token"`
	Type    string  `json:"token_type"`
	Seconds float64 `json:"expires_in"`
	since   time.Time
}

// usable gives a token up well before it expires.
func (g grant) usable() bool {
	return g.Token != "" && (g.Seconds == 0 || time.Since(g.since).Seconds() < g.Seconds*2/3)
}

// sameServer also allows the step from http to https on the usual ports.
func sameServer(own, other *url.URL) bool {
	place := func(address *url.URL) string {
		usual := map[string]string{"http": "80", "https": "443"}[address.Scheme]
		return address.Scheme + ":" + cmp.Or(address.Port(), usual)
	}
	from, to := place(own), place(other)
	return strings.EqualFold(own.Hostname(), other.Hostname()) && (from == to || from == "http:80" && to == "https:443")
}

// authorise gives the credentials to the server itself, and to no other that it links to.
func (s *Server) authorise(request *http.Request) error {
	own, err := url.Parse(s.URL)
	switch {
	case err != nil || !sameServer(own, request.URL):
	case s.Username != "":
		request.SetBasicAuth(s.Username, s.Password)
	case s.AuthURL != "":
		if err := s.signIn(request.Context()); err != nil {
			return signInError(s.AuthURL, err)
		}
		request.Header.Set("Authorization", cmp.Or(s.grant.Type, "Bearer")+" "+s.grant.Token)
	case s.Token != "":
		request.Header.Set("Authorization", "Token "+s.Token)
	}
	return nil
}

// signInError wraps only what is worth a retry. A 404 from there does not mean that a collection is missing here.
func signInError(address string, cause error) error {
	if !isTransient(cause) {
		cause = errors.New(cause.Error())
	}
	return fmt.Errorf("signing in at %s failed: %w", redact(address), cause)
}

func (s *Server) signIn(ctx context.Context) error {
	if s.grant.usable() {
		return nil
	}
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {s.Token}}
	if s.ClientSecret != "" {
		form = url.Values{"grant_type": {"client_credentials"}, "client_secret": {s.ClientSecret}, "scope": {"api.console"}}
	}
	form.Set("client_id", cmp.Or(s.ClientID, "cloud-services"))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.AuthURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := s.send(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	s.grant = grant{since: time.Now()}
	if json.NewDecoder(response.Body).Decode(&s.grant) != nil || s.grant.Token == "" {
		return errors.New("its answer has no access token")
	}
	return nil
}
