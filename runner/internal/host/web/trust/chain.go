package trust

import (
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"
)

// DefaultLevel is the security level of Python and of most systems' OpenSSL: 112 bits.
const DefaultLevel = 2

// maxPresented bounds the work that a server can ask for.
const maxPresented = 100

// Verify checks that what a server presented, its own certificate first, vouches for a host. The level is OpenSSL's security level.
func (s *Store) Verify(presented []*x509.Certificate, host string, level int) error {
	if len(presented) == 0 || len(presented) > maxPresented {
		return fmt.Errorf("the server presents %d certificates", len(presented))
	}
	read := make([]*x509.Certificate, len(presented))
	for i, certificate := range presented {
		full, err := withExtensions(certificate)
		if err != nil {
			return fmt.Errorf("%w (%q)", err, certificate.Subject)
		}
		read[i] = full
	}
	chain, err := s.chain(read[0], read[1:])
	if err != nil {
		return err
	}
	for depth, certificate := range chain {
		if err := checkLink(chain, depth, level); err != nil {
			return fmt.Errorf("%w (%q)", err, certificate.Subject)
		}
	}
	return checkHost(chain[0], host)
}

// chain goes by names alone from a server's certificate to a root. As in OpenSSL, a trusted issuer wins over a presented one, and there is no way back.
func (s *Store) chain(leaf *x509.Certificate, presented []*x509.Certificate) ([]*x509.Certificate, error) {
	chain := []*x509.Certificate{leaf}
	for {
		last := chain[len(chain)-1]
		isRoot, isLeaf, held := isSelfSigned(last), len(chain) == 1, s.standings[string(last.Raw)]
		switch {
		case held == rejected && (isRoot || !isLeaf):
			return nil, fmt.Errorf("certificate rejected (%q)", last.Subject)
		case held != absent && isRoot, held == anchor && !isLeaf:
			return chain, nil
		case isRoot && isLeaf:
			return nil, fmt.Errorf("self-signed certificate (%q)", last.Subject)
		case isRoot:
			return nil, fmt.Errorf("self-signed certificate in certificate chain (%q)", last.Subject)
		}
		issuer := findIssuer(chain, s.certificates)
		if issuer != nil {
			presented = nil
		} else {
			issuer = findIssuer(chain, presented)
		}
		switch {
		case issuer != nil:
			chain = append(chain, issuer)
		case held == listed || held == anchor:
			return nil, fmt.Errorf("unable to get issuer certificate: %q is trusted but is no root, so trust its issuer %q too", last.Subject, last.Issuer)
		default:
			return nil, fmt.Errorf("unable to get local issuer certificate (%q)", last.Issuer)
		}
	}
}

// findIssuer looks for that of the chain's last certificate, and prefers the first that is valid now.
func findIssuer(chain, candidates []*x509.Certificate) (found *x509.Certificate) {
	for _, candidate := range candidates {
		if !namesAsIssuer(chain[len(chain)-1], candidate) || slices.ContainsFunc(chain, candidate.Equal) {
			continue
		}
		found = candidate
		if checkDates(candidate) == nil {
			break
		}
	}
	return found
}

// namesAsIssuer reports whether an issuer has the name, the identifier and the kind of key that a certificate asks for.
func namesAsIssuer(c, issuer *x509.Certificate) bool {
	if !sameName(c.RawIssuer, issuer.RawSubject) || !fitsKeyID(c, issuer) {
		return false
	}
	wanted, held := signatureOf(c).key, issuer.PublicKeyAlgorithm
	return wanted == held || wanted == x509.UnknownPublicKeyAlgorithm || held == x509.UnknownPublicKeyAlgorithm
}

func isSelfIssued(c *x509.Certificate) bool { return sameName(c.RawSubject, c.RawIssuer) }

// isSelfSigned looks at no signature: a root counts only if the store has it.
func isSelfSigned(c *x509.Certificate) bool { return namesAsIssuer(c, c) }

func checkDates(c *x509.Certificate) error {
	switch now := time.Now(); {
	case now.Before(c.NotBefore):
		return errors.New("certificate is not yet valid")
	case now.After(c.NotAfter):
		return errors.New("certificate has expired")
	}
	return nil
}
