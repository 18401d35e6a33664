package files

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/conn"
)

// changeMark starts each line of rsync's output that is about an item.
const changeMark = "<<CHANGED>>"

// rsyncFlags returns the options that the parameters stand for, in Ansible's order. The native code and rsync both read them.
func (p *syncParams) rsyncFlags(check bool) ([]string, error) {
	var flags []string
	add := func(wanted bool, words ...string) {
		if wanted {
			flags = append(flags, words...)
		}
	}
	add(p.DelayUpdates, "--delay-updates", "-F")
	add(p.Compress, "--compress")
	add(p.Timeout != 0, "--timeout="+strconv.Itoa(p.Timeout))
	add(check, "--dry-run")
	add(p.Delete, "--delete-after")
	add(p.ExistingOnly, "--existing")
	add(p.Checksum, "--checksum")
	add(p.CopyLinks, "--copy-links")
	add(p.Archive, "--archive")
	for _, part := range []struct {
		name  string
		given *bool
	}{{"recursive", p.Recursive}, {"links", p.Links}, {"perms", p.Perms}, {"times", p.Times}, {"owner", p.Owner}, {"group", p.Group}} {
		add(part.given != nil && *part.given && !p.Archive, "--"+part.name)
		add(part.given != nil && !*part.given && p.Archive, "--no-"+part.name)
	}
	add(p.Dirs, "--dirs")
	// Ansible hands these to rsync unquoted, so one of them may be several words.
	own, err := shell.Split(strings.Join(p.Options, " "))
	if err != nil {
		return nil, fmt.Errorf("rsync_opts: %w", err)
	}
	flags = append(flags, withoutQuiet(own)...)
	add(p.Partial, "--partial")
	for _, folder := range p.LinkDest {
		flags = append(flags, "--link-dest="+folder)
	}
	return flags, nil
}

// Short options, none of which takes a value.
var shortSwitches = once.Regexp(`^-[^-efBMT@\W]+$`)

// withoutQuiet leaves -q out, since only rsync's output says whether anything changed.
func withoutQuiet(words []string) (kept []string) {
	for i, word := range words {
		switch {
		case i > 0 && (words[i-1] == "--exclude" || words[i-1] == "--include"):
		case word == "--quiet":
			continue
		case shortSwitches().MatchString(word):
			word = strings.ReplaceAll(word, "q", "")
			if word == "-" {
				continue
			}
		}
		kept = append(kept, word)
	}
	return kept
}

// commandLine returns rsync's, with farPath in place of the path on the host. The task's own options beat those in connection.
func (t *transfer) commandLine(connection []string, farPath string) []string {
	source, dest := t.job.Source, farPath
	if t.pull {
		source, dest = farPath, t.job.Dest
	}
	var linking []string
	if len(t.params.LinkDest) > 0 {
		linking = []string{"-H", "-vv"} // without -vv, rsync does not mention a file that it links
	}
	return slices.Concat([]string{t.nearProgram}, connection, t.flags, linking,
		[]string{"--out-format=" + changeMark + "%i %n%L", notAnOption(source), notAnOption(dest)})
}

func notAnOption(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// directLine returns the command that Ansible would run, in which rsync makes any connection itself.
func (t *transfer) directLine() []string {
	farPath := t.farPath()
	host := t.host.Endpoint()
	switch {
	case t.within || isDaemonURL(farPath):
	case !namesMachine(farPath):
		farPath = t.loginPrefix() + bracketed(host.Address) + ":" + farPath
	case !strings.Contains(farPath, "@"):
		farPath = t.loginPrefix() + farPath
	}
	var connection []string
	if t.usesSSH() {
		connection = append(connection, "--rsh="+t.sshLine())
	}
	if t.loginLine != "" {
		connection = append(connection, "--rsync-path="+t.loginLine)
	}
	return t.commandLine(connection, farPath)
}

func (t *transfer) usesSSH() bool {
	paths := []string{t.job.Source, t.job.Dest}
	return !slices.ContainsFunc(paths, isDaemonURL) && (!t.within || slices.ContainsFunc(paths, namesMachine))
}

func (t *transfer) loginPrefix() string {
	if user := t.host.Endpoint().User; user != "" && t.params.SetUser {
		return user + "@"
	}
	return ""
}

func (t *transfer) sshLine() string {
	p, credentials := t.params, conn.CredentialsOf(t.host)
	words := []string{"ssh"}
	if !p.Multiplexing {
		words = append(words, "-S", "none")
	}
	if key := cmp.Or(p.PrivateKey, credentials.KeyFile); key != "" {
		words = append(words, "-i", key)
	}
	if port := cmp.Or(p.DestPort, t.host.Endpoint().Port); port != 0 {
		words = append(words, "-o", "Port="+strconv.Itoa(port))
	}
	if !p.VerifyHost {
		words = append(words, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null")
	}
	if p.UseSSHArgs {
		return shell.Join(words) + " " + credentials.SSHArgs
	}
	return shell.Join(words)
}

func bracketed(address string) string {
	if strings.Contains(address, ":") {
		return "[" + address + "]"
	}
	return address
}

func isDaemonURL(path string) bool { return strings.HasPrefix(path, "rsync://") }

// namesMachine reports whether rsync takes a path for HOST:PATH, HOST::MODULE or a URL.
func namesMachine(path string) bool {
	host, _, found := strings.Cut(path, ":")
	return found && !strings.Contains(host, "/")
}
