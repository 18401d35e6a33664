package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"time"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/web"
)

const (
	retries      = 6
	firstPause   = 400 * time.Millisecond
	maxRedirects = 10
	// statusOriginFailed is Cloudflare's, behind which galaxy.ansible.com runs.
	statusOriginFailed = 520
)

func (s *Server) httpClient() *http.Client {
	transport := web.Transport{Host: host.Real(), ValidateCerts: !s.IgnoreCerts, Timeout: s.Timeout}
	return &http.Client{Transport: transport, CheckRedirect: redirect}
}

// redirect keeps credentials with the server that they were meant for. Go would hand them to its other ports and its subdomains.
func redirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	if sameServer(earlier[0].URL, next.URL) {
		return nil
	}
	if next.Method != http.MethodGet {
		return http.ErrUseLastResponse
	}
	next.Header.Del("Authorization")
	return nil
}

// retry repeats a request that failed in passing. The pauses double, and vary so that many clients do not return together.
func (s *Server) retry(ctx context.Context, request func() error) error {
	pause := cmp.Or(s.pause, firstPause)
	for range retries {
		if err := request(); !isTransient(err) {
			return err
		}
		if err := await.Sleep(ctx, pause/2+rand.N(pause/2)); err != nil {
			return ctx.Err()
		}
		pause *= 2
	}
	return request()
}

// isTransient holds for what ansible-galaxy retries: three statuses, a timeout, and a server that hangs up with no answer.
func isTransient(err error) bool {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return slices.Contains([]int{http.StatusTooManyRequests, http.StatusBadGateway, statusOriginFailed}, refusal.code)
	}
	return isTimeout(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// isTimeout leaves out a name that could not be looked up, as on a machine with no network.
func isTimeout(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	_, ofName := errors.AsType[*net.DNSError](err)
	return ok && failure.Timeout() && !ofName
}
