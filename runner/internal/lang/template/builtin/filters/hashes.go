package filters

import (
	"crypto"
	_ "crypto/md5" // each of these registers its hashes with package crypto
	"crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	_ "golang.org/x/crypto/blake2b"
	_ "golang.org/x/crypto/blake2s"
	_ "golang.org/x/crypto/ripemd160" //nolint:staticcheck // weak, but hashlib has it

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/template/builtin/passhash"
)

func init() {
	Register("md5", "data", func(c *call) (any, error) { return digest("md5", c.Input()) })
	Register("sha1 checksum", "data", func(c *call) (any, error) { return digest("sha1", c.Input()) })
	Register("hash", "data, hashtype='sha1'", func(c *call) (any, error) { return digest(c.Text("hashtype"), c.Input()) })
	Register("to_uuid", "string, namespace='361E6D51-FAEC-444A-9079-341386DA8E2E'", toUUID)
	Register("password_hash", "password, hashtype='sha512', salt=None, salt_size=None, rounds=None, ident=None", template.Salted("password_hash", passwordHash))
}

var algorithms = map[string]crypto.Hash{
	"md5": crypto.MD5, "sha1": crypto.SHA1, "sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384,
	"sha512": crypto.SHA512, "sha512_224": crypto.SHA512_224, "sha512_256": crypto.SHA512_256,
	"sha3_224": crypto.SHA3_224, "sha3_256": crypto.SHA3_256, "sha3_384": crypto.SHA3_384, "sha3_512": crypto.SHA3_512,
	"blake2b": crypto.BLAKE2b_512, "blake2s": crypto.BLAKE2s_256, "ripemd160": crypto.RIPEMD160,
}

func digest(name string, data any) (any, error) {
	algorithm, ok := algorithms[strings.NewReplacer("sha-", "sha", "-", "_").Replace(strings.ToLower(name))]
	if !ok {
		return nil, fmt.Errorf("unsupported hash type %s: use one of %s", name, strings.Join(slices.Sorted(maps.Keys(algorithms)), ", "))
	}
	hash := algorithm.New()
	hash.Write([]byte(value.AsText(data)))
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// toUUID makes a UUID of version 5.
func toUUID(c *call) (any, error) {
	const size = 16
	namespace, err := hex.DecodeString(strings.NewReplacer("urn:", "", "uuid:", "", "{", "", "}", "", "-", "").Replace(c.Str("namespace")))
	if err != nil || len(namespace) != size {
		return nil, phrase("Invalid value '%s' for 'namespace': it is not a UUID", c.Str("namespace"))
	}
	id := sha1.Sum(append(namespace, value.AsText(c.Input())...))
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:size]), nil
}

func passwordHash(c *call) (any, error) {
	request := passhash.Request{
		Scheme: c.Text("hashtype"), Password: c.Text("password"), SaltSize: intOr(c, "salt_size", 0),
	}
	if rounds, isText := c.Arg("rounds").(string); !isText || rounds == "" {
		request.Rounds = intOr(c, "rounds", 0)
	} else {
		request.Rounds, _ = strconv.Atoi(rounds)
		if request.Rounds == 0 {
			return nil, fmt.Errorf("rounds must be a number, not '%s'", rounds)
		}
	}
	if c.Bool("salt") {
		request.Salt = c.Str("salt")
	}
	if c.Bool("ident") {
		request.Ident = c.Str("ident")
	}
	return passhash.Hash(request)
}
