package web

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/web/trust"
)

const usePython = "To use the host's own OpenSSL, add the module to python_modules"

// errUntrusted has the words that playbooks look for.
var errUntrusted = errors.New("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed")

// handshakeError is a failure to agree on TLS at all, and no verdict on a certificate.
type handshakeError struct{ error }

func (e *handshakeError) Unwrap() error { return e.error }

// startTLS closes conn if it fails.
func (k *client) startTLS(conn net.Conn, host string) (net.Conn, error) {
	secured, err := k.handshake(conn, host)
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return abruptConn{secured, conn}, nil
}

// handshake reads certificates afresh, since an earlier task may have changed them.
func (k *client) handshake(conn net.Conn, host string) (*tls.Conn, error) {
	suites, level, err := parseCiphers(k.Ciphers)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{
		ServerName: host, CipherSuites: suites, Renegotiation: tls.RenegotiateFreelyAsClient,
		InsecureSkipVerify: true, //nolint:gosec // VerifyConnection does it, by OpenSSL's rules
		// Keys that withstand quantum computers make the first message too long for some appliances.
		CurvePreferences: []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384, tls.CurveP521},
	}
	if level == 0 {
		config.MinVersion = tls.VersionTLS10
	}
	if k.ValidateCerts {
		config.VerifyConnection, err = k.verifier(host, level)
		if err != nil {
			return nil, err
		}
	}
	var identity tls.Certificate
	if k.ClientCert != "" {
		identity, err = loadIdentity(k.call.FS, k.ClientCert, cmp.Or(k.ClientKey, k.ClientCert))
		if err != nil {
			return nil, fmt.Errorf("cannot load the client_cert %s: %w", k.ClientCert, err)
		}
	}
	askedWho := false
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		askedWho = true
		return &identity, nil
	}
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(k.call.Ctx); err != nil {
		return nil, k.explainHandshake(err, askedWho)
	}
	return secured, nil
}

// abruptConn closes without a close_notify, whose failure would spoil a download that is whole.
type abruptConn struct {
	net.Conn
	below net.Conn
}

func (c abruptConn) Close() error { return c.below.Close() }

func (k *client) verifier(host string, level int) (func(tls.ConnectionState) error, error) {
	store, err := k.authorities()
	return func(state tls.ConnectionState) error {
		if err := store.Verify(state.PeerCertificates, host, level); err != nil {
			return fmt.Errorf("%w: %w", errUntrusted, err)
		}
		return nil
	}, err
}

func (k *client) authorities() (*trust.Store, error) {
	if k.CAPath != "" {
		return trust.FromFile(k.call.FS, k.CAPath)
	}
	return trust.System(k.call.FS, k.call.Getenv, "/etc/ansible", "/etc/pki/tls/certs", "/usr/share/ca-certificates/cacert.org"), nil
}

// Authorities reads the host's store afresh, for git's library.
func Authorities(fsys host.FS, getenv func(string) string) *x509.CertPool {
	return trust.System(fsys, getenv).Pool()
}

// explainHandshake has to list the likely causes: a server does not say which ciphers it would have liked.
func (k *client) explainHandshake(err error, askedWho bool) error {
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(err, trust.ErrUnsupported):
		return fmt.Errorf("%w. %s", err, usePython)
	case errors.Is(err, errUntrusted) || k.call.Ctx.Err() != nil:
		return err
	case askedWho:
		return fmt.Errorf("the TLS handshake failed after the server asked for a client_cert: %w", err)
	case notTLS:
		err = fmt.Errorf("[SSL: WRONG_VERSION_NUMBER] the server does not speak TLS: %w", err)
	case !errors.Is(err, host.ErrDeadline):
		err = fmt.Errorf("the TLS handshake failed: %w. The server may offer only what Go's TLS lacks, such as DHE key exchange. %s", err, usePython)
	}
	return &handshakeError{err}
}
