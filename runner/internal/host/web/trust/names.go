package trust

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

const commonName, emailAddress = "2.5.4.3", "1.2.840.113549.1.9.1"

// lower folds only ASCII: the Kelvin sign is no k.
func lower(text string) string {
	folded := []byte(text)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

func isSpace(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) }

func sameName(a, b []byte) bool { return slices.Equal(canonical(a), canonical(b)) }

// canonical spells the parts of a distinguished name without regard to case, spacing and the type of string.
func canonical(raw []byte) []string {
	var name pkix.RDNSequence
	if _, err := asn1.Unmarshal(raw, &name); err != nil {
		return []string{string(raw)}
	}
	var parts []string
	for _, set := range name {
		var fields []string
		for _, field := range set {
			text, isText := field.Value.(string)
			if !isText {
				return []string{string(raw)}
			}
			fields = append(fields, fmt.Sprintf("%s=%q", field.Type, strings.FieldsFunc(lower(text), isSpace)))
		}
		slices.Sort(fields)
		parts = append(parts, strings.Join(fields, "+"))
	}
	return parts
}

func subjectFields(c *x509.Certificate, id string) (values []string) {
	for _, field := range c.Subject.Names {
		if text, isText := field.Value.(string); isText && field.Type.String() == id {
			values = append(values, text)
		}
	}
	return values
}

// hostNames falls back on the Common Names if the certificate lists no DNS name.
func hostNames(c *x509.Certificate) []string {
	if len(c.DNSNames) > 0 {
		return c.DNSNames
	}
	return subjectFields(c, commonName)
}

func checkHost(c *x509.Certificate, host string) error {
	if address, err := netip.ParseAddr(host); err == nil {
		for _, listed := range c.IPAddresses {
			if slices.Equal(listed, address.AsSlice()) {
				return nil
			}
		}
		return fmt.Errorf("IP address mismatch, certificate is not valid for '%s'", host)
	}
	for _, pattern := range hostNames(c) {
		if matchesHost(lower(pattern), lower(host)) {
			return nil
		}
	}
	return fmt.Errorf("Hostname mismatch, certificate is not valid for '%s' but for %q", host, hostNames(c))
}

// matchesHost lets a star stand for the whole first label, before at least two others.
func matchesHost(pattern, host string) bool {
	domain, isWild := strings.CutPrefix(pattern, "*.")
	if !isWild || !isDomain(domain, "") {
		return pattern == host
	}
	label, rest, _ := strings.Cut(host, ".")
	return rest == domain && label != "" && strings.Trim(label, labelCharacters) == ""
}

const labelCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-"

// isDomain holds for two or more labels of the usual characters, and of some more.
func isDomain(name, more string) bool {
	labels := strings.Split(name, ".")
	return len(labels) > 1 && !slices.ContainsFunc(labels, func(label string) bool {
		return label == "" || strings.Trim(label, labelCharacters+more) != "" || strings.Trim(label, "-") != label
	})
}
