package sshconf

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

func (r *Resolver) tokens(s *Settings, host string) *strings.Replacer {
	own, _ := os.Hostname()
	short, _, _ := strings.Cut(own, ".")
	return strings.NewReplacer("%%", "%", "%h", s.HostName, "%n", host, "%p", strconv.Itoa(s.Port), "%r", s.User,
		"%d", r.Home, "%u", r.User, "%i", strconv.Itoa(os.Getuid()), "%l", own, "%L", short, "%k", cmp.Or(s.HostKeyAlias, host))
}

func (s *Settings) setFiles(o options, r *Resolver, tokens *strings.Replacer) {
	expand := func(keyword, path string) string {
		expanded, whole := expandPath(path, tokens)
		if !whole {
			s.Foreign = cmp.Or(s.Foreign, keywords()[keyword].name)
		}
		return r.expandHome(expanded)
	}
	paths := func(keyword string, named []string, defaults ...string) (expanded []string) {
		if len(named) == 0 {
			named = defaults
		}
		for _, path := range named {
			path = expand(keyword, path)
			if path != "none" && !slices.Contains(expanded, path) {
				expanded = append(expanded, path)
			}
		}
		return expanded
	}
	defaults := []string{"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ecdsa_sk", "~/.ssh/id_ed25519", "~/.ssh/id_ed25519_sk"}
	named := o.all("identityfile")
	// `ssh -G` lists the defaults as if they had been named.
	s.DefaultIdentities = len(named) == 0 || len(named) >= len(defaults) && slices.Equal(named[:len(defaults)], defaults)
	s.IdentityFiles = paths("identityfile", named, defaults...)
	s.CertificateFiles = paths("certificatefile", o.all("certificatefile"))
	s.UserKnownHosts = paths("userknownhostsfile", o.words("userknownhostsfile"), "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
	global := filepath.Join(r.SystemDir, "ssh_known_hosts")
	s.GlobalKnownHosts = paths("globalknownhostsfile", o.words("globalknownhostsfile"), global, global+"2")

	s.Agent = os.Getenv("SSH_AUTH_SOCK")
	if !o.on("identityagent", true) {
		s.Agent = ""
	} else if named := o.word("identityagent"); named != "" && named != "SSH_AUTH_SOCK" {
		s.Agent = expand("identityagent", named)
	}
	switch forward := o.word("forwardagent"); strings.ToLower(forward) {
	case "", "no", "false":
	case "yes", "true":
		s.ForwardedAgent = s.Agent
	default:
		s.ForwardedAgent = expand("forwardagent", forward)
	}
}

// expandPath also reports whether it knew every token and variable. A path that it got wrong could hide a host's key.
func expandPath(path string, tokens *strings.Replacer) (expanded string, whole bool) {
	whole = true
	if strings.Contains(path, "%") {
		whole = !strings.Contains(tokens.Replace(strings.ReplaceAll(path, "%%", "")), "%")
		path = tokens.Replace(path)
	}
	if strings.HasPrefix(path, "$") && !strings.HasPrefix(path, "${") {
		return os.ExpandEnv(path), whole
	}
	if strings.Contains(path, "${") {
		path = os.Expand(path, func(name string) string {
			text, set := os.LookupEnv(name)
			whole = whole && set
			return text
		})
	}
	return path, whole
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
	set := o.words("setenv")
	slices.Reverse(set)
	return append(pairs, set...)
}
