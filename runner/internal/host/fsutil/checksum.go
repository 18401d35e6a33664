package fsutil

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"

	"hoist/runner/internal/host"
)

// NewHash returns the hash of the given name: md5, sha1, sha224, sha256, sha384 or sha512.
func NewHash(algorithm string) (hash.Hash, error) {
	switch algorithm {
	case "md5":
		return md5.New(), nil
	case "sha1":
		return sha1.New(), nil
	case "sha224":
		return sha256.New224(), nil
	case "sha256":
		return sha256.New(), nil
	case "sha384":
		return sha512.New384(), nil
	case "sha512":
		return sha512.New(), nil
	case "sha3_224":
		return sha3.New224(), nil
	case "sha3_256":
		return sha3.New256(), nil
	case "sha3_384":
		return sha3.New384(), nil
	case "sha3_512":
		return sha3.New512(), nil
	}
	return nil, fmt.Errorf("the checksum algorithm '%s' is not one of md5, sha1, sha224, sha256, sha384, sha512, sha3_224, sha3_256, sha3_384, sha3_512", algorithm)
}

// Checksum returns the digest of a file, in hexadecimal.
func Checksum(fsys host.FS, path, algorithm string) (string, error) {
	file, err := fsys.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return Digest(file, algorithm)
}

// Digest returns the digest of what content yields, in hexadecimal.
func Digest(content io.Reader, algorithm string) (string, error) {
	digest, err := NewHash(algorithm)
	if err != nil {
		return "", err
	}
	if _, err := Copy(digest, content); err != nil {
		return "", err
	}
	return Hex(digest), nil
}

// Hex returns a hash's sum so far, in hexadecimal.
func Hex(digest hash.Hash) string { return hex.EncodeToString(digest.Sum(nil)) }

// SHA1 returns the digest that results call `checksum`.
func SHA1(content []byte) string {
	sum := sha1.Sum(content)
	return hex.EncodeToString(sum[:])
}
