// Package trust judges a server's certificates as OpenSSL does by default. Go's own verifier refuses some that OpenSSL
// accepts (a host in the Common Name), and accepts some that it refuses (a short key, a chain that ends at no root).
package trust

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"slices"

	"hoist/runner/internal/host"
)

// Store holds the certificates that are trusted. The zero value trusts none.
type Store struct {
	certificates []*x509.Certificate
	// standings has each of them, by its bytes.
	standings map[string]standing
}

// standing is what a store says of a certificate.
type standing int

const (
	absent   standing = iota
	listed            // with no marks: it ends a chain if it is a root
	anchor            // marked as trusted for servers: it ends a chain
	rejected          // marked as not for servers: no chain may pass through it
)

// FromFile trusts only the certificates of a PEM file.
func FromFile(fsys host.FS, path string) (*Store, error) {
	bundle, err := fsys.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &Store{}
	if !s.add(bundle) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return s, nil
}

// System reads the host's store afresh, and the .pem, .crt and .cer files of some more folders.
// Go reads the store once, and would miss an authority that an earlier task installed or removed.
func System(fsys host.FS, getenv func(string) string, folders ...string) *Store {
	s := &Store{}
	bundles := []string{
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	}
	if chosen := getenv("SSL_CERT_FILE"); chosen != "" {
		bundles = []string{chosen}
	}
	for _, path := range bundles {
		bundle, _ := fsys.ReadFile(path)
		if s.add(bundle) {
			break
		}
	}
	for _, hashed := range filepath.SplitList(cmp.Or(getenv("SSL_CERT_DIR"), "/etc/ssl/certs")) {
		for _, bundle := range readAll(fsys, hashed+"/*.[0-9]") {
			s.add(bundle)
		}
	}
	for _, folder := range folders {
		for _, bundle := range readAll(fsys, folder+"/*.pem", folder+"/*.crt", folder+"/*.cer") {
			// Ansible takes no marked certificate from here, and Red Hat's bundle of them lists some that it does not vouch for.
			if !bytes.Contains(bundle, []byte("BEGIN TRUSTED CERTIFICATE")) {
				s.add(bundle)
			}
		}
	}
	return s
}

// Pool is the store for a library that verifies for itself.
func (s *Store) Pool() *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range s.certificates {
		if s.standings[string(certificate.Raw)] != rejected {
			pool.AddCert(certificate)
		}
	}
	return pool
}

func readAll(fsys host.FS, patterns ...string) (bundles [][]byte) {
	for _, pattern := range patterns {
		paths, _ := fsys.Glob(pattern)
		for _, path := range paths {
			bundle, _ := fsys.ReadFile(path)
			bundles = append(bundles, bundle)
		}
	}
	return bundles
}

// add reports whether the store holds anything afterwards.
func (s *Store) add(bundle []byte) bool {
	if s.standings == nil {
		s.standings = map[string]standing{}
	}
	bundle = bytes.ReplaceAll(bundle, []byte("\uFEFF"), nil)
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		if slices.Contains([]string{"CERTIFICATE", "X509 CERTIFICATE", "TRUSTED CERTIFICATE"}, block.Type) {
			s.addOne(block.Bytes)
		}
	}
	return len(s.certificates) > 0
}

// marks follow the certificate in a TRUSTED CERTIFICATE.
type marks struct {
	Trusted  []asn1.ObjectIdentifier `asn1:"optional"`
	Rejected []asn1.ObjectIdentifier `asn1:"optional,tag:0"`
}

func (m marks) standing() standing {
	switch {
	case coversServers(m.Rejected):
		return rejected
	case coversServers(m.Trusted):
		return anchor
	case len(m.Trusted) > 0:
		return rejected
	}
	return listed
}

func coversServers(purposes []asn1.ObjectIdentifier) bool {
	const serverAuth, anyUse = "1.3.6.1.5.5.7.3.1", "2.5.29.37.0"
	return slices.ContainsFunc(purposes, func(id asn1.ObjectIdentifier) bool { return id.String() == serverAuth || id.String() == anyUse })
}

func (s *Store) addOne(der []byte) {
	var raw asn1.RawValue
	var marked marks
	trailer, err := asn1.Unmarshal(der, &raw)
	if err == nil && len(trailer) > 0 {
		_, err = asn1.Unmarshal(trailer, &marked)
	}
	if err != nil || s.standings[string(raw.FullBytes)] != absent {
		return
	}
	certificate, err := x509.ParseCertificate(raw.FullBytes)
	if err == nil {
		certificate, err = withExtensions(certificate)
	}
	if err == nil {
		s.certificates = append(s.certificates, certificate)
		s.standings[string(certificate.Raw)] = marked.standing()
	}
}
