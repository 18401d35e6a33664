package web

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestURLsKeepTheirSpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		target := rapid.StringMatching(`/[!"$-~]*`).Draw(t, "target")
		address, err := parseURL("http://ann:p%40%@site.test:81" + target + "#part")
		require.NoError(t, err)
		user, password := address.credentials()
		assert.Equal(t, []string{target, "site.test:81", "ann", "p@%"}, []string{address.target(), address.endpoint(), user, password})
	})
}

func TestPlainReferencesResolveAsTheRFCSays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := "http://site.test" + rapid.StringMatching(`(/[ab]){0,3}/?(\?q)?`).Draw(t, "base")
		reference := rapid.StringMatching(`/?((c|\.|\.\.)/){0,4}(d|\.|\.\.)(\?r)?(#f)?|\?r|//other\.test/e`).Draw(t, "reference")
		parsed, _ := url.Parse(base)
		want, _ := parsed.Parse(reference)
		assert.Equal(t, want.String(), Resolve(base, reference))
	})
}

func readBody(reply string) (string, error) {
	response, err := readResponse(bufio.NewReader(strings.NewReader(reply)), http.MethodGet) //nolint:bodyclose // it is in memory
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestACutReplyNeverPassesForWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.StringN(1, 40, -1).Draw(t, "body")
		for _, reply := range []string{
			fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(body), body),
			fmt.Sprintf("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n", len(body), body),
		} {
			got, err := readBody(reply)
			require.NoError(t, err)
			require.Equal(t, body, got)
			for end := range len(reply) {
				_, err := readBody(reply[:end])
				require.Error(t, err, reply[:end])
			}
		}
	})
}

func TestRepliesThatCannotBeRead(t *testing.T) {
	for head, cause := range map[string]string{
		"Content-Length: 1\r\nContent-Length: 2":         "Content-Length",
		"Transfer-Encoding: gzip, chunked":               "Transfer-Encoding",
		"X: " + string(bytes.Repeat([]byte{'x'}, 1<<20)): "longer than 1 MiB",
	} {
		_, err := readBody("HTTP/1.1 200 OK\r\n" + head + "\r\n\r\nab")
		require.ErrorContains(t, err, cause)
	}
}

func TestOddTextIsNoPanic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(strings.Split(`"|\|;|=|%|4|/|:|@|[|]|#| |é|machine|password|`+"\n", "|"))).Draw(t, "text"), "")
		assert.NotPanics(t, func() {
			_, _ = parseURL("http://" + text)
			_, _ = readBody("HTTP/1.1 200\n" + text)
			netrcLogin(text, Parameter(text, "4"))
			new(Cookies).take(text, split("http://a/b").join(text))
		})
	})
}
