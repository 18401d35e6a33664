package web

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/shell"
)

// findCredentials takes them from the task, else the URL, else netrc. It removes them from the URL.
func (k *client) findCredentials(address *url.URL) {
	if k.Username == "" && address.User != nil {
		k.Username = address.User.Username()
		k.Password, _ = address.User.Password()
	}
	address.User = nil
	if k.Username != "" || !k.UseNetrc || k.Header.Get("Authorization") != "" {
		return
	}
	netrc, _ := os.ReadFile(cmp.Or(k.call.Getenv("NETRC"), k.call.ExpandUser("~/.netrc")))
	k.Username, k.Password = netrcLogin(string(netrc), k.home)
	k.ForceBasicAuth = true
}

func netrcLogin(netrc, host string) (user, password string) {
	var words []string
	for line := range strings.Lines(netrc) {
		fields := strings.Fields(line)
		if quoted, err := shell.Split(line); err == nil && strings.Contains(line, `"`) {
			fields = quoted
		}
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			words = append(words, fields...)
		}
	}
	// The default entry is kept under the empty name.
	logins, machine := map[[2]string]string{}, ""
	for i := 0; i+1 < len(words); i++ {
		switch words[i] {
		case "default":
			machine = ""
		case "machine":
			i++
			machine = words[i]
		case "login", "password", "account":
			logins[[2]string{machine, words[i]}] = words[i+1]
			i++
		}
	}
	if _, listed := logins[[2]string{host, "login"}]; !listed {
		host = ""
	}
	return logins[[2]string{host, "login"}], logins[[2]string{host, "password"}]
}

func (k *client) mayAuthenticate() bool { return k.Username != "" && k.answer.URL.Hostname() == k.home }

func (k *client) basic() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(k.Username+":"+k.Password))
}

// offer is the Authorization header that goes out unasked, or "".
func (k *client) offer() string {
	withheld := k.answer.Redirected && slices.ContainsFunc(k.Unredirected, func(name string) bool { return strings.EqualFold(name, "Authorization") })
	if !k.ForceBasicAuth || !k.mayAuthenticate() || withheld {
		return ""
	}
	return k.basic()
}

// meet answers the strongest of a server's challenges, or returns "".
func (k *client) meet(challenges []string) (proof string) {
	if !k.mayAuthenticate() || k.ForceBasicAuth {
		return ""
	}
	for _, challenge := range challenges {
		if scheme, terms, _ := strings.Cut(challenge, " "); strings.EqualFold(scheme, "Digest") {
			if digest := k.digest(parseTerms(terms), rand.Text()); digest != "" {
				return digest
			}
		}
		if strings.Contains(strings.ToLower(challenge), "basic") {
			proof = k.basic()
		}
	}
	return proof
}

// parseTerms reads name=value pairs, whose values may be quoted and hold commas.
func parseTerms(text string) map[string]string {
	terms, quoted := map[string]string{}, false
	for _, term := range strings.FieldsFunc(text, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ',' && !quoted
	}) {
		name, setting, _ := strings.Cut(strings.TrimSpace(term), "=")
		terms[strings.ToLower(name)] = strings.Trim(setting, `"`)
	}
	return terms
}

// digest answers as RFC 7616 says, or returns "" for an algorithm that it does not know.
func (k *client) digest(terms map[string]string, ownNonce string) string {
	algorithm := cmp.Or(terms["algorithm"], "MD5")
	name, perSession := strings.CutSuffix(strings.ToLower(algorithm), "-sess")
	if name = map[string]string{"md5": "md5", "sha": "sha1", "sha-256": "sha256"}[name]; name == "" {
		return ""
	}
	sum := func(parts ...string) string {
		digest, _ := fsutil.Digest(strings.NewReader(strings.Join(parts, ":")), name)
		return digest
	}
	nonce, path := terms["nonce"], k.answer.URL.RequestURI()
	secret, request := sum(k.Username, terms["realm"], k.Password), sum(k.Method, path)
	if perSession {
		secret = sum(secret, nonce, ownNonce)
	}
	header := fmt.Sprintf("Digest username=%q, realm=%q, nonce=%q, uri=%q, algorithm=%s", k.Username, terms["realm"], nonce, path, algorithm)
	if opaque, ok := terms["opaque"]; ok {
		header += fmt.Sprintf(", opaque=%q", opaque)
	}
	if terms["qop"] == "" {
		return header + fmt.Sprintf(", response=%q", sum(secret, nonce, request))
	}
	const count = "00000001"
	return header + fmt.Sprintf(", qop=auth, nc=%s, cnonce=%q, response=%q", count, ownNonce, sum(secret, nonce, count, ownNonce, "auth", request))
}
