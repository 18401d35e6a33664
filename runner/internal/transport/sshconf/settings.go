package sshconf

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Strictness is what to do about a host key that is not known.
type Strictness int

// The values of StrictHostKeyChecking.
const (
	Ask Strictness = iota
	Refuse
	AcceptNew
	AcceptAny
)

// Settings say how to reach one host. Paths and tokens are expanded.
type Settings struct {
	HostName, User string
	Port           int
	// Network is "tcp", "tcp4" or "tcp6".
	Network, BindAddress string
	// Timeout is zero if none was set.
	Timeout  time.Duration
	Attempts int

	ProxyJump, ProxyCommand string
	// File is the argument of -F, which also applies to jump hosts.
	File string

	// Methods are the ways to log in, in order.
	Methods                         []string
	IdentityFiles, CertificateFiles []string
	// DefaultIdentities says that no IdentityFile was named.
	DefaultIdentities, IdentitiesOnly, BatchMode bool
	// Agent and ForwardedAgent are sockets, or "".
	Agent, ForwardedAgent string

	HostKeyAlias                     string
	UserKnownHosts, GlobalKnownHosts []string
	Strictness                       Strictness
	HashKnownHosts, TrustLocalhost   bool

	// These are lists of algorithms as written, which may start with +, - or ^.
	Ciphers, KeyExchanges, MACs, HostKeyAlgorithms string
	// Env is what to ask the host to set, as NAME=value.
	Env []string

	// Foreign names an option that only the system's ssh can honour.
	Foreign string
	// ForeignMethods are ways to log in that are allowed, and that only the system's ssh has.
	ForeignMethods []string
	// Multiplexed says that a ControlPath is set, where a master may already be logged in.
	Multiplexed bool
	// Persist is how long ssh would keep an idle connection for the next command.
	Persist time.Duration
}

func (r *Resolver) settings(o options, host, file string) (*Settings, error) {
	s := &Settings{
		HostName: strings.NewReplacer("%h", host, "%%", "%").Replace(cmp.Or(o.word("hostname"), host)),
		User:     cmp.Or(o.word("user"), r.User), File: file, BindAddress: o.word("bindaddress"),
		IdentitiesOnly: o.on("identitiesonly", false), BatchMode: o.on("batchmode", false),
		HostKeyAlias: o.word("hostkeyalias"), HashKnownHosts: o.on("hashknownhosts", false),
		TrustLocalhost: o.on("nohostauthenticationforlocalhost", false),
		Ciphers:        o.word("ciphers"), KeyExchanges: o.word("kexalgorithms"), MACs: o.word("macs"),
		HostKeyAlgorithms: o.word("hostkeyalgorithms"), Env: environment(o),
		Foreign: o.foreignKeyword(), Multiplexed: o.on("controlpath", false), Persist: persistence(o),
	}
	s.HostName = strings.ToLower(s.HostName)
	s.Network = cmp.Or(map[string]string{"inet": "tcp4", "inet6": "tcp6"}[o.word("addressfamily")], "tcp")
	if err := cmp.Or(s.setNumbers(o), s.setStrictness(o)); err != nil {
		return nil, err
	}
	s.setMethods(o)
	tokens := r.tokens(s, host)
	s.setFiles(o, r, tokens)
	if o.on("proxyjump", false) {
		s.ProxyJump = tokens.Replace(o.word("proxyjump"))
	}
	if o.on("proxycommand", false) {
		if strings.Contains(o.line("proxycommand"), "%r") && strings.ContainsAny(s.User, "'`\"$;&<>|(){}\n") {
			return nil, fmt.Errorf("the user's name %q cannot be given to a ProxyCommand", s.User)
		}
		s.ProxyCommand = tokens.Replace(o.line("proxycommand"))
	}
	return s, nil
}

func (s *Settings) setNumbers(o options) (err error) {
	port := cmp.Or(o.word("port"), "22")
	if s.Port, err = strconv.Atoi(port); err != nil || s.Port < 1 || s.Port > 65535 {
		return fmt.Errorf("%q is not a port", port)
	}
	if s.Attempts, err = strconv.Atoi(cmp.Or(o.word("connectionattempts"), "1")); err != nil {
		return fmt.Errorf("ConnectionAttempts is not a number: %w", err)
	}
	if !o.on("connecttimeout", false) {
		return nil
	}
	timeout := o.word("connecttimeout")
	if strings.Trim(timeout, "0123456789") == "" {
		timeout += "s"
	}
	if s.Timeout, err = time.ParseDuration(timeout); err != nil {
		return fmt.Errorf("ConnectTimeout is not a time: %w", err)
	}
	return nil
}

// persistence takes a ControlPath for granted, because Ansible adds one.
func persistence(o options) time.Duration {
	if !o.on("controlmaster", false) || !o.on("controlpersist", false) || !o.on("controlpath", true) {
		return 0
	}
	text := strings.ToLower(o.word("controlpersist"))
	if strings.TrimRight(text, "0123456789") != text {
		text += "s"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit == 0 { // yes, 0, or days and weeks
		return math.MaxInt64
	}
	return limit
}

func (s *Settings) setStrictness(o options) error {
	switch word := strings.ToLower(o.word("stricthostkeychecking")); word {
	case "", "ask":
		s.Strictness = Ask
	case "yes", "true":
		s.Strictness = Refuse
	case "accept-new":
		s.Strictness = AcceptNew
	case "no", "false", "off":
		s.Strictness = AcceptAny
	default:
		return fmt.Errorf("StrictHostKeyChecking is yes, no, ask or accept-new, not %q", word)
	}
	return nil
}

func (s *Settings) setMethods(o options) {
	native := map[string]bool{
		"publickey":            o.on("pubkeyauthentication", true),
		"keyboard-interactive": o.on("kbdinteractiveauthentication", o.on("challengeresponseauthentication", true)),
		"password":             o.on("passwordauthentication", true),
	}
	foreign := map[string]bool{"gssapi-with-mic": o.on("gssapiauthentication", false), "hostbased": o.on("hostbasedauthentication", false)}
	preferred := cmp.Or(o.word("preferredauthentications"), "gssapi-with-mic,hostbased,publickey,keyboard-interactive,password")
	for method := range strings.SplitSeq(preferred, ",") {
		if native[method] {
			s.Methods = append(s.Methods, method)
		} else if foreign[method] {
			s.ForeignMethods = append(s.ForeignMethods, method)
		}
	}
}

func (r *Resolver) tokens(s *Settings, host string) *strings.Replacer {
	own, _ := os.Hostname()
	short, _, _ := strings.Cut(own, ".")
	return strings.NewReplacer("%%", "%", "%h", s.HostName, "%n", host, "%p", strconv.Itoa(s.Port), "%r", s.User,
		"%d", r.Home, "%u", r.User, "%i", strconv.Itoa(os.Getuid()), "%l", own, "%L", short, "%k", cmp.Or(s.HostKeyAlias, host))
}

func (s *Settings) setFiles(o options, r *Resolver, tokens *strings.Replacer) {
	expand := func(path string) string {
		if strings.Contains(path, "%") {
			path = tokens.Replace(path)
		}
		if strings.Contains(path, "${") || strings.HasPrefix(path, "$") {
			path = os.ExpandEnv(path)
		}
		return r.expandHome(path)
	}
	paths := func(named []string, defaults ...string) (expanded []string) {
		if len(named) == 0 {
			named = defaults
		}
		for _, path := range named {
			if path = expand(path); path != "none" && !slices.Contains(expanded, path) {
				expanded = append(expanded, path)
			}
		}
		return expanded
	}
	defaults := []string{"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ecdsa_sk", "~/.ssh/id_ed25519", "~/.ssh/id_ed25519_sk"}
	named := o.all("identityfile")
	// `ssh -G` lists the defaults as if they had been named.
	s.DefaultIdentities = len(named) == 0 || len(named) >= len(defaults) && slices.Equal(named[:len(defaults)], defaults)
	s.IdentityFiles, s.CertificateFiles = paths(named, defaults...), paths(o.all("certificatefile"))
	s.UserKnownHosts = paths(o.words("userknownhostsfile"), "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
	global := filepath.Join(r.SystemDir, "ssh_known_hosts")
	s.GlobalKnownHosts = paths(o.words("globalknownhostsfile"), global, global+"2")

	if s.Agent = os.Getenv("SSH_AUTH_SOCK"); !o.on("identityagent", true) {
		s.Agent = ""
	} else if named := o.word("identityagent"); named != "" && named != "SSH_AUTH_SOCK" {
		s.Agent = expand(named)
	}
	if forward := o.word("forwardagent"); strings.ContainsAny(forward, "/$") {
		s.ForwardedAgent = expand(forward)
	} else if o.on("forwardagent", false) {
		s.ForwardedAgent = s.Agent
	}
}

func environment(o options) (pairs []string) {
	var patterns []string
	for _, pattern := range o.all("sendenv") {
		if removed, ok := strings.CutPrefix(pattern, "-"); ok {
			patterns = slices.DeleteFunc(patterns, func(earlier string) bool { return wildcard(removed, earlier) })
		} else {
			patterns = append(patterns, pattern)
		}
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); Match(patterns, name) {
			pairs = append(pairs, pair)
		}
	}
	// The host keeps the last of a name, and the first should win.
	set := o.all("setenv")
	slices.Reverse(set)
	return append(pairs, set...)
}
