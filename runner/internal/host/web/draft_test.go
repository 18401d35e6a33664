package web

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"math/big"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// draft is a certificate to be, which may have flaws that crypto/x509 would not write.
type draft struct {
	x509.Certificate
	key                    crypto.Signer
	hash                   crypto.Hash
	pss, version1, spoiled bool
	noKeyIDs, negative     bool
	keepsExtensions        bool
	// issuerName, if set, is how this certificate spells its issuer.
	issuerName string
}

func rsaKey(bits int) func() crypto.Signer {
	return sync.OnceValue(func() crypto.Signer {
		key, _ := rsa.GenerateKey(rand.Reader, bits)
		return key
	})
}

var shortKey, longKey = rsaKey(1024), rsaKey(2048)

func newKey() crypto.Signer {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return key
}

func newDraft(name string, isCA bool) *draft {
	return &draft{key: newKey(), hash: crypto.SHA256, Certificate: x509.Certificate{
		Subject: pkix.Name{Organization: []string{"Works"}, CommonName: name}, SerialNumber: big.NewInt(7),
		NotBefore: time.Now().Add(-48 * time.Hour), NotAfter: time.Now().Add(48 * time.Hour),
		BasicConstraintsValid: true, IsCA: isCA, MaxPathLen: -1,
	}}
}

func (d *draft) extend(critical bool, value []byte, id ...int) {
	d.ExtraExtensions = append(d.ExtraExtensions, pkix.Extension{Id: id, Critical: critical, Value: value})
}

func der(v any) []byte {
	data, _ := asn1.Marshal(v)
	return data
}

func (d *draft) keyID() []byte {
	public, _ := x509.MarshalPKIXPublicKey(d.key.Public())
	sum := sha1.Sum(append(public, d.Subject.CommonName...))
	return sum[:]
}

func (d *draft) algorithm(key crypto.Signer) (pkix.AlgorithmIdentifier, crypto.SignerOpts) {
	const longestSalt = 256 - 32 - 2
	switch key.(type) {
	case ed25519.PrivateKey:
		return pkix.AlgorithmIdentifier{Algorithm: []int{1, 3, 101, 112}}, crypto.Hash(0)
	case *ecdsa.PrivateKey:
		end := map[crypto.Hash][]int{crypto.SHA1: {1}, crypto.SHA224: {3, 1}, crypto.SHA256: {3, 2}, crypto.SHA512: {3, 4}}[d.hash]
		return pkix.AlgorithmIdentifier{Algorithm: append([]int{1, 2, 840, 10045, 4}, end...)}, d.hash
	}
	withRSA := func(last int, parameters []byte) pkix.AlgorithmIdentifier {
		return pkix.AlgorithmIdentifier{Algorithm: []int{1, 2, 840, 113549, 1, 1, last}, Parameters: asn1.RawValue{FullBytes: parameters}}
	}
	if !d.pss || key != longKey() {
		return withRSA(map[crypto.Hash]int{crypto.SHA1: 5, crypto.SHA224: 14, crypto.SHA256: 11, crypto.SHA512: 13}[d.hash], asn1.NullBytes), d.hash
	}
	sha256 := pkix.AlgorithmIdentifier{Algorithm: []int{2, 16, 840, 1, 101, 3, 4, 2, 1}}
	return withRSA(10, der(struct {
		Hash pkix.AlgorithmIdentifier `asn1:"explicit,tag:0"`
		Mask pkix.AlgorithmIdentifier `asn1:"explicit,tag:1"`
		Salt int                      `asn1:"explicit,tag:2"`
	}{sha256, withRSA(8, der(sha256)), longestSalt})), &rsa.PSSOptions{SaltLength: longestSalt, Hash: crypto.SHA256}
}

type signedPart struct {
	Version                   int `asn1:"optional,explicit,default:0,tag:0"`
	Serial                    *big.Int
	Algorithm                 pkix.AlgorithmIdentifier
	Issuer, Dates, Name, Keys asn1.RawValue
	Extensions                []pkix.Extension `asn1:"omitempty,optional,explicit,tag:3"`
}

// signedBy lets crypto/x509 lay the certificate out, then puts in the flaws and signs it anew.
func (d *draft) signedBy(t *testing.T, issuer *draft) []byte {
	template, parent := d.Certificate, x509.Certificate{Subject: issuer.Subject}
	if d.issuerName != "" && d != issuer {
		parent.Subject.CommonName = d.issuerName
	}
	template.SubjectKeyId = d.keyID()
	if !d.noKeyIDs {
		template.AuthorityKeyId = issuer.keyID()
	}
	plain, err := x509.CreateCertificate(rand.Reader, &template, &parent, d.key.Public(), newKey())
	require.NoError(t, err)
	var whole struct {
		Signed    signedPart
		Algorithm pkix.AlgorithmIdentifier
		Signature asn1.BitString
	}
	_, err = asn1.Unmarshal(plain, &whole)
	require.NoError(t, err)
	if d.version1 {
		whole.Signed.Version = 0
	}
	if d.version1 && !d.keepsExtensions {
		whole.Signed.Extensions = nil
	}
	if d.negative {
		whole.Signed.Serial = big.NewInt(-1234)
	}
	algorithm, options := d.algorithm(issuer.key)
	whole.Algorithm, whole.Signed.Algorithm = algorithm, algorithm
	signature, err := crypto.SignMessage(issuer.key, rand.Reader, der(whole.Signed), options)
	require.NoError(t, err)
	if d.spoiled {
		signature[len(signature)/2] ^= 1
	}
	whole.Signature = asn1.BitString{Bytes: signature, BitLength: 8 * len(signature)}
	return der(whole)
}
