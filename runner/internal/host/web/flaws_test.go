package web

import (
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"
)

// site is a server's chain, and what a client knows. The letters of sent and trusted name certificates: the leaf, its issuer,
// the middle authority and the root; also x, the root signed by an older one, o, that older root, and e, the root as it was before it expired.
// A capital in trusted is that certificate, marked as rejected.
type site struct {
	leaf, issuer, middle, root, older *draft
	sent, trusted, host, level        string
	selfSigned                        bool
}

func newSite() *site {
	s := &site{
		leaf: newDraft("leaf", false), issuer: newDraft("Issuing CA", true), middle: newDraft("middle", true), root: newDraft("root", true),
		older: newDraft("older", true), sent: "lim", trusted: "r", host: "www.site.test", level: "2",
	}
	s.leaf.DNSNames = []string{s.host}
	return s
}

func expire(d *draft) { d.NotAfter = time.Now().Add(-time.Hour) }

func block(cidr string) []*net.IPNet {
	_, parsed, _ := net.ParseCIDR(cidr)
	return []*net.IPNet{parsed}
}

func permitOrganization(name string) func(*draft) {
	type subtree struct{ Base asn1.RawValue }
	base := asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: 4, IsCompound: true, Bytes: der(pkix.Name{Organization: []string{name}}.ToRDNSequence())}
	return func(d *draft) {
		d.ExtraExtensions = nil
		d.extend(true, der(struct {
			Permitted []subtree `asn1:"tag:0"`
		}{[]subtree{{base}}}), 2, 5, 29, 30)
	}
}

func withExtension(value string, id ...int) func(*draft) {
	return func(d *draft) {
		d.ExtraExtensions = nil
		d.extend(false, []byte(value), id...)
	}
}

func netscapeType(bits byte) func(*draft) {
	return withExtension(string([]byte{asn1.TagBitString, 2, 0, bits}), 2, 16, 840, 1, 113730, 1, 1)
}

// issuedUnder describes the issuer by who issued it in turn, and by its serial number.
func issuedUnder(name string) func(*draft) {
	subject := pkix.Name{Organization: []string{"Works"}, CommonName: name}.ToRDNSequence()
	return withExtension(string(der(struct {
		Issuer []asn1.RawValue `asn1:"tag:1"`
		Serial int             `asn1:"tag:2"`
	}{[]asn1.RawValue{{Class: asn1.ClassContextSpecific, Tag: 4, IsCompound: true, Bytes: der(subject)}}, 7})), 2, 5, 29, 35)
}

// rejected is what openssl x509 -addreject serverAuth writes.
func rejected(certificate []byte) *pem.Block {
	marks := der(struct {
		Rejected []asn1.ObjectIdentifier `asn1:"tag:0"`
	}{[]asn1.ObjectIdentifier{{1, 3, 6, 1, 5, 5, 7, 3, 1}}})
	return &pem.Block{Type: "TRUSTED CERTIFICATE", Bytes: slices.Concat(certificate, marks)}
}

// certificateFlaws may befall any certificate of a chain. Many are harmless.
func certificateFlaws() map[string]func(*draft) {
	return map[string]func(*draft){
		"expired":             expire,
		"not yet valid":       func(d *draft) { d.NotBefore = time.Now().Add(time.Hour) },
		"version 1":           func(d *draft) { d.version1 = true },
		"negative serial":     func(d *draft) { d.negative = true },
		"bad signature":       func(d *draft) { d.spoiled = true },
		"no key ids":          func(d *draft) { d.noKeyIDs = true },
		"RSA 1024":            func(d *draft) { d.key = shortKey() },
		"RSA 2048":            func(d *draft) { d.key = longKey() },
		"Ed25519":             func(d *draft) { _, d.key, _ = ed25519.GenerateKey(nil) },
		"SHA-1":               func(d *draft) { d.hash = crypto.SHA1 },
		"SHA-224":             func(d *draft) { d.hash = crypto.SHA224 },
		"SHA-512":             func(d *draft) { d.hash = crypto.SHA512 },
		"no CA":               func(d *draft) { d.IsCA, d.MaxPathLen, d.MaxPathLenZero = false, -1, false },
		"CA":                  func(d *draft) { d.IsCA = true },
		"no constraints":      func(d *draft) { d.BasicConstraintsValid = false },
		"path length 0":       func(d *draft) { d.IsCA, d.MaxPathLen, d.MaxPathLenZero = true, 0, true },
		"path length 1":       func(d *draft) { d.IsCA, d.MaxPathLen = true, 1 },
		"signs certificates":  func(d *draft) { d.KeyUsage = x509.KeyUsageCertSign },
		"signs only by usage": func(d *draft) { d.KeyUsage, d.BasicConstraintsValid = x509.KeyUsageCertSign, false },
		"signs data":          func(d *draft) { d.KeyUsage = x509.KeyUsageDigitalSignature },
		"enciphers keys":      func(d *draft) { d.KeyUsage = x509.KeyUsageKeyEncipherment },
		"for servers":         func(d *draft) { d.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth} },
		"for clients":         func(d *draft) { d.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth} },
		"for any use":         func(d *draft) { d.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageAny} },
		"Netscape server":     netscapeType(0x40),
		"Netscape client":     netscapeType(0x80),
		"Netscape CA":         func(d *draft) { netscapeType(0x04)(d); d.BasicConstraintsValid = false },
		"unknown critical":    func(d *draft) { d.ExtraExtensions = nil; d.extend(true, asn1.NullBytes, 1, 2, 3, 4) },
		"permits the domain":  func(d *draft) { d.PermittedDNSDomains, d.PermittedDNSDomainsCritical = []string{"site.test"}, true },
		"permits below":       func(d *draft) { d.PermittedDNSDomains = []string{".site.test"} },
		"permits a suffix":    func(d *draft) { d.PermittedDNSDomains = []string{"ite.test"} },
		"excludes the host":   func(d *draft) { d.ExcludedDNSDomains = []string{"WWW.site.test"} },
		"permits loopback":    func(d *draft) { d.PermittedIPRanges = block("127.0.0.0/8") },
		"permits a network":   func(d *draft) { d.PermittedIPRanges = block("10.0.0.0/8") },
		"permits mail":        func(d *draft) { d.PermittedEmailAddresses = []string{"site.test"} },
		"permits URIs":        func(d *draft) { d.PermittedURIDomains = []string{".site.test"} },
		"permits the firm":    permitOrganization("WORKS"),
		"broken Netscape":     withExtension("\x05\x00", 2, 16, 840, 1, 113730, 1, 1),
		"broken key id":       withExtension("\x30\x02\x05\x00", 2, 5, 29, 35),
		"issued under root":   issuedUnder("root"),
		"no usage at all":     withExtension("\x03\x01\x00", 2, 5, 29, 15),
		"proxy":               withExtension("\x30\x0c\x30\x0a\x06\x08\x2b\x06\x01\x05\x05\x07\x15\x01", 1, 3, 6, 1, 5, 5, 7, 1, 14),
		"holds AS 1":          withExtension("\x30\x07\xa0\x05\x30\x03\x02\x01\x01", 1, 3, 6, 1, 5, 5, 7, 1, 8),
		"version 1, extended": func(d *draft) { d.version1, d.keepsExtensions = true, true },
		"permits a wide firm": permitOrganization("Works\u00a0"),
		"permits a rival":     permitOrganization("Rival"),
	}
}

func siteFlaws() map[string]func(*site) {
	flaws := map[string]func(*site){
		"self-signed":       func(s *site) { s.selfSigned, s.sent, s.trusted = true, "l", "l" },
		"self-signed stray": func(s *site) { s.selfSigned, s.sent = true, "l" },
		"level 0":           func(s *site) { s.level = "0" },
		"level 1":           func(s *site) { s.level = "1" },
		"PSS":               func(s *site) { s.issuer.key, s.leaf.pss = longKey(), true },
		"issuer respelled":  func(s *site) { s.leaf.issuerName = "ISSUING  ca" },
		"issuer misnamed":   func(s *site) { s.leaf.issuerName = "another" },
		"root rejected":     func(s *site) { s.sent, s.trusted = "limx", "Ro" },
		"namesake sent first": func(s *site) {
			s.older.Subject, s.leaf.noKeyIDs, s.sent, s.trusted = s.issuer.Subject, true, "loim", "r"
		},
		"namesake trusted first": func(s *site) { s.older.Subject, s.middle.noKeyIDs, s.trusted = s.root.Subject, true, "or" },
		"namesake trusted last":  func(s *site) { s.older.Subject, s.middle.noKeyIDs, s.trusted = s.root.Subject, true, "ro" },
		"mailbox": func(s *site) {
			s.leaf.EmailAddresses, s.root.PermittedEmailAddresses = []string{"Ops@site.test"}, []string{"ops@site.test"}
		},
		"older expired":   func(s *site) { expire(s.older); s.sent, s.trusted = "limx", "or" },
		"only an address": func(s *site) { s.leaf.DNSNames, s.leaf.IPAddresses = nil, []net.IP{{127, 0, 0, 1}} },
		"addresses":       func(s *site) { s.leaf.IPAddresses = []net.IP{{127, 0, 0, 1}, net.IPv6loopback} },
		"by address":      func(s *site) { s.host, s.leaf.IPAddresses = "127.0.0.1", []net.IP{{127, 0, 0, 1}} },
		"mail":            func(s *site) { s.leaf.EmailAddresses = []string{"ops@elsewhere.test"} },
		"URI":             func(s *site) { s.leaf.URIs = []*url.URL{{Scheme: "spiffe", Host: "a.site.test"}} },
		"common name too": func(s *site) { s.leaf.Subject.CommonName = "www.site.test" },
	}
	for name, flaw := range certificateFlaws() {
		flaws["leaf "+name] = func(s *site) { flaw(s.leaf) }
		flaws["issuer "+name] = func(s *site) { flaw(s.issuer) }
		flaws["middle "+name] = func(s *site) { flaw(s.middle) }
		flaws["root "+name] = func(s *site) { flaw(s.root) }
	}
	for sent := range strings.FieldsSeq("l li lmi limr limx limxo loimm lime") {
		flaws["sends "+sent] = func(s *site) { s.sent = sent }
	}
	for trusted := range strings.FieldsSeq("l i m o e er re imr mr im xo R Ir Mr Lr Or") {
		flaws["trusts "+trusted] = func(s *site) { s.trusted = trusted }
	}
	for pair := range strings.FieldsSeq("*.site.test=www.site.test *.site.test=site.test *.site.test=a.b.site.test *.site.test=a_b.site.test " +
		"*.test=site.test w*.site.test=www.site.test www.*.test=www.site.test *=localhost WWW.Site.test=www.site.TEST localhost=localhost " +
		"www.site.test=www.site.test. a_b.site.test=a_b.site.test other.test=www.site.test 127.0.0.1=127.0.0.1 www.site.test=::1") {
		name, host, _ := strings.Cut(pair, "=")
		flaws["name "+pair] = func(s *site) { s.leaf.DNSNames, s.host = []string{name}, host }
		flaws["common name "+pair] = func(s *site) { s.leaf.DNSNames, s.leaf.Subject.CommonName, s.host = nil, name, host }
	}
	return flaws
}
