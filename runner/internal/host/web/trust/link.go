package trust

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
)

func allows(c *x509.Certificate, anyOf x509.KeyUsage) bool {
	return extension(c, keyUsage) == nil || c.KeyUsage&anyOf != 0
}

// checkLink judges the certificate at one depth of a chain.
func checkLink(chain []*x509.Certificate, depth, level int) error {
	c, isRoot := chain[depth], depth == len(chain)-1
	if !isRoot {
		if err := checkSignature(c, chain[depth+1]); err != nil {
			return fmt.Errorf("certificate signature failure: %w", err)
		}
	}
	if err := cmp.Or(checkDates(c), checkExtensions(c), checkStrength(c, isRoot, level), checkPurpose(c, depth == 0)); err != nil {
		return err
	}
	if depth == 0 {
		if !isRoot && (extension(c, addressBlocks) != nil || extension(c, systemNumbers) != nil) {
			return fmt.Errorf("it claims resources by RFC 3779: %w", ErrUnsupported)
		}
		return nil
	}
	if !isAuthority(c, isRoot) {
		return errors.New("invalid CA certificate")
	}
	between := slices.DeleteFunc(slices.Clone(chain[1:depth]), isSelfIssued)
	if c.BasicConstraintsValid && c.MaxPathLen >= 0 && len(between) > c.MaxPathLen {
		return errors.New("path length constraint exceeded")
	}
	return checkConstraints(c, chain[0], between)
}

func checkPurpose(c *x509.Certificate, isLeaf bool) error {
	suits := extension(c, extendedUsage) == nil || slices.ContainsFunc(c.ExtKeyUsage, func(use x509.ExtKeyUsage) bool {
		return use == x509.ExtKeyUsageServerAuth || use == x509.ExtKeyUsageNetscapeServerGatedCrypto || use == x509.ExtKeyUsageMicrosoftServerGatedCrypto
	})
	if isLeaf {
		suits = suits && allows(c, x509.KeyUsageDigitalSignature|x509.KeyUsageKeyEncipherment|x509.KeyUsageKeyAgreement)
		suits = suits && (extension(c, netscapeType) == nil || hasNetscapeType(c, netscapeServer))
	}
	if !suits {
		return errors.New("unsuitable certificate purpose")
	}
	return nil
}

// isAuthority lets only a root do without basic constraints.
func isAuthority(c *x509.Certificate, isRoot bool) bool {
	switch {
	case !allows(c, x509.KeyUsageCertSign):
		return false
	case c.BasicConstraintsValid:
		return c.IsCA
	}
	return isRoot && (c.Version == 1 && isSelfSigned(c) || extension(c, keyUsage) != nil || hasNetscapeType(c, netscapeAuthority))
}
