package web

import (
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// fetch returns the body, or the error's text.
func fetch(t *testing.T, request Request, env ...string) string {
	response, err := Do(&host.Call{Ctx: t.Context(), Host: host.Real(), Request: wire.Request{Env: env}}, request)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return string(body)
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = fmt.Fprintf(w, "%s %s|%s|%s|%s", r.Method, r.RequestURI, body, r.Header.Get("Authorization"), r.Header.Get("X-Token"))
}

func TestRedirects(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var status int
		if _, err := fmt.Sscanf(r.URL.Path, "/%d", &status); err != nil {
			echo(w, r)
			return
		}
		http.Redirect(w, r, r.URL.Query().Get("to"), status)
	})
	post := func(path string) Request {
		return Request{Method: "POST", URL: site + path, Body: Text("data"), Header: http.Header{"X-Token": {"t"}}}
	}
	assert.Equal(t, "GET /end|||t", fetch(t, post("/302?to=/end")))
	assert.Equal(t, "POST /end|data||t", fetch(t, post("/307?to=/end")))
	assert.Empty(t, fetch(t, post("/302?to=file:///etc/passwd")), "the redirect itself is the answer")

	request := post("/302?to=" + strings.Replace(site, "127.0.0.1", "localhost", 1) + "/end")
	request.Username, request.ForceBasicAuth, request.Unredirected = "ann", true, []string{"x-token"}
	assert.Equal(t, "GET /end|||", fetch(t, request), "another host gets no credentials")
}

func TestCredentials(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" && r.URL.Path != "/open" {
			w.Header().Set("WWW-Authenticate", r.URL.Path[1:]+` realm="a, b", nonce="n"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		echo(w, r)
	})
	assert.Equal(t, "GET /open|||", fetch(t, Request{URL: site + "/open", Username: "ann"}))
	assert.Equal(t, "PUT /Basic|x|Basic YW5uOnB3|", fetch(t, Request{Method: "PUT", Body: Text("x"), URL: strings.Replace(site, "//", "//ann:pw@", 1) + "/Basic"}))
	assert.Contains(t, fetch(t, Request{URL: site + "/Digest", Username: "ann"}), `Digest username="ann", realm="a, b"`)
	netrc := filepath.Join(t.TempDir(), "netrc")
	require.NoError(t, os.WriteFile(netrc, []byte("machine other login x password y\nmachine 127.0.0.1\n login ann\n password pw\ndefault login z password z\n"), 0o600))
	assert.Equal(t, "GET /open||Basic YW5uOnB3|", fetch(t, Request{URL: site + "/open", Options: Options{UseNetrc: true}}, "NETRC="+netrc))
}

func TestDigestOfRFC2617(t *testing.T) {
	k := &client{Request: Request{Method: "GET", Username: "Mufasa", Password: "Circle Of Life"}, answer: Response{URL: Address{Path: "/dir/index.html"}}}
	terms := parseTerms(`realm="testrealm@host.com", qop="auth,auth-int", nonce="dcd98b7102dd2f0e8b11d0f600bfb0c093"`, ',')
	assert.Contains(t, k.digest(terms, "0a4f113b"), `response="6629fae49393a05397450978507c4ef1"`)
}

func TestTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, len(r.TLS.PeerCertificates), " ", tls.CipherSuiteName(r.TLS.CipherSuite))
	}))
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequestClientCert, MaxVersion: tls.VersionTLS12}, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	require.NoError(t, os.WriteFile(file, both, 0o600))

	strict := Options{ValidateCerts: true}
	assert.Contains(t, fetch(t, Request{URL: server.URL, Options: strict}), "certificate verify failed: self-signed certificate")
	assert.Contains(t, fetch(t, Request{URL: server.URL, Options: strict, CAPath: file}), "0 TLS_")
	assert.Contains(t, fetch(t, Request{URL: server.URL, Options: strict}, "SSL_CERT_FILE="+file), "0 TLS_")
	assert.Equal(t, "1 TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
		fetch(t, Request{URL: server.URL, Options: Options{ClientCert: file, Ciphers: []string{"ECDHE-RSA-AES256-GCM-SHA384"}}}))
	assert.Contains(t, fetch(t, Request{URL: server.URL, Options: Options{Ciphers: []string{"DHE"}}}), "python_modules")
}

func TestGzipAndTimeout(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/silent" {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		_, _ = io.WriteString(packed, "plain")
		_ = packed.Close()
	})
	assert.Equal(t, "plain", fetch(t, Request{URL: site, Options: Options{Decompress: true}}))
	assert.True(t, strings.HasPrefix(fetch(t, Request{URL: site}), "\x1f\x8b"))
	assert.Contains(t, fetch(t, Request{URL: site + "/silent", Timeout: 20 * time.Millisecond}), "timeout")
}

func listen(t *testing.T, network, address string) net.Listener {
	listener, err := net.Listen(network, address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestUnixSocket(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	listener := listen(t, "unix", socket)
	go func() { _ = http.Serve(listener, http.HandlerFunc(echo)) }()
	assert.Equal(t, "GET /info|||", fetch(t, Request{URL: "http://localhost/info", UnixSocket: socket}))
}

func TestFTP(t *testing.T) {
	for ending, want := range map[string]string{"226 done": "pub/file", "426 aborted": "ftp error: 426"} {
		control, data := listen(t, "tcp", "127.0.0.1:0"), listen(t, "tcp", "127.0.0.1:0")
		go serveFTP(control, data, ending)
		assert.Contains(t, fetch(t, Request{URL: "ftp://" + control.Addr().String() + "/pub/file"}), want)
	}
}

// serveFTP is an old server with no EPSV, whose every file holds its own name.
func serveFTP(control, data net.Listener, ending string) {
	conn, err := control.Accept()
	if err != nil {
		return
	}
	talk, port := textproto.NewConn(conn), data.Addr().(*net.TCPAddr).Port
	defer func() { _ = talk.Close() }()
	var line string
	for _, reply := range []string{"220 hello", "331 password", "230 in", "200 binary", "500 what", fmt.Sprintf("227 (127,0,0,1,%d,%d)", port>>8, port&255)} {
		_ = talk.PrintfLine("%s", reply)
		line, _ = talk.ReadLine()
	}
	_ = talk.PrintfLine("150 here")
	if out, err := data.Accept(); err == nil {
		_, _ = io.WriteString(out, strings.TrimPrefix(line, "RETR "))
		_ = out.Close()
	}
	_ = talk.PrintfLine("%s", ending)
}
