package archives

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/pyre"
)

// options are those of tar and unzip that hoist honours.
type options struct {
	isZip                            bool
	include, exclude                 []pattern
	strip                            int
	transforms                       []transform
	topLevel                         string
	sameOwner, samePerms, numericIDs bool
	keepNewer, keepOld, touch        bool
	keepDirs, keepDirLinks, junk     bool
	storedNames                      bool
	// wildcards and anchored are tar's switches for the patterns that follow. Nil leaves each kind its default.
	wildcards, anchored *bool
}

func parseOptions(p *UnarchiveParams, isZip bool) (*options, error) {
	root := os.Geteuid() == 0
	o := &options{isZip: isZip, keepNewer: p.KeepNewer, sameOwner: root && !isZip, samePerms: root || isZip}
	for words := slices.Clone(p.ExtraOpts); len(words) > 0; words = words[1:] {
		name, argument, joined := strings.Cut(words[0], "=")
		takesArgument := []string{"--strip-components", "--strip", "--exclude", "--transform", "--xform", "--owner", "--group", "--mode", "--add-file"}
		if !joined && len(words) > 1 && slices.Contains(takesArgument, name) {
			words = words[1:]
			argument = words[0]
		}
		var err error
		if !strings.HasPrefix(name, "-") {
			o.include = append(o.include, o.pattern(words[0], false))
		} else if isZip {
			err = o.setOfUnzip(name)
		} else {
			err = o.setOfTar(name, argument, p.Src)
		}
		if err != nil {
			return nil, fmt.Errorf("hoist cannot honour '%s' in extra_opts: %w", name, err)
		}
	}
	for _, text := range p.Include {
		o.include = append(o.include, o.pattern(text, false))
	}
	for _, text := range p.Exclude {
		o.exclude = append(o.exclude, o.pattern(text, true))
	}
	return o, nil
}

func (o *options) setOfUnzip(name string) error {
	if strings.Trim(name[1:], "jqo") != "" {
		return errors.New("of unzip's options it has -j, -o and -q")
	}
	o.junk = o.junk || strings.Contains(name, "j")
	return nil
}

func (o *options) setOfTar(name, argument, src string) (err error) {
	on := !strings.HasPrefix(name, "--no-")
	switch name {
	case "--strip-components", "--strip":
		if o.strip, err = strconv.Atoi(strings.TrimSpace(argument)); err != nil || o.strip < 0 {
			return fmt.Errorf("'%s' is not a number of elements", argument)
		}
	case "--exclude":
		o.exclude = append(o.exclude, o.pattern(argument, true))
	case "--add-file":
		o.include = append(o.include, o.pattern(argument, false))
	case "--transform", "--xform":
		added, err := parseTransforms(argument)
		o.transforms = append(o.transforms, added...)
		return err
	case "--one-top-level":
		if o.topLevel = argument; argument == "" {
			o.topLevel = strings.TrimSuffix(strings.TrimSuffix(path.Base(src), path.Ext(src)), ".tar")
		}
	case "--wildcards", "--no-wildcards":
		o.wildcards = &on
	case "--anchored", "--no-anchored":
		o.anchored = &on
	case "--same-owner", "--no-same-owner", "-o":
		o.sameOwner = name == "--same-owner"
	case "--same-permissions", "--no-same-permissions", "--preserve-permissions", "-p":
		o.samePerms = on
	case "--numeric-owner":
		o.numericIDs = true
	case "--keep-newer-files":
		o.keepNewer = true
	case "--skip-old-files":
		o.keepOld = true
	case "--touch", "-m":
		o.touch = true
	case "--no-overwrite-dir":
		o.keepDirs = true
	case "--keep-directory-symlink":
		o.keepDirLinks = true
	case "--show-stored-names":
		o.storedNames = true
	case "--show-transformed-names", "--overwrite", "--overwrite-dir", "--unlink-first", "-U", "--wildcards-match-slash", "--no-xattrs", "--no-acls",
		"-z", "--gzip", "--gunzip", "--ungzip", "-j", "--bzip2", "-J", "--xz", "--zstd", "-a", "--auto-compress", "-v", "--verbose", "--warning",
		"--owner", "--group", "--mode":
		// These ask for what happens anyway, or mean nothing to tar either when it unpacks.
	default:
		return errors.New("it unpacks without tar; to use this option, run tar with the command module")
	}
	return nil
}

// pattern selects members.
type pattern struct {
	text                string
	wildcards, anchored bool
	// whole is unzip's rule: a folder's name does not select what it holds.
	whole bool
}

func (o *options) pattern(text string, excludes bool) pattern {
	if o.isZip {
		return pattern{text: text, wildcards: true, anchored: true, whole: true}
	}
	p := pattern{text: strings.TrimRight(text, "/"), wildcards: excludes, anchored: !excludes}
	if o.wildcards != nil {
		p.wildcards = *o.wildcards
	}
	if o.anchored != nil {
		p.anchored = *o.anchored
	}
	return p
}

func (p pattern) matches(name string) bool {
	if p.whole {
		return pyre.Fnmatch(p.text, name)
	}
	for name = strings.TrimRight(name, "/"); ; {
		if name == p.text || strings.HasPrefix(name, p.text+"/") || p.wildcards && (pyre.Fnmatch(p.text, name) || pyre.Fnmatch(p.text+"/*", name)) {
			return true
		}
		var deeper bool
		if _, name, deeper = strings.Cut(name, "/"); p.anchored || !deeper {
			return false
		}
	}
}

// rename returns where a stored name goes, and whether anything is left of it. scope is one of transform's.
func (o *options) rename(name string, scope byte) (string, bool) {
	if scope != scopeSymlink {
		name = strings.TrimLeft(name, "/")
		for range o.strip {
			_, name, _ = strings.Cut(name, "/")
			name = strings.TrimLeft(name, "/")
		}
		if name == "" {
			return "", false
		}
	}
	if o.junk && scope != scopeSymlink {
		_, name = path.Split(name)
	}
	trimmed := strings.TrimSuffix(name, "/")
	slash := name[len(trimmed):]
	for _, t := range o.transforms {
		trimmed = t.apply(trimmed, scope)
	}
	if top := o.topLevel; top != "" && scope != scopeSymlink && !strings.HasPrefix(path.Clean(trimmed)+"/", top+"/") {
		trimmed = path.Join(top, trimmed)
	}
	return trimmed + slash, name != ""
}
