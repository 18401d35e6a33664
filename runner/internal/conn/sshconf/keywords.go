package sshconf

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// treatment is what a keyword that applies to a host means for its connection.
type treatment int

const (
	// A native keyword is in Settings, or has no bearing on hoist's client.
	native treatment = iota
	// An asked keyword takes `ssh -G` to interpret, or to say whether this release has it.
	asked
	// A foreign keyword, unless it is off, needs the system's ssh to carry the connection.
	foreign
)

// keyword is one that hoist knows. Any other is foreign.
type keyword struct {
	// name is spelt as in the manual.
	name      string
	treatment treatment
	// plain accepts the values that hoist reads for itself. OpenSSH is asked about the rest.
	plain func(words []string) bool
	// off are the values that leave it without effect.
	off []string
}

var keywords = sync.OnceValue(func() map[string]keyword {
	table := map[string]keyword{}
	define := func(k keyword, names string) {
		if k.plain == nil {
			k.plain = anyWords
		}
		for k.name = range strings.FieldsSeq(names) {
			table[strings.ToLower(k.name)] = k
		}
	}
	define(keyword{plain: oneOf("yes true no false")}, `BatchMode GSSAPIAuthentication HashKnownHosts HostbasedAuthentication
		IdentitiesOnly KbdInteractiveAuthentication NoHostAuthenticationForLocalhost PasswordAuthentication`)
	define(keyword{plain: oneOf("yes true no false unbound host-bound")}, "PubkeyAuthentication")
	define(keyword{plain: oneOf("any inet inet6")}, "AddressFamily")
	define(keyword{plain: oneOf("yes true no false ask auto autoask")}, "ControlMaster")
	define(keyword{plain: oneNumber}, "ConnectionAttempts NumberOfPasswordPrompts Port RequiredRSASize")
	define(keyword{plain: rekeyLimit}, "RekeyLimit")
	define(keyword{plain: listOf(cipherNames)}, "Ciphers")
	define(keyword{plain: listOf(macNames)}, "MACs")
	define(keyword{plain: listOf(keyExchangeNames)}, "KexAlgorithms")
	define(keyword{plain: listOf(keyNames)}, "CASignatureAlgorithms HostKeyAlgorithms PubkeyAcceptedAlgorithms")
	define(keyword{plain: oneWord}, keywordFile+` BindAddress CertificateFile ConnectTimeout ControlPath ControlPersist ForwardAgent
		HostKeyAlias Hostname IdentityAgent IdentityFile IgnoreUnknown PreferredAuthentications ProxyJump StrictHostKeyChecking User`)
	define(keyword{treatment: native}, "GlobalKnownHostsFile ProxyCommand SendEnv SetEnv UserKnownHostsFile")

	// These tune the ssh program, or what hoist has its own way of doing.
	define(keyword{treatment: native}, `AddKeysToAgent Compression EscapeChar FingerprintHash ForkAfterAuthentication IPQoS LogLevel LogVerbose
		RequestTTY ServerAliveCountMax ServerAliveInterval StdinNull SyslogFacility TCPKeepAlive UseKeychain VisualHostKey`)
	// These only qualify something that is asked or foreign.
	define(keyword{treatment: native}, `CanonicalDomains CanonicalizeFallbackLocal CanonicalizeMaxDots CanonicalizePermittedCNAMEs ClearAllForwardings
		EnableSSHKeysign ExitOnForwardFailure ForwardX11Timeout ForwardX11Trusted GatewayPorts GSSAPIClientIdentity
		GSSAPIKexAlgorithms GSSAPIRenewalForcesRekey GSSAPIServerIdentity GSSAPITrustDns HostbasedAcceptedAlgorithms LocalCommand
		PermitRemoteOpen SecurityKeyProvider StreamLocalBindMask StreamLocalBindUnlink TunnelDevice XAuthLocation`)
	// OpenSSH has retired these, and passes over them.
	define(keyword{treatment: native}, `Cipher CompressionLevel FallBackToRsh Protocol RhostsAuthentication RhostsRSAAuthentication RSAAuthentication
		UsePrivilegedPort UseRoaming UseRsh`)

	define(keyword{treatment: asked, off: []string{"no", "false"}}, "CanonicalizeHostname")
	define(keyword{treatment: asked}, "EnableEscapeCommandline ObscureKeystrokeTiming Tag VersionAddendum WarnWeakCrypto")

	define(keyword{treatment: foreign, off: []string{"no", "false"}}, `CheckHostIP ForwardX11 GSSAPIDelegateCredentials
		GSSAPIKeyExchange PermitLocalCommand ProxyUseFdpass RefuseConnection Tunnel UpdateHostKeys VerifyHostKeyDNS`)
	define(keyword{treatment: foreign, off: []string{"none"}}, "ChannelTimeout KnownHostsCommand PKCS11Provider RemoteCommand RevokedHostKeys")
	define(keyword{treatment: foreign, off: []string{"default"}}, "SessionType")
	define(keyword{treatment: foreign}, "BindInterface DynamicForward KbdInteractiveDevices LocalForward RemoteForward")
	return table
})

// canonical gives a keyword's present name in small letters. An old name shares its first value with the new.
func canonical(name string) string {
	name = strings.ToLower(name)
	switch name {
	case "challengeresponseauthentication", "skeyauthentication", "tisauthentication":
		return "kbdinteractiveauthentication"
	case "pubkeyacceptedkeytypes":
		return "pubkeyacceptedalgorithms"
	case "hostbasedkeytypes":
		return "hostbasedacceptedalgorithms"
	case "dsaauthentication":
		return "pubkeyauthentication"
	case "keepalive":
		return "tcpkeepalive"
	}
	return name
}

// doubtful reports whether only OpenSSH can say what a directive means, or that it is a mistake.
func (d directive) doubtful() bool {
	k, known := keywords()[d.keyword]
	return !known || !k.plain(d.words)
}

// firstWith returns the name of a keyword that has the treatment and is not off, or "".
func (o options) firstWith(wanted treatment) string {
	var names []string
	for name := range o {
		k, known := keywords()[name]
		if !known || k.treatment != wanted || slices.Contains(k.off, strings.ToLower(o.word(name))) {
			continue
		}
		if name != "forwardx11" || os.Getenv("DISPLAY") != "" {
			names = append(names, k.name)
		}
	}
	if names == nil {
		return ""
	}
	return slices.Min(names)
}
