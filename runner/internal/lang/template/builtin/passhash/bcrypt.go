package passhash

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // bcrypt is built on it, and the bcrypt package takes no salt
)

const bcryptSaltSize = 22

// bcrypt is written out because x/crypto's takes no salt, and a fixed salt is what keeps a task idempotent.
func bcrypt(r Request) (string, error) {
	const leastCost, mostCost, maxKey = 4, 31, 72
	ident := cmp.Or(r.Ident, "2b")
	encoding := base64.NewEncoding(saltAlphabet).WithPadding(base64.NoPadding)
	salt, err := encoding.DecodeString(r.Salt)
	switch {
	case err != nil || len(r.Salt) != bcryptSaltSize:
		return "", fmt.Errorf("a bcrypt salt is exactly %d letters, digits, '.' or '/'", bcryptSaltSize)
	case r.Rounds < leastCost || r.Rounds > mostCost:
		return "", fmt.Errorf("rounds must be from %d to %d for bcrypt", leastCost, mostCost)
	case !slices.Contains([]string{"2", "2a", "2b", "2y"}, ident):
		return "", fmt.Errorf("the bcrypt ident '%s' is not one of 2, 2a, 2b and 2y", ident)
	}
	key := []byte(r.Password)
	if ident != "2" || len(key) == 0 {
		key = append(key, 0)
	}
	key = key[:min(len(key), maxKey)]
	cipher, err := blowfish.NewSaltedCipher(key, salt)
	if err != nil {
		return "", err
	}
	for range 1 << r.Rounds {
		blowfish.ExpandKey(key, cipher)
		blowfish.ExpandKey(salt, cipher)
	}
	text := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(text, blowfish.BlockSize) {
		for range 64 {
			cipher.Encrypt(block, block)
		}
	}
	return fmt.Sprintf("$%s$%02d$%s%s", ident, r.Rounds, encoding.EncodeToString(salt), encoding.EncodeToString(text[:23])), nil
}
