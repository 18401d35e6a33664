package web

import (
	"bufio"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProxyComesFromTheTask(t *testing.T) {
	site, proxy := serve(t, echo), "http_proxy="+serve(t, echo)
	request := Request{URL: site + "/x", Options: Options{UseProxy: true}}
	assert.Equal(t, "GET "+site+"/x|||", fetch(t, request, proxy, "no_proxy="))
	assert.Equal(t, "GET /x|||", fetch(t, request, proxy, "no_proxy=example.org, 127.0.0.0/8"))
	assert.Equal(t, "GET /x|||", fetch(t, Request{URL: site + "/x"}, proxy, "no_proxy="))
}

func TestFTPThroughAProxy(t *testing.T) {
	get := func(address string) string {
		return fetch(t, Request{URL: address, Options: Options{UseProxy: true}}, "ftp_proxy="+serve(t, echo), "no_proxy=")
	}
	assert.Equal(t, "GET ftp://ann:p%40w@far.test/x|||", get("ftp://ann:p%40w@far.test/x"))
	assert.Equal(t, errUnsendable.Error(), get("ftp://far.test/x HTTP/1.1\r\nX-Token: t\r\nX: y"))
}

// serveTLS also returns a file that trusts the server. All such servers have the same certificate.
func serveTLS(t *testing.T, handler http.HandlerFunc) (address, caPath string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	caPath = filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(caPath, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return server.URL, caPath
}

// splice joins a proxy's client to a server of the tests.
func splice(client net.Conn, endpoint string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", endpoint)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	go func() { _, _ = io.Copy(server, client) }()
	_, _ = io.Copy(client, server)
}

func TestAProxysPasswordStaysInTLS(t *testing.T) {
	site, caPath := serveTLS(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "site"+r.Header.Get("Proxy-Authorization"))
	})
	logins := make(chan string, 10)
	tunnel := func(w http.ResponseWriter, r *http.Request) {
		logins <- r.Header.Get("Proxy-Authorization")
		client, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		splice(client, r.Host)
	}
	secure, _ := serveTLS(t, tunnel)
	secure, plain := strings.TrimPrefix(secure, "https://"), strings.TrimPrefix(serve(t, tunnel), "http://")
	request := Request{URL: site, CAPath: caPath, Options: Options{UseProxy: true, ValidateCerts: true}}
	for proxy, login := range map[string]string{"https://u:pw@" + secure: basic("u", "pw"), "http://u:pw@" + plain: basic("u", "pw"), "https://" + plain: ""} {
		require.Equal(t, "site", fetch(t, request, "https_proxy="+proxy, "no_proxy="), proxy)
		assert.Equal(t, login, <-logins)
	}
	assert.Contains(t, fetch(t, request, "https_proxy=https://u:pw@"+plain, "no_proxy="), "write http:// for a plain proxy")
	request.CAPath = ""
	assert.Contains(t, fetch(t, request, "https_proxy=https://"+secure, "no_proxy="), "cannot reach the proxy: "+errUntrusted.Error())
	assert.Empty(t, logins)
}

// serveSOCKS takes one client, who must log in and name a host. Every host is loopback.
func serveSOCKS(listener net.Listener, asked chan<- string) {
	client, err := listener.Accept()
	if err != nil {
		return
	}
	in := bufio.NewReader(client)
	counted := func(skip int) string {
		_, _ = in.Discard(skip)
		size, _ := in.ReadByte()
		text := make([]byte, size)
		_, _ = io.ReadFull(in, text)
		return string(text)
	}
	counted(1)
	_, _ = client.Write([]byte{5, 2})
	login := counted(1) + ":" + counted(0)
	_, _ = client.Write([]byte{1, 0})
	asked <- login + "@" + counted(4)
	var port uint16
	_ = binary.Read(in, binary.BigEndian, &port)
	_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	splice(client, fmt.Sprint("127.0.0.1:", port))
}

func TestSOCKS(t *testing.T) {
	handler := func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.RequestURI+r.Header.Get("Proxy-Authorization"))
	}
	secure, caPath := serveTLS(t, handler)
	for _, site := range []string{serve(t, handler), secure} {
		listener, asked := listen(t, "tcp", "127.0.0.1:0"), make(chan string, 1)
		go serveSOCKS(listener, asked)
		proxy := "socks5h://u:p%40w@" + listener.Addr().String()
		request := Request{URL: strings.Replace(site, "127.0.0.1", "example.com", 1) + "/x", CAPath: caPath, Options: Options{UseProxy: true, ValidateCerts: true}}
		require.Equal(t, "/x", fetch(t, request, "http_proxy="+proxy, "https_proxy="+proxy, "no_proxy="))
		assert.Equal(t, "u:p@w@example.com", <-asked)
	}
}
