// Package passhash makes password hashes in the formats, and with the defaults, of Python's passlib.
package passhash

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"

	"github.com/GehirnInc/crypt"
	"github.com/GehirnInc/crypt/apr1_crypt"
	"github.com/GehirnInc/crypt/md5_crypt"
	"github.com/GehirnInc/crypt/sha256_crypt"
	"github.com/GehirnInc/crypt/sha512_crypt"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/lang/template/builtin/pyrandom"
)

const saltAlphabet = "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// Request says what to hash. A zero field takes the scheme's default; the default salt is random.
type Request struct {
	Scheme, Password, Salt, Ident string
	SaltSize, Rounds              int
}

type scheme struct {
	saltSize, rounds int
	hash             func(Request) (string, error)
}

var schemes = map[string]scheme{
	"md5_crypt":        {8, 0, modular("$1$", md5_crypt.New)},
	"apr_md5_crypt":    {8, 0, modular("$apr1$", apr1_crypt.New)},
	"sha256_crypt":     {16, 535000, stretched("$5$", sha256_crypt.New)},
	"sha512_crypt":     {16, 656000, stretched("$6$", sha512_crypt.New)},
	"bcrypt":           {bcryptSaltSize, 12, bcrypt},
	"pbkdf2_sha256":    {8, 29000, derived("sha256", sha256.New)},
	"pbkdf2_sha512":    {8, 25000, derived("sha512", sha512.New)},
	"ldap_salted_sha1": {8, 0, saltedSHA1},
}

var shortNames = map[string]string{"md5": "md5_crypt", "sha256": "sha256_crypt", "sha512": "sha512_crypt", "blowfish": "bcrypt"}

// needAUser are passlib's schemes that also hash a user's name, which Ansible has no way to pass.
var needAUser = []string{"msdcc", "msdcc2", "postgres_md5", "oracle10", "htdigest"}

func find(name string) (scheme, error) {
	found, ok := schemes[cmp.Or(shortNames[name], name)]
	if slices.Contains(needAUser, name) {
		return found, fmt.Errorf("%s is not in the list of supported passlib algorithms: md5, blowfish, sha256, sha512", name)
	} else if !ok {
		return found, fmt.Errorf("hoist does not support the password hash '%s'; it has md5, sha256, sha512, blowfish, %s",
			name, strings.Join(slices.Sorted(maps.Keys(schemes)), ", "))
	}
	return found, nil
}

// NewSalt returns a random salt of the size that a scheme takes.
func NewSalt(name string) (string, error) {
	s, err := find(name)
	return pyrandom.Secure().Text(saltAlphabet, s.saltSize), err
}

// Hashing is slow on purpose, and every host asks for the same one.
var known once.Map[Request, string]

// Hash returns the text to store for a password.
func Hash(r Request) (string, error) {
	s, err := find(r.Scheme)
	if err != nil {
		return "", err
	}
	r.Rounds = cmp.Or(r.Rounds, s.rounds)
	if r.Salt != "" {
		return known.Get(r, func() (string, error) { return s.hash(r) })
	}
	const maxSaltSize = 1024
	if r.SaltSize < 0 || r.SaltSize > maxSaltSize {
		return "", fmt.Errorf("salt_size must be from 0 to %d", maxSaltSize)
	}
	r.Salt = pyrandom.Secure().Text(saltAlphabet, cmp.Or(r.SaltSize, s.saltSize))
	return s.hash(r)
}

func checkSalt(salt string) error {
	if strings.Trim(salt, saltAlphabet) != "" {
		return errors.New("invalid characters in salt: it may hold only letters, digits, '.' and '/'")
	}
	return nil
}

func modular(prefix string, crypter func() crypt.Crypter) func(Request) (string, error) {
	return func(r Request) (string, error) {
		if err := checkSalt(r.Salt); err != nil {
			return "", err
		}
		return crypter().Generate([]byte(r.Password), []byte(prefix+r.Salt))
	}
}

func stretched(prefix string, crypter func() crypt.Crypter) func(Request) (string, error) {
	const implicit, least, most = 5000, 1000, 999_999_999
	return func(r Request) (string, error) {
		switch {
		case r.Rounds < least || r.Rounds > most:
			return "", fmt.Errorf("rounds must be from %d to %d", least, most)
		case r.Rounds == implicit:
			return modular(prefix, crypter)(r)
		}
		return modular(fmt.Sprintf("%srounds=%d$", prefix, r.Rounds), crypter)(r)
	}
}

func derived(name string, digest func() hash.Hash) func(Request) (string, error) {
	encode := func(data []byte) string {
		return strings.ReplaceAll(base64.RawStdEncoding.EncodeToString(data), "+", ".")
	}
	return func(r Request) (string, error) {
		key, err := pbkdf2.Key(digest, r.Password, []byte(r.Salt), r.Rounds, digest().Size())
		return fmt.Sprintf("$pbkdf2-%s$%d$%s$%s", name, r.Rounds, encode([]byte(r.Salt)), encode(key)), err
	}
}

func saltedSHA1(r Request) (string, error) {
	digest := sha1.Sum([]byte(r.Password + r.Salt))
	return "{SSHA}" + base64.StdEncoding.EncodeToString(append(digest[:], r.Salt...)), nil
}
