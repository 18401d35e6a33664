package sshconf

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The algorithms that releases of OpenSSH have had. Distributions' crypto policies name many that hoist's client lacks.
const (
	cipherNames = `3des-cbc aes128-cbc aes192-cbc aes256-cbc aes128-ctr aes192-ctr aes256-ctr
		aes128-gcm@openssh.com aes256-gcm@openssh.com chacha20-poly1305@openssh.com`
	macNames = `hmac-md5 hmac-md5-96 hmac-sha1 hmac-sha1-96 hmac-sha2-256 hmac-sha2-512 umac-64@openssh.com umac-128@openssh.com
		hmac-md5-etm@openssh.com hmac-md5-96-etm@openssh.com hmac-sha1-etm@openssh.com hmac-sha1-96-etm@openssh.com
		hmac-sha2-256-etm@openssh.com hmac-sha2-512-etm@openssh.com umac-64-etm@openssh.com umac-128-etm@openssh.com`
	keyExchangeNames = `curve25519-sha256 curve25519-sha256@libssh.org ecdh-sha2-nistp256 ecdh-sha2-nistp384 ecdh-sha2-nistp521
		diffie-hellman-group1-sha1 diffie-hellman-group14-sha1 diffie-hellman-group14-sha256 diffie-hellman-group16-sha512
		diffie-hellman-group18-sha512 diffie-hellman-group-exchange-sha1 diffie-hellman-group-exchange-sha256
		mlkem768x25519-sha256 mlkem768nistp256-sha256 mlkem1024nistp384-sha384 sntrup761x25519-sha512 sntrup761x25519-sha512@openssh.com`
	keyNames = `ssh-ed25519 ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 ecdsa-sha2-nistp521 rsa-sha2-256 rsa-sha2-512 ssh-rsa ssh-dss
		sk-ssh-ed25519@openssh.com sk-ecdsa-sha2-nistp256@openssh.com webauthn-sk-ecdsa-sha2-nistp256@openssh.com
		ssh-ed25519-cert-v01@openssh.com ecdsa-sha2-nistp256-cert-v01@openssh.com ecdsa-sha2-nistp384-cert-v01@openssh.com
		ecdsa-sha2-nistp521-cert-v01@openssh.com rsa-sha2-256-cert-v01@openssh.com rsa-sha2-512-cert-v01@openssh.com
		ssh-rsa-cert-v01@openssh.com ssh-dss-cert-v01@openssh.com sk-ssh-ed25519-cert-v01@openssh.com
		sk-ecdsa-sha2-nistp256-cert-v01@openssh.com webauthn-sk-ecdsa-sha2-nistp256-cert-v01@openssh.com`
)

func anyWords(words []string) bool { return len(words) > 0 }
func oneWord(words []string) bool  { return len(words) == 1 && words[0] != "" }

func oneNumber(words []string) bool {
	return oneWord(words) && strings.Trim(words[0], "0123456789") == ""
}

func oneOf(choices string) func([]string) bool {
	allowed := strings.Fields(choices)
	return func(words []string) bool {
		return oneWord(words) && slices.Contains(allowed, strings.ToLower(words[0]))
	}
}

// listOf accepts a list of algorithms. One that takes some away may name anything.
func listOf(names string) func([]string) bool {
	known := strings.Fields(names)
	unknown := func(name string) bool { return !slices.Contains(known, name) }
	return func(words []string) bool {
		if !oneWord(words) {
			return false
		}
		return words[0][0] == '-' || !slices.ContainsFunc(strings.Split(strings.TrimLeft(words[0], "+^"), ","), unknown)
	}
}

func rekeyLimit(words []string) bool {
	if len(words) != 1 && len(words) != 2 {
		return false
	}
	const least = 16
	size, plain := parseSize(words[0])
	return plain && (size == 0 || size >= least)
}

// parseSize reads a number of bytes, which may end in K, M or G. The word "default" is zero.
func parseSize(word string) (size uint64, plain bool) {
	if word == "default" {
		return 0, true
	}
	digits := strings.TrimRight(word, "KMGkmg")
	shift, known := map[string]int{"": 0, "K": 10, "M": 20, "G": 30}[strings.ToUpper(word[len(digits):])]
	size, err := strconv.ParseUint(digits, 10, 63)
	return size << shift, known && err == nil && size <= math.MaxInt64>>shift
}

// parseTime reads a time such as 90, 1m30 or 2W.
func parseTime(word string) (total time.Duration, valid bool) {
	const day = 24 * time.Hour
	units := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
	for rest := strings.ToLower(word); rest != ""; {
		afterDigits := strings.TrimLeft(rest, "0123456789")
		count, err := strconv.ParseInt(strings.TrimSuffix(rest, afterDigits), 10, 32)
		unit := time.Second
		rest = afterDigits
		if rest != "" {
			unit, rest = units[rest[0]], rest[1:]
		}
		if err != nil || unit == 0 || time.Duration(count) > (math.MaxInt64-total)/unit {
			return 0, false
		}
		total += time.Duration(count) * unit
	}
	return total, word != ""
}
