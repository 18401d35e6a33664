package web

import (
	"crypto/tls"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host/web/trust"
)

// suite is one of TLS 1.2, with its OpenSSL name and the words for the groups that it is in.
type suite struct {
	id    uint16
	words []string
}

// allSuites are those that both Go and a current OpenSSL have.
func allSuites() (suites []suite) {
	toOpenSSL := strings.NewReplacer("TLS_RSA_WITH_", "", "TLS_", "", "WITH_", "", "AES_", "AES", "CBC_", "", "POLY1305_SHA256", "POLY1305", "_", "-")
	groups := map[string]string{
		"TLS_RSA_": "RSA kRSA aRSA", "ECDHE_": "ECDH ECDHE EECDH kECDHE kEECDH", "ECDHE_RSA_": "aRSA", "ECDSA_": "ECDSA aECDSA",
		"AES_128": "AES AES128", "AES_256": "AES AES256", "_GCM_": "AESGCM TLSv1.2 FIPS", "_CBC_": "CBC FIPS", "CHACHA20": "CHACHA20 TLSv1.2",
		"_CBC_SHA256.": "SHA256 TLSv1.2", "_SHA.": "SHA SHA1",
	}
	for _, known := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		if !strings.Contains(known.Name, "_WITH_AES") && !strings.Contains(known.Name, "_WITH_CHACHA") {
			continue
		}
		words := []string{toOpenSSL.Replace(known.Name), known.Name, "ALL", "DEFAULT", "HIGH"}
		for part, names := range groups {
			if strings.Contains(known.Name+".", part) {
				words = append(words, strings.Fields(names)...)
			}
		}
		if slices.Contains(words, "SHA1") && slices.Contains(words, "kRSA") {
			words = append(words, "SSLv3")
		} else if slices.Contains(words, "SHA1") {
			words = append(words, "TLSv1", "TLSv1.0")
		}
		suites = append(suites, suite{known.ID, words})
	}
	return suites
}

// parseCiphers reads OpenSSL's cipher lists, in which a word that names nothing is no error. The order of the suites stays Go's.
func parseCiphers(lists []string) (chosen []uint16, level int, err error) {
	text := strings.Join(lists, ":")
	if text == "" {
		text = "DEFAULT"
	}
	level = trust.DefaultLevel
	suites, banned := allSuites(), map[uint16]bool{}
	for _, rule := range strings.FieldsFunc(strings.ReplaceAll(text, "@", ":@"), func(r rune) bool { return strings.ContainsRune(":, ;", r) }) {
		if number, found := strings.CutPrefix(rule, "@SECLEVEL="); found {
			level, err = strconv.Atoi(number)
			if err != nil || level < 0 || level > 5 {
				return nil, 0, fmt.Errorf("%s in ciphers is no level from 0 to 5", rule)
			}
		}
		wanted := strings.Split(strings.TrimLeft(rule, "!-+"), "+")
		for _, s := range suites {
			switch {
			case slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(s.words, word) }), rule[0] == '+':
			case rule[0] == '!' || rule[0] == '-':
				banned[s.id] = banned[s.id] || rule[0] == '!'
				chosen = slices.DeleteFunc(chosen, func(id uint16) bool { return id == s.id })
			case !banned[s.id] && !slices.Contains(chosen, s.id):
				chosen = append(chosen, s.id)
			}
		}
	}
	if len(chosen) == 0 {
		return nil, 0, fmt.Errorf("No cipher can be selected from '%s': Go's TLS has AES and ChaCha20 with ECDHE or RSA, and lacks DHE. %s", text, usePython)
	}
	return chosen, level, nil
}
