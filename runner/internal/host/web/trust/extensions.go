package trust

import (
	"bytes"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"slices"
)

// The extensions, by their object identifiers.
const (
	keyUsage        = "2.5.29.15"
	altNames        = "2.5.29.17"
	nameConstraints = "2.5.29.30"
	authorityKeyID  = "2.5.29.35"
	extendedUsage   = "2.5.29.37"
	netscapeType    = "2.16.840.1.113730.1.1"
	addressBlocks   = "1.3.6.1.5.5.7.1.7"
	systemNumbers   = "1.3.6.1.5.5.7.1.8"
	proxyInfo       = "1.3.6.1.5.5.7.1.14"
	ocspNoCheck     = "1.3.6.1.5.5.7.48.1.5"
)

// The bits of netscapeType.
const netscapeServer, netscapeAuthority = 1, 5

// withExtensions reads those of a certificate that is older than version 3. Go passes over them, and OpenSSL heeds them.
func withExtensions(c *x509.Certificate) (*x509.Certificate, error) {
	if c.Version == 3 {
		return c, nil
	}
	var whole struct {
		Signed struct {
			Version                                        int `asn1:"optional,explicit,default:0,tag:0"`
			Serial, Algorithm, Issuer, Dates, Subject, Key asn1.RawValue
			IssuerID                                       asn1.RawValue `asn1:"optional,tag:1"`
			SubjectID                                      asn1.RawValue `asn1:"optional,tag:2"`
			Extensions                                     asn1.RawValue `asn1:"optional,tag:3"`
		}
		Algorithm, Signature asn1.RawValue
	}
	if _, err := asn1.Unmarshal(c.Raw, &whole); err != nil {
		return nil, err
	}
	whole.Signed.Version = 2 // it counts from 0
	relabelled, err := asn1.Marshal(whole)
	if err != nil {
		return nil, err
	}
	full, err := x509.ParseCertificate(relabelled)
	if err != nil {
		return nil, err
	}
	full.Raw, full.RawTBSCertificate, full.Version = c.Raw, c.RawTBSCertificate, c.Version
	return full, nil
}

// extension returns nil for one that the certificate lacks.
func extension(c *x509.Certificate, id string) []byte {
	for _, e := range c.Extensions {
		if e.Id.String() == id {
			return e.Value
		}
	}
	return nil
}

// readExtension leaves into as it is if the certificate lacks the extension.
func readExtension(c *x509.Certificate, id string, into any) error {
	raw := extension(c, id)
	if raw == nil {
		return nil
	}
	if _, err := asn1.Unmarshal(raw, into); err != nil {
		return fmt.Errorf("invalid extension %s: %w", id, err)
	}
	return nil
}

func checkExtensions(c *x509.Certificate) error {
	for _, id := range c.UnhandledCriticalExtensions {
		if !slices.Contains([]string{altNames, nameConstraints, netscapeType, ocspNoCheck}, id.String()) {
			return fmt.Errorf("unhandled critical extension %s", id)
		}
	}
	if extension(c, proxyInfo) != nil {
		return errors.New("proxy certificates not allowed")
	}
	var id issuerID
	if err := readExtension(c, authorityKeyID, &id); err != nil || id.Stray.FullBytes != nil {
		return errors.New("invalid authority key identifier")
	}
	return readExtension(c, netscapeType, new(asn1.BitString))
}

func hasNetscapeType(c *x509.Certificate, bit int) bool {
	var types asn1.BitString
	return readExtension(c, netscapeType, &types) == nil && types.At(bit) == 1
}

// issuerID is an authority key identifier.
type issuerID struct {
	Key []byte `asn1:"optional,tag:0"`
	// Above names the issuer's own issuer.
	Above  []asn1.RawValue `asn1:"optional,tag:1"`
	Serial *big.Int        `asn1:"optional,tag:2"`
	Stray  asn1.RawValue   `asn1:"optional"`
}

// fitsKeyID reports whether an issuer is the one that a certificate's authority key identifier describes.
func fitsKeyID(c, issuer *x509.Certificate) bool {
	var id issuerID
	_ = readExtension(c, authorityKeyID, &id) // checkExtensions refuses a broken one
	if len(id.Key) > 0 && len(issuer.SubjectKeyId) > 0 && !bytes.Equal(id.Key, issuer.SubjectKeyId) {
		return false
	}
	if id.Serial != nil && id.Serial.Cmp(issuer.SerialNumber) != 0 {
		return false
	}
	for _, name := range id.Above {
		if name.Tag == kindDirectory {
			return sameName(name.Bytes, issuer.RawIssuer)
		}
	}
	return true
}
