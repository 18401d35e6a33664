package sshlink

import (
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"hoist/runner/internal/conn/sshconf"
)

// algorithms are those that are offered by default, cheapest first, and the weak ones that a configuration may add.
type algorithms struct{ usual, weak []string }

var (
	// P-256 costs an sshd a tenth less for the whole login than its portable Curve25519 does.
	keyExchanges = algorithms{
		usual: []string{
			ssh.KeyExchangeMLKEM768X25519, ssh.KeyExchangeECDHP256, ssh.KeyExchangeCurve25519, ssh.KeyExchangeECDHP384,
			ssh.KeyExchangeECDHP521, ssh.KeyExchangeDH14SHA256, ssh.KeyExchangeDH16SHA512, ssh.KeyExchangeDHGEXSHA256,
		},
		weak: []string{ssh.InsecureKeyExchangeDH14SHA1, ssh.InsecureKeyExchangeDHGEXSHA1, ssh.InsecureKeyExchangeDH1SHA1},
	}
	ciphers = algorithms{
		usual: []string{
			ssh.CipherAES128GCM, ssh.CipherAES256GCM, ssh.CipherChaCha20Poly1305,
			ssh.CipherAES128CTR, ssh.CipherAES192CTR, ssh.CipherAES256CTR,
		},
		weak: []string{ssh.InsecureCipherAES128CBC, ssh.InsecureCipherTripleDESCBC},
	}
	macs = algorithms{
		usual: []string{ssh.HMACSHA256ETM, ssh.HMACSHA512ETM, ssh.HMACSHA256, ssh.HMACSHA512, ssh.HMACSHA1},
		weak:  []string{ssh.InsecureHMACSHA196},
	}
	hostKeyAlgorithms = algorithms{
		usual: []string{
			ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
			ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01,
			ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
		},
		weak: []string{ssh.KeyAlgoRSA, ssh.CertAlgoRSAv01},
	}
	// ssh-agent can sign with a security key.
	userKeyAlgorithms = algorithms{
		usual: append([]string{ssh.KeyAlgoSKED25519, ssh.KeyAlgoSKECDSA256, ssh.CertAlgoSKED25519v01, ssh.CertAlgoSKECDSA256v01},
			hostKeyAlgorithms.usual...),
		weak: append([]string{"ssh-dss", "ssh-dss-cert-v01@openssh.com"}, hostKeyAlgorithms.weak...),
	}
	authorityAlgorithms = userKeyAlgorithms
)

// choose applies a list from ssh's configuration, in its order. If that allows only what Go lacks, the result is
// one name that no host has: an empty list would mean the library's defaults.
func (a algorithms) choose(list string) []string {
	patterns := strings.Split(strings.TrimLeft(list, "+-^"), ",")
	var chosen []string
	switch {
	case list == "":
		return slices.Clone(a.usual)
	case list[0] == '-':
		chosen = slices.DeleteFunc(slices.Clone(a.usual), func(name string) bool { return sshconf.Match(patterns, name) })
	case list[0] == '+':
		chosen = a.matching(slices.Concat(a.usual, patterns))
	case list[0] == '^':
		chosen = a.matching(slices.Concat(patterns, a.usual))
	default:
		chosen = a.matching(patterns)
	}
	if len(chosen) == 0 {
		return []string{"none-allowed"}
	}
	return chosen
}

func (a algorithms) matching(patterns []string) (names []string) {
	all := slices.Concat(a.usual, a.weak)
	for _, pattern := range patterns {
		for _, name := range all {
			if sshconf.Match([]string{pattern}, name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// rsaBits returns the size of an RSA key, and zero for any other.
func rsaBits(key ssh.PublicKey) int {
	if key, ok := plainKey(key).(ssh.CryptoPublicKey); ok {
		if key, ok := key.CryptoPublicKey().(*rsa.PublicKey); ok {
			return key.N.BitLen()
		}
	}
	return 0
}

func (l *login) checkSize(key ssh.PublicKey) error {
	if bits := rsaBits(key); bits != 0 && bits < l.MinRSABits {
		return fmt.Errorf("it has %d bits, and RequiredRSASize is %d", bits, l.MinRSABits)
	}
	return nil
}

// restrict returns a signer that signs only as PubkeyAcceptedAlgorithms and RequiredRSASize allow.
func (l *login) restrict(signer ssh.Signer) (ssh.Signer, error) {
	key, allowed := signer.PublicKey(), userKeyAlgorithms.choose(l.PubkeyAlgorithms)
	if err := l.checkSize(key); err != nil {
		return nil, err
	}
	refusal := errors.New("PubkeyAcceptedAlgorithms does not allow it")
	flexible, ok := signer.(ssh.AlgorithmSigner)
	if !ok || rsaBits(key) == 0 {
		if !slices.Contains(allowed, key.Type()) {
			return nil, refusal
		}
		return signer, nil
	}
	suffix := strings.TrimPrefix(key.Type(), ssh.KeyAlgoRSA) // what a certificate adds to an algorithm's name
	hashes := slices.DeleteFunc([]string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA},
		func(name string) bool { return !slices.Contains(allowed, name+suffix) })
	if len(hashes) == 0 {
		return nil, refusal
	}
	return ssh.NewSignerWithAlgorithms(flexible, hashes)
}
