package sshlink

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"hoist/runner/internal/conn/sshconf"
)

// trust is what known_hosts says of one host.
type trust struct {
	// name is the host as known_hosts has it; principal as a certificate does.
	name, principal string
	keys            []*knownKey
	// portless are the keys of the name with no port, which vouch for any port that has none of its own.
	portless []*knownKey
	// signatures are the ways in which an authority may have signed a certificate.
	signatures []string
}

func (l *login) trust() *trust {
	files := slices.Concat(l.UserKnownHosts, l.GlobalKnownHosts)
	t := &trust{principal: strings.ToLower(cmp.Or(l.HostKeyAlias, l.HostName)), signatures: authorityAlgorithms.choose(l.CAAlgorithms)}
	t.name = t.principal
	if l.Port != 22 && l.HostKeyAlias == "" {
		t.name, t.portless = fmt.Sprintf("[%s]:%d", t.principal, l.Port), l.knownKeys(files, t.principal)
	}
	t.keys = l.knownKeys(files, t.name)
	return t
}

// prefer puts first the algorithms that can be checked, or a host with several keys would show an unknown one.
func (t *trust) prefer(algorithms []string) []string {
	rank := func(algorithm string) int {
		certificate := strings.Contains(algorithm, "-cert-")
		if strings.HasPrefix(algorithm, "rsa-sha2-") {
			algorithm = ssh.KeyAlgoRSA
		}
		checks := func(k *knownKey) bool {
			return certificate && k.marker == markAuthority || !certificate && k.marker == "" && k.keyType == algorithm
		}
		switch {
		case slices.ContainsFunc(t.keys, checks):
			return 0
		case slices.ContainsFunc(t.portless, checks):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(algorithms, func(a, b string) int { return rank(a) - rank(b) })
	return algorithms
}

func findKey(keys []*knownKey, marker string, key ssh.PublicKey) *knownKey {
	blob := string(key.Marshal())
	for _, k := range keys {
		if k.marker == marker && k.blob == blob {
			return k
		}
	}
	return nil
}

// verdict is what known_hosts makes of a key. With nothing set, the host is unknown.
type verdict struct {
	trusted           bool
	revoked, conflict *knownKey
	// flaw is why a certificate from a known authority does not count.
	flaw error
}

func (v verdict) unknown() bool { return !v.trusted && v.revoked == nil && v.conflict == nil }

// Releases of OpenSSH differ on whom such a certificate is for.
var errLoosePrincipal = errors.New("it has a wildcard or no name at all, which only OpenSSH's ssh can judge")

func (t *trust) checkCertificate(certificate *ssh.Certificate) error {
	switch names := certificate.ValidPrincipals; {
	case certificate.CertType != ssh.HostCert:
		return errors.New("it is a user's")
	case !slices.Contains(t.signatures, certificate.Signature.Format):
		return fmt.Errorf("it is signed with %s, which CASignatureAlgorithms does not allow", certificate.Signature.Format)
	case slices.Contains(names, t.principal):
	case len(names) == 0 || sshconf.Match(names, t.principal):
		return errLoosePrincipal
	}
	return new(ssh.CertChecker).CheckCert(t.principal, certificate)
}

func (t *trust) judge(key ssh.PublicKey) verdict {
	all := slices.Concat(t.keys, t.portless)
	v := verdict{revoked: findKey(all, markRevoked, plainKey(key))}
	if certificate, ok := key.(*ssh.Certificate); ok {
		v.revoked = cmp.Or(v.revoked, findKey(all, markRevoked, certificate.SignatureKey))
		if findKey(all, markAuthority, certificate.SignatureKey) != nil {
			v.flaw = t.checkCertificate(certificate)
			v.trusted = v.flaw == nil
		}
	}
	if v.trusted || findKey(t.keys, "", plainKey(key)) != nil {
		v.trusted = true
	} else if i := slices.IndexFunc(t.keys, func(k *knownKey) bool { return k.marker == "" }); i >= 0 {
		v.conflict = t.keys[i]
	} else {
		v.trusted = findKey(t.portless, "", plainKey(key)) != nil
	}
	return v
}

func plainKey(key ssh.PublicKey) ssh.PublicKey {
	if _, opaque := key.(*agent.Key); opaque {
		if parsed, err := ssh.ParsePublicKey(key.Marshal()); err == nil {
			key = parsed
		}
	}
	if certificate, ok := key.(*ssh.Certificate); ok {
		return certificate.Key
	}
	return key
}
