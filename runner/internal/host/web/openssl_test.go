package web

import (
	"bufio"
	"crypto/tls"
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var mixes = flag.Int("mixes", 200, "how many chains with several flaws to put before OpenSSL")

// issue returns what the server presents, and writes what the client trusts.
func (s *site) issue(t *testing.T, caPath string) *tls.Certificate {
	expiredRoot, leafIssuer := *s.root, s.issuer
	expire(&expiredRoot)
	if s.selfSigned {
		leafIssuer = s.leaf
	}
	all := map[rune][]byte{
		'l': s.leaf.signedBy(t, leafIssuer), 'i': s.issuer.signedBy(t, s.middle), 'm': s.middle.signedBy(t, s.root), 'r': s.root.signedBy(t, s.root),
		'x': s.root.signedBy(t, s.older), 'o': s.older.signedBy(t, s.older), 'e': expiredRoot.signedBy(t, &expiredRoot),
	}
	var bundle []byte
	for _, letter := range s.trusted {
		block := &pem.Block{Type: "CERTIFICATE", Bytes: all[letter]}
		if unicode.IsUpper(letter) {
			block = rejected(all[unicode.ToLower(letter)])
		}
		bundle = append(bundle, pem.EncodeToMemory(block)...)
	}
	require.NoError(t, os.WriteFile(caPath, bundle, 0o600))
	identity := &tls.Certificate{PrivateKey: s.leaf.key}
	for _, letter := range s.sent {
		identity.Certificate = append(identity.Certificate, all[letter])
	}
	return identity
}

// flawLists has each flaw alone, and then seeded mixes.
func flawLists(names []string) [][]string {
	lists := slices.Collect(slices.Chunk(names, 1))
	chance := rand.New(rand.NewPCG(1, 2))
	ofSite := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return certificateFlaws()[name[strings.Index(name, " ")+1:]] != nil
	})
	for range *mixes {
		list := []string{names[chance.IntN(len(names))], ofSite[chance.IntN(len(ofSite))]}
		if chance.IntN(2) == 0 {
			list = append(list, names[chance.IntN(len(names))])
		}
		lists = append(lists, list)
	}
	return lists
}

func TestCertificatesAreJudgedAsOpenSSLDoes(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	judge := exec.CommandContext(t.Context(), "python3", "testdata/handshake.py")
	judge.Stderr = os.Stderr
	questions, _ := judge.StdinPipe()
	answers, _ := judge.StdoutPipe()
	require.NoError(t, judge.Start())
	defer func() { _, _ = questions.Close(), judge.Wait() }()
	verdicts := bufio.NewScanner(answers)

	var identity atomic.Pointer[tls.Certificate]
	folder := t.TempDir()
	socket, caPath := filepath.Join(folder, "s"), filepath.Join(folder, "ca.pem")
	config := &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return identity.Load(), nil }}
	server := &http.Server{Handler: http.HandlerFunc(echo), ErrorLog: log.New(io.Discard, "", 0)}
	listener := tls.NewListener(listen(t, "unix", socket), config)
	go func() { _ = server.Serve(listener) }()

	flaws, counts := siteFlaws(), map[bool]int{}
	for _, list := range flawLists(slices.Sorted(maps.Keys(flaws))) {
		s := newSite()
		for _, name := range list {
			flaws[name](s)
		}
		identity.Store(s.issue(t, caPath))
		_, _ = fmt.Fprintln(questions, socket, s.host, caPath, s.level)
		got := fetch(t, Request{
			URL: "https://" + net.JoinHostPort(s.host, "443"), UnixSocket: socket, CAPath: caPath,
			Options: Options{ValidateCerts: true, Ciphers: []string{"DEFAULT@SECLEVEL=" + s.level}},
		})
		require.True(t, verdicts.Scan())
		accepted := verdicts.Text() == "ok"
		counts[accepted]++
		// hoist holds a Common Name with a star to the name constraints too.
		stricter := strings.HasPrefix(s.leaf.Subject.CommonName, "*.") && strings.Contains(got, "subtree violation")
		if accepted != (got == "GET /|||") && !stricter {
			t.Errorf("%q\nOpenSSL: %s\nhoist: %s", list, verdicts.Text(), got)
		}
	}
	t.Log("accepted and refused:", counts[true], counts[false])
	assert.Greater(t, min(counts[true], counts[false]), 100)
}

func TestCipherListsMeanWhatTheyDoToOpenSSL(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("needs openssl")
	}
	names, words := map[uint16]string{}, []string{"DHE", "aNULL", "MD5", "MEDIUM", "SHA384"}
	for _, s := range allSuites() {
		names[s.id], words = s.words[0], append(words, s.words[2:]...)
	}
	words = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(words))), func(word string) bool { return word == "DEFAULT" })
	lists := append(slices.Clone(words), "DEFAULT:!kRSA", "AES256-SHA ECDHE-RSA-CHACHA20-POLY1305", "@SECLEVEL=2:ECDH+AESGCM:ECDH+AES:DHE+AES:!aNULL:!SHA1")
	chance := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		list := words[chance.IntN(len(words))]
		for range 3 {
			list += []string{":", ":", ":!", ":-", ":+", "+"}[chance.IntN(6)] + words[chance.IntN(len(words))]
		}
		lists = append(lists, list)
	}
	for _, list := range lists {
		listed, _ := exec.CommandContext(t.Context(), "openssl", "ciphers", list).Output()
		want := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(listed)), ":"), func(name string) bool {
			return !slices.Contains(slices.Collect(maps.Values(names)), name)
		})
		chosen, _, _ := parseCiphers([]string{list})
		var got []string
		for _, id := range chosen {
			got = append(got, names[id])
		}
		assert.ElementsMatch(t, want, got, list)
	}
}
