package trust

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
)

// signature is how a certificate is signed. Go knows neither SHA-224 nor PSS with the salt that OpenSSL chooses.
type signature struct {
	key  x509.PublicKeyAlgorithm
	hash crypto.Hash
	pss  bool
}

func signatureOf(c *x509.Certificate) signature {
	var outer struct {
		Signed    asn1.RawValue
		Algorithm pkix.AlgorithmIdentifier
	}
	_, _ = asn1.Unmarshal(c.Raw, &outer) // it has been parsed before
	const withRSA, withECDSA, sha2 = "1.2.840.113549.1.1.", "1.2.840.10045.4.", "2.16.840.1.101.3.4.2."
	switch id := outer.Algorithm.Algorithm.String(); id {
	case withRSA + "10":
		var parameters struct {
			Hash pkix.AlgorithmIdentifier `asn1:"optional,explicit,tag:0"`
		}
		_, _ = asn1.Unmarshal(outer.Algorithm.Parameters.FullBytes, &parameters)
		hashes := map[string]crypto.Hash{"": crypto.SHA1, sha2 + "4": crypto.SHA224, sha2 + "1": crypto.SHA256, sha2 + "2": crypto.SHA384, sha2 + "3": crypto.SHA512}
		return signature{x509.RSA, hashes[parameters.Hash.Algorithm.String()], true}
	case "1.3.101.112":
		return signature{key: x509.Ed25519}
	default:
		if hash, known := map[string]crypto.Hash{
			withRSA + "4": crypto.MD5, withRSA + "5": crypto.SHA1, "1.3.14.3.2.29": crypto.SHA1, withRSA + "14": crypto.SHA224,
			withRSA + "11": crypto.SHA256, withRSA + "12": crypto.SHA384, withRSA + "13": crypto.SHA512,
		}[id]; known {
			return signature{key: x509.RSA, hash: hash}
		}
		if hash, known := map[string]crypto.Hash{
			withECDSA + "1": crypto.SHA1, withECDSA + "3.1": crypto.SHA224, withECDSA + "3.2": crypto.SHA256,
			withECDSA + "3.3": crypto.SHA384, withECDSA + "3.4": crypto.SHA512,
		}[id]; known {
			return signature{key: x509.ECDSA, hash: hash}
		}
	}
	// No such signature is ever accepted, but a root's own is not looked at.
	return signature{}
}

// ErrUnsupported says that a certificate may well be good, but that Go cannot tell.
var ErrUnsupported = errors.New("hoist lacks its algorithm")

var errForged = errors.New("the issuer's key did not make it")

func checkSignature(c, issuer *x509.Certificate) error {
	how := signatureOf(c)
	if key, ok := issuer.PublicKey.(ed25519.PublicKey); ok {
		if c.SignatureAlgorithm != x509.PureEd25519 || !ed25519.Verify(key, c.RawTBSCertificate, c.Signature) {
			return errForged
		}
		return nil
	}
	if !how.hash.Available() {
		return ErrUnsupported
	}
	hash := how.hash.New()
	hash.Write(c.RawTBSCertificate)
	var good bool
	switch key := issuer.PublicKey.(type) {
	case *ecdsa.PublicKey:
		good = ecdsa.VerifyASN1(key, hash.Sum(nil), c.Signature)
	case *rsa.PublicKey:
		if how.pss {
			good = rsa.VerifyPSS(key, how.hash, hash.Sum(nil), c.Signature, nil) == nil
		} else {
			good = rsa.VerifyPKCS1v15(key, how.hash, hash.Sum(nil), c.Signature) == nil
		}
	default:
		return ErrUnsupported
	}
	if !good || how.key != issuer.PublicKeyAlgorithm {
		return errForged
	}
	return nil
}

// checkStrength holds a certificate's key, and the hash of its signature, to one of OpenSSL's security levels.
func checkStrength(c *x509.Certificate, isRoot bool, level int) error {
	if level == 0 {
		return nil
	}
	bits := []int{1: 80, 112, 128, 192, 256}[level]
	switch key := c.PublicKey.(type) {
	case *rsa.PublicKey:
		// OpenSSL rounds its estimate, so a key may be a little short of its usual size.
		if key.N.BitLen() < []int{1: 1000, 2000, 3000, 7680, 15360}[level] {
			return fmt.Errorf("certificate key too weak: RSA of %d bits", key.N.BitLen())
		}
	case *ecdsa.PublicKey:
		if key.Params().BitSize/2 < bits {
			return fmt.Errorf("certificate key too weak: %s", key.Params().Name)
		}
	case ed25519.PublicKey:
		if bits > 128 {
			return errors.New("certificate key too weak: Ed25519")
		}
	}
	hash := signatureOf(c).hash
	if !isRoot && hash != 0 && (hash == crypto.MD5 || hash == crypto.SHA1 || hash.Size()*4 < bits) {
		return fmt.Errorf("CA signature digest algorithm too weak: %s", hash)
	}
	return nil
}
