package sshconf

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// leastRSABits is the least that RequiredRSASize can be.
const leastRSABits = 1024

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
	// NoPassword names the option that forbids asking for a password or a passphrase, or is "".
	NoPassword string
	// Agent and ForwardedAgent are sockets, or "".
	Agent, ForwardedAgent string

	HostKeyAlias                     string
	UserKnownHosts, GlobalKnownHosts []string
	Strictness                       Strictness
	HashKnownHosts, TrustLocalhost   bool

	// These are lists of algorithms as written, which may start with +, - or ^.
	Ciphers, KeyExchanges, MACs, HostKeyAlgorithms, PubkeyAlgorithms, CAAlgorithms string
	// MinRSABits bounds the host's key and the user's.
	MinRSABits int
	// RekeyBytes is how much may pass under one session key. Zero leaves it to the cipher.
	RekeyBytes uint64
	// Env is what to ask the host to set, as NAME=value.
	Env []string

	// Foreign names an option that only the system's ssh can honour.
	Foreign string
	// PrefersSystem says that hoist's client lacks what the configuration likes best, and has something else that it allows.
	PrefersSystem bool
	// ForeignMethods are ways to log in that are allowed, and that only the system's ssh has.
	ForeignMethods []string
	// Multiplexed says that a ControlPath is set, where a master may already be logged in.
	Multiplexed bool
	// Persist is how long ssh would keep an idle connection for the next command.
	Persist time.Duration
}

func (r *Resolver) settings(o options, host, file string) (*Settings, error) {
	s := &Settings{
		HostName: o.hostName(host),
		User:     cmp.Or(o.word("user"), r.User), File: file, BindAddress: o.word("bindaddress"),
		IdentitiesOnly: o.on("identitiesonly", false), BatchMode: o.on("batchmode", false),
		HostKeyAlias: o.word("hostkeyalias"), HashKnownHosts: o.on("hashknownhosts", false),
		TrustLocalhost: o.on("nohostauthenticationforlocalhost", false),
		Env:            environment(o), Foreign: o.firstWith(foreign), Multiplexed: o.named("controlpath"), Persist: persistence(o),
	}
	s.setCryptography(o)
	s.Network = cmp.Or(map[string]string{"inet": "tcp4", "inet6": "tcp6"}[strings.ToLower(o.word("addressfamily"))], "tcp")
	if err := cmp.Or(s.setNumbers(o), s.setStrictness(o)); err != nil {
		return nil, err
	}
	s.setMethods(o)
	tokens := r.tokens(s, host)
	s.setFiles(o, r, tokens)
	if o.named("proxyjump") {
		s.ProxyJump = tokens.Replace(o.word("proxyjump"))
	}
	if o.named("proxycommand") {
		if strings.Contains(o.line("proxycommand"), "%r") && strings.ContainsAny(s.User, "'`\"$;&<>|(){}\n") {
			return nil, fmt.Errorf("the user's name %q cannot be given to a ProxyCommand", s.User)
		}
		s.ProxyCommand = tokens.Replace(o.line("proxycommand"))
	}
	return s, nil
}

func (s *Settings) setNumbers(o options) (err error) {
	port := cmp.Or(o.word("port"), "22")
	s.Port, err = strconv.Atoi(port)
	if err != nil || s.Port < 1 || s.Port > 65535 {
		return fmt.Errorf("%q is not a port", port)
	}
	s.Attempts, err = strconv.Atoi(cmp.Or(o.word("connectionattempts"), "1"))
	if err != nil {
		return fmt.Errorf("ConnectionAttempts is not a number: %w", err)
	}
	if !o.on("connecttimeout", false) {
		return nil
	}
	timeout, valid := parseTime(o.word("connecttimeout"))
	if !valid {
		return fmt.Errorf("ConnectTimeout is not a time: %q", o.word("connecttimeout"))
	}
	s.Timeout = timeout
	return nil
}

// persistence takes a ControlPath for granted, because Ansible adds one.
func persistence(o options) time.Duration {
	if !o.on("controlmaster", false) || !o.on("controlpersist", false) || !o.on("controlpath", true) {
		return 0
	}
	limit, valid := parseTime(o.word("controlpersist"))
	if !valid || limit == 0 { // yes, or 0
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

func (s *Settings) setCryptography(o options) {
	s.Ciphers, s.KeyExchanges, s.MACs = o.word("ciphers"), o.word("kexalgorithms"), o.word("macs")
	s.HostKeyAlgorithms, s.PubkeyAlgorithms = o.word("hostkeyalgorithms"), o.word("pubkeyacceptedalgorithms")
	s.CAAlgorithms = o.word("casignaturealgorithms")
	s.PrefersSystem = leadsWithNTRU(s.KeyExchanges)

	bits, _ := strconv.Atoi(o.word("requiredrsasize")) // it is a number, or not set
	s.MinRSABits = max(bits, leastRSABits)

	// The amount and the time each come from the first line that has one.
	s.RekeyBytes, _ = parseSize(o.word("rekeylimit"))
	for _, line := range o["rekeylimit"] {
		if words := splitWords(line); len(words) > 1 && words[1] != "none" && words[1] != "0" {
			s.Foreign = cmp.Or(s.Foreign, "RekeyLimit")
		}
	}
}

// leadsWithNTRU reports whether a list puts first the post-quantum key exchange that Go lacks.
func leadsWithNTRU(list string) bool {
	return strings.HasPrefix(strings.TrimLeft(list, `"^`), "sntrup")
}

func (s *Settings) setMethods(o options) {
	if strings.EqualFold(o.word("pubkeyauthentication"), "host-bound") {
		s.Foreign = cmp.Or(s.Foreign, "PubkeyAuthentication")
	}
	if s.BatchMode {
		s.NoPassword = "BatchMode"
	} else if prompts, err := strconv.Atoi(o.word("numberofpasswordprompts")); err == nil && prompts == 0 {
		s.NoPassword = "NumberOfPasswordPrompts"
	}
	own := map[string]bool{
		"publickey":            o.on("pubkeyauthentication", true),
		"keyboard-interactive": o.on("kbdinteractiveauthentication", true),
		"password":             o.on("passwordauthentication", true),
	}
	others := map[string]bool{"gssapi-with-mic": o.on("gssapiauthentication", false), "hostbased": o.on("hostbasedauthentication", false)}
	preferred := cmp.Or(o.word("preferredauthentications"), "gssapi-with-mic,hostbased,publickey,keyboard-interactive,password")
	for method := range strings.SplitSeq(preferred, ",") {
		if own[method] {
			s.Methods = append(s.Methods, method)
		} else if others[method] {
			s.ForeignMethods = append(s.ForeignMethods, method)
		}
	}
}
