package web

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/host/fsutil"
)

// findCredentials takes them from the task, else the URL, else netrc.
func (k *client) findCredentials() {
	if k.Username == "" {
		k.Username, k.Password = k.home.credentials()
	}
	if k.Username != "" || !k.UseNetrc || k.home.Scheme == "ftp" {
		return
	}
	netrc, _ := k.call.FS.ReadFile(cmp.Or(k.call.Getenv("NETRC"), k.call.ExpandUser("~/.netrc")))
	if user, password := netrcLogin(string(netrc), k.home.hostname()); password != "" {
		k.Username, k.Password, k.ForceBasicAuth = user, password, true
	}
}

// mayAuthenticate keeps the credentials from other hosts, and out of the clear if they were meant for TLS.
func (k *client) mayAuthenticate() bool {
	here := k.answer.URL
	return k.Username != "" && here.hostname() == k.home.hostname() && (here.Scheme == "https" || k.home.Scheme != "https")
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// offer is the Authorization header that goes out unasked, or "".
func (k *client) offer() string {
	withheld := len(k.visits) > 0 && slices.ContainsFunc(k.Unredirected, func(name string) bool { return strings.EqualFold(name, "Authorization") })
	if !k.ForceBasicAuth || !k.mayAuthenticate() || withheld {
		return ""
	}
	return basic(k.Username, k.Password)
}

// meet answers the strongest of a server's challenges, or returns "".
func (k *client) meet(challenges []string) (proof string) {
	_, homePort := k.home.hostAndPort()
	_, port := k.answer.URL.hostAndPort()
	otherPort := port != homePort && k.answer.URL.endpoint() != k.home.endpoint()
	if !k.mayAuthenticate() || k.ForceBasicAuth || otherPort {
		return ""
	}
	for _, challenge := range challenges {
		if scheme, terms, _ := strings.Cut(challenge, " "); strings.EqualFold(scheme, "Digest") {
			if digest := k.digest(parseTerms(terms, ','), rand.Text()); digest != "" {
				return digest
			}
		}
		if strings.Contains(strings.ToLower(challenge), "basic") {
			proof = basic(k.Username, k.Password)
		}
	}
	return proof
}

// digest answers as RFC 7616 says, or returns "" for an algorithm that it does not know.
func (k *client) digest(terms map[string]string, ownNonce string) string {
	algorithm := cmp.Or(terms["algorithm"], "MD5")
	name, perSession := strings.CutSuffix(strings.ToLower(algorithm), "-sess")
	name = map[string]string{"md5": "md5", "sha": "sha1", "sha-256": "sha256"}[name]
	if name == "" {
		return ""
	}
	sum := func(parts ...string) string {
		digest, _ := fsutil.Digest(strings.NewReader(strings.Join(parts, ":")), name)
		return digest
	}
	nonce, path := terms["nonce"], k.answer.URL.target()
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
