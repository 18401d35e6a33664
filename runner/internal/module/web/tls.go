package web

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/diag"
)

// prepareTLS loads certificates when a request first needs them.
func (k *client) prepareTLS(request *http.Request) (err error) {
	proxy, _ := k.proxy(request)
	if k.transport.TLSClientConfig != nil || request.URL.Scheme != "https" && (proxy == nil || proxy.Scheme != "https") {
		return nil
	}
	config := &tls.Config{InsecureSkipVerify: !k.ValidateCerts, Renegotiation: tls.RenegotiateOnceAsClient} //nolint:gosec // the task says so
	if config.CipherSuites, err = cipherSuites(k.Ciphers); err != nil {
		return err
	}
	if k.ValidateCerts {
		if config.RootCAs, err = k.authorities(); err != nil {
			return err
		}
	}
	if k.ClientCert != "" {
		pair, err := tls.LoadX509KeyPair(k.ClientCert, cmp.Or(k.ClientKey, k.ClientCert))
		if err != nil {
			return fmt.Errorf("cannot load the client_cert %s: %w", k.ClientCert, err)
		}
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	k.transport.TLSClientConfig = config
	return nil
}

func (k *client) authorities() (*x509.CertPool, error) {
	if k.CAPath != "" {
		pool := x509.NewCertPool()
		bundle, err := os.ReadFile(k.CAPath)
		if err == nil && !pool.AppendCertsFromPEM(bundle) {
			err = fmt.Errorf("the ca_path %s holds no PEM certificate", k.CAPath)
		}
		return pool, err
	}
	return Authorities(k.call.Getenv, "/etc/ansible/*.pem", "/etc/ansible/*.c[er][rt]"), nil
}

// Authorities reads the host's store afresh, and the files that match the patterns.
// Go reads the store once, and would miss an authority that an earlier task installed or removed.
func Authorities(getenv func(string) string, patterns ...string) *x509.CertPool {
	pool := x509.NewCertPool()
	var bundle []byte
	for _, path := range []string{
		getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if bundle, _ = os.ReadFile(path); pool.AppendCertsFromPEM(bundle) {
			break
		}
	}
	hashed := cmp.Or(getenv("SSL_CERT_DIR"), "/etc/ssl/certs") + "/*.[0-9]"
	for _, pattern := range append([]string{hashed}, patterns...) {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if single, _ := os.ReadFile(path); !bytes.Contains(bundle, single) {
				pool.AppendCertsFromPEM(single)
			}
		}
	}
	return pool
}

func cipherSuites(lists []string) ([]uint16, error) {
	known := map[string]uint16{}
	toOpenSSL := strings.NewReplacer("TLS_RSA_WITH_", "", "TLS_", "", "WITH_", "", "AES_", "AES", "CBC_", "", "POLY1305_SHA256", "POLY1305", "_", "-")
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		known[toOpenSSL.Replace(suite.Name)] = suite.ID
	}
	var chosen []uint16
	for _, name := range strings.FieldsFunc(strings.Join(lists, ":"), func(r rune) bool { return r == ':' }) {
		id, ok := known[name]
		if !ok {
			return nil, diag.Errorf(diag.Pos{}, "hoist cannot honour '%s' in ciphers: it takes single suites, such as ECDHE-RSA-AES128-GCM-SHA256", name).
				WithHint(diag.Suggest(name, slices.Sorted(maps.Keys(known))))
		}
		chosen = append(chosen, id)
	}
	return chosen, nil
}
