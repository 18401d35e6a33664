package sshlink

import (
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"hoist/runner/internal/transport/sshconf"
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
)

// choose applies a list from ssh's configuration. If that allows only what Go lacks, the result is
// one name that no host has: an empty list would mean the library's defaults.
func (a algorithms) choose(list string) []string {
	patterns := strings.Split(strings.TrimLeft(list, "+-^"), ",")
	var chosen []string
	for _, name := range slices.Concat(a.usual, a.weak) {
		keep, named := slices.Contains(a.usual, name), sshconf.Match(patterns, name)
		switch {
		case list == "":
		case list[0] == '+' || list[0] == '^':
			keep = keep || named
		case list[0] == '-':
			keep = keep && !named
		default:
			keep = named
		}
		if keep {
			chosen = append(chosen, name)
		}
	}
	if chosen == nil {
		return []string{"none-allowed"}
	}
	return chosen
}
