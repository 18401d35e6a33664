package sshconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/shell"
)

// Match exec runs the user's own commands.
const dumpTimeout = time.Minute

// dump asks OpenSSH for a host's options. The doubt is why.
func dump(ctx context.Context, host string, args []string, doubt string) (options, error) {
	ctx, cancel := context.WithTimeout(ctx, dumpTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "ssh", slices.Concat([]string{"-G"}, args, []string{"--", host})...)
	cmd.WaitDelay = time.Second
	printed, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, fmt.Errorf("ssh refuses its configuration: %s", cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.String()))
	} else if err != nil {
		return nil, fmt.Errorf("the ssh configuration has %q, which needs OpenSSH's ssh to be installed: %w", doubt, err)
	}
	o := options{}
	for line := range strings.Lines(string(printed)) {
		d := parseDirective(line)
		switch d.keyword {
		case "user", "identityfile", "certificatefile", "identityagent", "forwardagent":
			o.add(d.keyword, shell.Quote(d.text)) // one value, which may hold spaces
		case "setenv":
			o.set(d.keyword, o.line(d.keyword)+" "+shell.Quote(d.text))
		case "kbdinteractiveauthentication":
			if o.on(d.keyword, true) { // older releases print it under both of its names
				o.set(d.keyword, d.text)
			}
		default:
			o.add(d.keyword, d.text)
		}
	}
	return o, nil
}

// written returns every directive of the files and of all that they include, whichever host it is for.
func (r *Resolver) written(sources []source, seen map[string]bool) (directives []directive) {
	for _, from := range sources {
		if seen[from.path] {
			continue
		}
		seen[from.path] = true
		f, _ := r.load(from) // ssh has read it, or done without it
		directives = append(directives, f.directives...)
		for _, d := range f.directives {
			if d.keyword == "include" {
				directives = append(directives, r.written(r.included(d, from.base), seen)...)
			}
		}
	}
	return directives
}

// dropDefaults forgets what a dump prints though nobody wrote it, where hoist has defaults of its own.
func (o options) dropDefaults(written []directive) {
	for _, keyword := range []string{"checkhostip", "ciphers", "hostkeyalgorithms", "kexalgorithms", "macs", "updatehostkeys"} {
		if !slices.ContainsFunc(written, func(d directive) bool { return d.keyword == keyword }) {
			delete(o, keyword)
		}
	}
}

// unknown returns a keyword that ssh has taken and hoist cannot judge, or "".
func (o options) unknown(written []directive) string {
	var ignored []string
	for _, d := range written {
		if d.keyword == "ignoreunknown" && len(d.words) > 0 {
			ignored = append(ignored, strings.Split(strings.ToLower(d.words[0]), ",")...)
		}
	}
	for _, d := range written {
		_, known := keywords()[d.keyword]
		passedOver := o[d.keyword] == nil && Match(ignored, d.keyword)
		if d.keyword == "include" && hasTokens(d) || !known && !d.isStructure() && !passedOver {
			return d.name
		}
	}
	return ""
}

// ambiguous returns a keyword whose files a dump leaves in doubt, because it does not quote a path that holds a space.
func (o options) ambiguous() string {
	relative := func(path string) bool { return !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "~") }
	for _, keyword := range []string{"userknownhostsfile", "globalknownhostsfile"} {
		if paths := strings.Fields(o.line(keyword)); len(paths) > 1 && slices.ContainsFunc(paths, relative) {
			return keywords()[keyword].name
		}
	}
	return ""
}
