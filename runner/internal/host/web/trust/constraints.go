package trust

import (
	"bytes"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
)

// The kinds of name, by their tags.
const (
	kindEmail     = 1
	kindDNS       = 2
	kindDirectory = 4
	kindURI       = 6
	kindIP        = 7
)

// maxComparisons is OpenSSL's limit on names times constraints.
const maxComparisons = 1 << 20

type subtree struct {
	Base    asn1.RawValue
	Minimum int `asn1:"optional,tag:0"`
	Maximum int `asn1:"optional,tag:1,default:-1"`
}

// checkConstraints holds the names of a leaf, and of the authorities between, to what an authority may vouch for.
func checkConstraints(authority, leaf *x509.Certificate, between []*x509.Certificate) error {
	if extension(authority, nameConstraints) == nil {
		return nil
	}
	var limits struct {
		Permitted []subtree `asn1:"optional,tag:0"`
		Excluded  []subtree `asn1:"optional,tag:1"`
	}
	if err := readExtension(authority, nameConstraints, &limits); err != nil {
		return err
	}
	names, err := namesOf(leaf, between)
	if err != nil {
		return err
	}
	if len(names)*(len(limits.Permitted)+len(limits.Excluded)) > maxComparisons {
		return errors.New("too many names and name constraints")
	}
	for _, name := range names {
		limited, permitted, permitErr := search(limits.Permitted, name)
		_, excluded, excludeErr := search(limits.Excluded, name)
		switch {
		case permitErr != nil || excludeErr != nil:
			return errors.New("unsupported name constraint")
		case limited && !permitted:
			return errors.New("permitted subtree violation")
		case excluded:
			return errors.New("excluded subtree violation")
		}
	}
	return nil
}

func namesOf(leaf *x509.Certificate, between []*x509.Certificate) (names []asn1.RawValue, err error) {
	for _, c := range append([]*x509.Certificate{leaf}, between...) {
		var alternatives []asn1.RawValue
		if err := readExtension(c, altNames, &alternatives); err != nil {
			return nil, err
		}
		names = append(names, alternatives...)
		if len(c.Subject.Names) > 0 {
			names = append(names, asn1.RawValue{Tag: kindDirectory, Bytes: c.RawSubject})
		}
		for _, address := range subjectFields(c, emailAddress) {
			names = append(names, asn1.RawValue{Tag: kindEmail, Bytes: []byte(address)})
		}
	}
	for _, name := range hostNames(leaf) {
		// OpenSSL overlooks a Common Name with a star, which would let an authority step outside its limits.
		if isDomain(strings.TrimPrefix(lower(name), "*."), "_") {
			names = append(names, asn1.RawValue{Tag: kindDNS, Bytes: []byte(name)})
		}
	}
	return names, nil
}

// search reports whether any subtree is of a name's kind, and whether one holds it.
func search(subtrees []subtree, name asn1.RawValue) (applies, holds bool, err error) {
	for _, tree := range subtrees {
		if tree.Base.Tag != name.Tag || name.Tag == 0 && otherNameType(name) != otherNameType(tree.Base) {
			continue
		}
		within, err := isWithin(name, tree.Base.Bytes)
		if err != nil || tree.Minimum != 0 || tree.Maximum != -1 {
			return false, false, errors.ErrUnsupported
		}
		applies, holds = true, holds || within
	}
	return applies, holds, nil
}

func otherNameType(name asn1.RawValue) string {
	var id asn1.ObjectIdentifier
	_, _ = asn1.Unmarshal(name.Bytes, &id)
	return id.String()
}

func isWithin(name asn1.RawValue, base []byte) (bool, error) {
	text, limit := lower(string(name.Bytes)), lower(string(base))
	switch name.Tag {
	case kindDNS:
		return limit == "" || text == limit || strings.HasSuffix(text, "."+strings.TrimPrefix(limit, ".")), nil
	case kindIP:
		size := len(name.Bytes)
		return len(base) == 2*size && slices.Equal(net.IP(name.Bytes).Mask(base[size:]), net.IP(base[:size]).Mask(base[size:])), nil
	case kindDirectory:
		parts, start := canonical(name.Bytes), canonical(base)
		return len(parts) >= len(start) && slices.Equal(parts[:len(start)], start), nil
	case kindEmail:
		if at := strings.LastIndex(text, "@"); at >= 0 {
			sameMailbox := text == limit && bytes.HasPrefix(base, name.Bytes[:at]) // case counts before the @
			return sameMailbox || isHostWithin(text[at+1:], strings.TrimPrefix(limit, "@")), nil
		}
	case kindURI:
		if address, err := url.Parse(text); err == nil && address.Hostname() != "" {
			return isHostWithin(address.Hostname(), limit), nil
		}
	}
	return false, errors.ErrUnsupported
}

// isHostWithin takes a limit that starts with a dot for the hosts below it, and any other for one host.
func isHostWithin(host, limit string) bool {
	return host == limit || strings.HasPrefix(limit, ".") && strings.HasSuffix(host, limit)
}
