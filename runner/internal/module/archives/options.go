package archives

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
)

// options are those of tar and unzip that the native code honours.
type options struct {
	isZip bool
	// root is the folder to unpack in, with links resolved.
	root string
	// words are extra_opts, less tar's -C, which is in root, and unzip's password.
	words    []string
	password string
	// unknown is the first thing asked for that only the host's program can do.
	unknown error

	include, exclude                 []pattern
	strip                            int
	transforms                       []transform
	topLevel                         string
	sameOwner, samePerms, numericIDs bool
	keepNewer, keepOld, touch        bool
	keepDirs, keepDirLinks, junk     bool
	// wildcards and anchored are tar's switches for the patterns that follow. Nil leaves each kind its default.
	wildcards, anchored *bool
}

var errUnknownOption = errors.New("it is not built in")

func parseOptions(c *host.Call, p *UnarchiveParams, isZip bool) *options {
	isRoot := c.Process.Geteuid() == 0
	o := &options{isZip: isZip, root: p.Dest, keepNewer: p.KeepNewer, sameOwner: isRoot && !isZip, samePerms: isRoot || isZip}
	variables := []string{"TAR_OPTIONS"}
	if isZip {
		variables = []string{"UNZIP", "UNZIPOPT"}
		o.parseOfUnzip(p.ExtraOpts)
	} else {
		o.parseOfTar(p.ExtraOpts, p.Src)
	}
	for _, name := range variables {
		if c.Getenv(name) != "" {
			o.noteUnknown(fmt.Errorf("hoist does not read %s", name))
		}
	}
	for _, text := range p.Include {
		o.include = append(o.include, o.pattern(text, false))
	}
	for _, text := range p.Exclude {
		o.exclude = append(o.exclude, o.pattern(text, true))
	}
	o.root = c.FS.RealPath(o.root)
	// A folder in place of the link /lib or /bin would leave a host on which nothing starts.
	o.keepDirLinks = o.keepDirLinks || o.root == "/"
	return o
}

func (o *options) noteUnknown(err error) { o.unknown = cmp.Or(o.unknown, err) }

func (o *options) noteUnknownOption(name string, cause error) {
	o.noteUnknown(fmt.Errorf("hoist cannot honour '%s' in extra_opts: %w", name, cause))
}

func (o *options) parseOfUnzip(words []string) {
	for ; len(words) > 0; words = words[1:] {
		word := words[0]
		if flags, password, found := strings.Cut(word, "P"); found && isCluster(flags, "abjnoquCDKLUVX") {
			if password == "" && len(words) > 1 {
				words = words[1:]
				password = words[0]
			}
			o.password, word = password, flags
			if word == "-" {
				continue
			}
		}
		o.words = append(o.words, word)
		if !isCluster(word, "jqo") {
			o.noteUnknownOption(word, errUnknownOption)
		}
		o.junk = o.junk || strings.Contains(word, "j")
	}
}

// isCluster reports whether a word is a dash and some of the given letters.
func isCluster(word, letters string) bool {
	return strings.HasPrefix(word, "-") && strings.Trim(word[1:], letters) == ""
}

func (o *options) parseOfTar(words []string, src string) {
	takesArgument := []string{
		"--strip-components", "--strip", "--exclude", "--transform", "--xform", "--owner", "--group", "--mode", "--add-file", "--warning",
		"--directory", "-C",
	}
	for len(words) > 0 {
		name, argument, joined := strings.Cut(words[0], "=")
		used := 1
		if strings.HasPrefix(words[0], "-C") && len(words[0]) > 2 {
			name, argument = "-C", words[0][2:]
		} else if !joined && len(words) > 1 && slices.Contains(takesArgument, name) {
			argument, used = words[1], 2
		}
		option := words[:used]
		words = words[used:]
		if name == "-C" || name == "--directory" {
			o.root = pathBelow(o.root, argument)
			continue
		}
		o.words = append(o.words, option...)
		if !strings.HasPrefix(name, "-") {
			o.include = append(o.include, o.pattern(option[0], false))
		} else if err := o.setOfTar(name, argument, src); err != nil {
			o.noteUnknownOption(name, err)
		}
	}
}

func (o *options) setOfTar(name, argument, src string) (err error) {
	on := !strings.HasPrefix(name, "--no-")
	switch name {
	case "--strip-components", "--strip":
		o.strip, err = strconv.Atoi(strings.TrimSpace(argument))
		if err != nil || o.strip < 0 {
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
		stem := strings.TrimSuffix(strings.TrimSuffix(path.Base(src), path.Ext(src)), ".tar")
		o.topLevel = cmp.Or(argument, stem)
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
	case "--show-stored-names", "--show-transformed-names", "--overwrite-dir", "--delay-directory-restore", "--wildcards-match-slash",
		"-z", "--gzip", "--gunzip", "--ungzip", "-j", "--bzip2", "-J", "--xz", "--zstd", "-a", "--auto-compress", "-v", "--verbose", "--warning",
		"--no-xattrs", "--no-acls", "--owner", "--group", "--mode":
		// These ask for what happens anyway, or mean nothing to tar either when it unpacks.
	default:
		return errUnknownOption
	}
	return nil
}
