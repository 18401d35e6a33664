package reviewed

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
)

// digestSize is how many bytes of an HMAC a digest keeps.
const digestSize = 16

// digest is an HMAC in hexadecimal. That of a text with the project's folders in it is followed by a space and a second one,
// of the same text with a mark in place of each folder. Either may be the one that another checkout shares.
type digest string

func (d digest) spellings() []string { return strings.Fields(string(d)) }

func (d digest) same(other digest) bool {
	plain, portable, _ := strings.Cut(string(d), " ")
	otherPlain, otherPortable, _ := strings.Cut(string(other), " ")
	return plain == otherPlain || portable != "" && portable == otherPortable
}

// newHash starts an HMAC. The purpose keeps the digest of one thing from being that of another with the same text.
func (k *Key) newHash(purpose string) hash.Hash {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte(purpose + "\x00"))
	return mac
}

func digestOf(mac hash.Hash) digest { return digest(hex.EncodeToString(mac.Sum(nil)[:digestSize])) }

func (k *Key) digest(purpose, text string) digest {
	mac := k.newHash(purpose)
	mac.Write([]byte(text))
	return digestOf(mac)
}

// folder is one whose path differs between checkouts.
type folder struct{ mark, path string }

// portableDigest takes a text that spell has made.
func (k *Key) portableDigest(purpose, text string, folders []folder) digest {
	folders = slices.Clone(folders)
	slices.SortStableFunc(folders, func(a, b folder) int { return cmp.Compare(len(b.path), len(a.path)) })
	portable := text
	for _, f := range folders {
		if quoted := strconv.Quote(f.path); len(f.path) > 1 {
			portable = strings.ReplaceAll(portable, quoted[1:len(quoted)-1], "\x00"+f.mark+"\x00")
		}
	}
	if portable == text {
		return k.digest(purpose, text)
	}
	return k.digest(purpose, text) + " " + k.digest(purpose, portable)
}

// speller writes values so that two have the same text only if they are the same, wherever they were written.
type speller struct {
	text strings.Builder
	// outside says that a part came from a host or a lookup, and doubted that a part will be another in the real run.
	outside, doubted bool
}

func spell(values ...any) string {
	var s speller
	s.sequence(values)
	return s.text.String()
}

func (s *speller) write(v any) {
	switch v := v.(type) {
	case string:
		s.text.WriteString(strconv.Quote(v))
	case []string:
		s.write(value.Strings(v))
	case *value.Template:
		s.text.WriteString("template" + strconv.Quote(v.Text))
	case *value.Vault:
		s.vault(v)
	case value.Unsafe:
		s.outside = true
		s.doubted = s.doubted || v.Doubt.AtLeast(value.Varying)
		s.write(v.Value)
	case *value.List:
		s.sequence(v.Items)
	case value.Tuple:
		s.sequence(v)
	case []any:
		s.sequence(v)
	case *value.Map:
		s.mapping(v)
	case value.View:
		s.doubted = true
	default:
		s.text.WriteString(fmt.Sprintf("%T", v) + strconv.Quote(value.Repr(v)))
	}
}

// vault writes the plain text, since the same secret has another ciphertext each time that it is encrypted.
func (s *speller) vault(v *value.Vault) {
	plain, err := v.Open()
	if err != nil {
		plain = v.Ciphertext
	}
	s.write(plain)
}

func (s *speller) sequence(items []any) {
	s.text.WriteByte('[')
	for _, item := range items {
		s.write(item)
		s.text.WriteByte(',')
	}
	s.text.WriteByte(']')
}

func (s *speller) mapping(m *value.Map) {
	s.text.WriteByte('{')
	for key, item := range m.All() {
		name, _ := key.(string)
		s.doubted = s.doubted || m.DoubtOf(name).AtLeast(value.Varying)
		s.sequence([]any{key, item})
	}
	s.text.WriteByte('}')
}

// byName puts a task's arguments in an order of their own, since the written one means nothing.
func byName(args *value.Map) *value.Map {
	keys := args.RawKeys()
	slices.SortFunc(keys, func(a, b any) int { return cmp.Compare(value.Str(a), value.Str(b)) })
	sorted := value.NewMap()
	for _, key := range keys {
		v, _ := args.GetKey(key)
		sorted.SetKey(key, v)
	}
	return sorted
}
