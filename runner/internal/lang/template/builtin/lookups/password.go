package lookups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"hoist/runner/internal/base/atomicfile"
	"hoist/runner/internal/base/lock"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/template/builtin/passhash"
	"hoist/runner/internal/lang/template/builtin/pyrandom"
)

func init() {
	template.RegisterLookup("password", eachText(password), template.Acts|template.SparesPreview)
}

// credential is the content of a password file: "password[ salt=SALT[ ident=IDENT]]".
type credential struct{ password, salt, ident string }

func parseCredential(content string) (stored credential) {
	cutLast := func(text, mark string) (string, string) {
		if at := strings.LastIndex(text, mark); at >= 0 {
			return text[:at], text[at+len(mark):]
		}
		return text, ""
	}
	stored.password, content = cutLast(strings.TrimRightFunc(content, unicode.IsSpace), " salt=")
	stored.salt, stored.ident = cutLast(content, " ident=")
	return stored
}

func (s credential) line() string {
	switch {
	case s.salt == "":
		return s.password + "\n"
	case s.ident == "":
		return s.password + " salt=" + s.salt + "\n"
	}
	return s.password + " salt=" + s.salt + " ident=" + s.ident + "\n"
}

func password(c *call, term string) ([]any, error) {
	path, options, err := splitPasswordTerm(c, term)
	if err != nil {
		return nil, err
	}
	var stored credential
	if path == os.DevNull {
		stored, err = complete(nil, options)
		if options.At("seed") == nil || stored.salt != "" {
			c.Templar.DrawsAtRandom()
		}
	} else {
		stored, err = keepCredential(c, path, options)
	}
	if c.Templar.Previewing() { // which shows diffs unasked
		c.Templar.Secrets().AddPassword(stored.password)
	}
	scheme := options.StrOr("encrypt", "")
	if err != nil || scheme == "" {
		return []any{stored.password}, err
	}
	hash, err := passhash.Hash(passhash.Request{Scheme: scheme, Password: stored.password, Salt: stored.salt, Ident: stored.ident})
	return []any{hash}, err
}

func splitPasswordTerm(c *call, term string) (path string, options *value.Map, err error) {
	path, rest, _ := strings.Cut(term, " ")
	words, inline, err := splitTerm(c, rest)
	if err != nil {
		return "", nil, err
	} else if words != "" {
		path += " " + words
	}
	if !strings.HasPrefix(term, path) {
		return "", nil, errors.New("Unrecognized value after key=value parameters given to password lookup")
	}
	path = pypath.ExpandUser(path, pypath.Home)
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Templar.PlaybookFolder(), path)
	}
	options, err = withInline(c.Options, inline, "length", "encrypt", "chars", "ident", "seed")
	return filepath.Clean(path), options, err
}

// keepCredential reads the file, and writes it if something is missing. Every host and every run gets the same password.
func keepCredential(c *call, path string, options *value.Map) (credential, error) {
	stored, changed, err := readCredential(c, path, options)
	if err != nil || !changed {
		return stored, err
	}
	if c.Templar.Previewing() {
		return stored, c.Templar.Refuse("makes a new password file")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return stored, err
	}
	var held *lock.Lock
	err = c.Templar.Bounded(func(ctx context.Context, _ template.Limits) (err error) {
		held, err = lock.Destination(ctx, path, lock.Options{Timeout: time.Minute})
		return err
	})
	if err != nil {
		return stored, err
	}
	defer held.Release()
	stored, changed, err = readCredential(c, path, options) // another host or run may have come first
	if err == nil && changed {
		err = atomicfile.Write(pypath.Real(path), []byte(stored.line()), 0o600)
	}
	return stored, err
}

func readCredential(c *call, path string, options *value.Map) (stored credential, changed bool, err error) {
	var before *credential
	if content, err := template.ReadBounded(c.Templar, path, os.ReadFile); err == nil {
		before = new(parseCredential(string(content)))
	} else if !errors.Is(err, fs.ErrNotExist) {
		return stored, false, err
	}
	stored, err = complete(before, options)
	return stored, before == nil || stored != *before, err
}

// complete adds what the options need to what was stored, which is nil if nothing was.
func complete(before *credential, options *value.Map) (stored credential, err error) {
	if before != nil {
		stored = *before
	} else {
		stored.password, err = newPassword(options)
	}
	if err != nil {
		return stored, err
	}
	scheme, ident := options.StrOr("encrypt", ""), options.StrOr("ident", "")
	if ident != "" && stored.ident != "" && ident != stored.ident {
		return stored, fmt.Errorf("The ident parameter provided (%s) does not match the stored one (%s)", ident, stored.ident)
	}
	if scheme == "bcrypt" {
		stored.ident = cmp.Or(stored.ident, ident, "2b")
	}
	if scheme != "" && stored.salt == "" {
		stored.salt, err = passhash.NewSalt(scheme)
	}
	return stored, err
}

func newPassword(options *value.Map) (string, error) {
	length, err := integer(options, "length", 20)
	alphabet := alphabetOf(options.At("chars"))
	switch {
	case err != nil:
		return "", err
	case length < 0 || length > jinja.MaxItems:
		return "", fmt.Errorf("a password cannot have the length %d", length)
	case alphabet == "":
		return "", errors.New("chars leaves no character to choose from")
	case options.At("seed") == nil:
		return pyrandom.Secure().Text(alphabet, length), nil
	}
	random, err := pyrandom.New(options.StrOr("seed", ""))
	if err != nil {
		return "", err
	}
	return random.Text(alphabet, length), nil
}

const (
	lowercase, uppercase, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	punctuation, whitespace      = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " \t\n\r\v\f"
)

// alphabetOf joins characters and the names of Python's sets of them. In text, a comma separates and two stand for one.
func alphabetOf(chars any) string {
	parts := value.Strs(chars)
	if written, isText := chars.(string); isText {
		parts = strings.Split(written, ",")
		if strings.Contains(written, ",,") {
			parts = append([]string{","}, parts...)
		}
	} else if chars == nil {
		parts = []string{"ascii_letters", "digits", ".,:-_"}
	}
	sets := map[string]string{
		"ascii_letters": lowercase + uppercase, "ascii_lowercase": lowercase, "ascii_uppercase": uppercase,
		"digits": digits, "hexdigits": digits + "abcdefABCDEF", "octdigits": digits[:8], "punctuation": punctuation,
		"whitespace": whitespace, "printable": digits + lowercase + uppercase + punctuation + whitespace,
	}
	var all strings.Builder
	for _, part := range parts {
		all.WriteString(cmp.Or(sets[part], part))
	}
	return strings.NewReplacer(`"`, "", "'", "").Replace(all.String())
}
