package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/module/mirror"
)

// rsyncParser reads rsync's command line.
type rsyncParser struct {
	mirror.Options
	readFile func(path string) (string, error)
	// recursionAsked is -r itself, which --files-from needs where -a is not enough.
	recursionAsked, suffixGiven bool
	filterFiles, mergeDepth     int
	// inexact says that one of the options is among inexactOptions. deleteWhen is the one that says when to delete.
	inexact    bool
	deleteWhen string
	// flattened says that --no-relative or --no-dirs takes back what --files-from implies.
	flattened bool
	// markedFile names a file of patterns whose first one rsync would misread, for the byte order mark before it.
	markedFile string
}

// badOption is a fault in the options that rsync would not get past either.
type badOption struct{ error }

// With inexactOptions the native code leaves the same files as rsync, but prints less or gets there by another way.
var inexactOptions = []string{
	"verbose", "human-readable", "progress", "stats", "info", "8-bit-output", "partial", "timeout", "contimeout", "bwlimit",
	"delete-before", "hard-links", "backup", "backup-dir", "relative", "files-from",
}

var shortOptions = map[byte]string{
	'a': "archive", 'r': "recursive", 'd': "dirs", 'R': "relative", 'x': "one-file-system", 'm': "prune-empty-dirs", 'l': "links",
	'L': "copy-links", 'k': "copy-dirlinks", 'K': "keep-dirlinks", 'H': "hard-links", 'p': "perms", 'E': "executability", 'o': "owner",
	'g': "group", 't': "times", 'O': "omit-dir-times", 'J': "omit-link-times", 'c': "checksum",
	'I': "ignore-times", 'u': "update", 'z': "compress", 'b': "backup", 'n': "dry-run", 'f': "filter", 'v': "verbose",
	'i': "itemize-changes", 'h': "human-readable", 'W': "whole-file", 'P': "progress", 's': "protect-args", '8': "8-bit-output",
	'@': "modify-window", 'D': "D", 'F': "F",
}

// switches returns the fields that each option without an argument turns on, and --no-OPTION off. Those with none
// change only what rsync prints, or how it goes about a transfer whose result is the same.
func (r *rsyncParser) switches() map[string][]*bool {
	o := &r.Options
	return map[string][]*bool{
		"archive":   {&o.Recursive, &o.Links, &o.Perms, &o.Times, &o.Owner, &o.Group, &o.Devices, &o.Specials},
		"recursive": {&o.Recursive, &r.recursionAsked}, "dirs": {&o.Dirs}, "relative": {&o.Relative}, "mkpath": {&o.Mkpath},
		"one-file-system": {&o.OneFileSystem}, "prune-empty-dirs": {&o.PruneEmptyDirs}, "links": {&o.Links}, "copy-links": {&o.CopyLinks},
		"copy-unsafe-links": {&o.CopyUnsafeLinks}, "copy-dirlinks": {&o.CopyDirLinks}, "safe-links": {&o.SafeLinks},
		"keep-dirlinks": {&o.KeepDirLinks}, "hard-links": {&o.HardLinks}, "perms": {&o.Perms}, "executability": {&o.Executability},
		"owner": {&o.Owner}, "group": {&o.Group}, "numeric-ids": {&o.NumericIDs},
		"times": {&o.Times}, "omit-dir-times": {&o.OmitDirTimes}, "omit-link-times": {&o.OmitLinkTimes}, "devices": {&o.Devices},
		"specials": {&o.Specials}, "D": {&o.Devices, &o.Specials}, "checksum": {&o.Checksum}, "size-only": {&o.SizeOnly},
		"ignore-times": {&o.IgnoreTimes}, "update": {&o.Update}, "existing": {&o.Existing}, "ignore-non-existing": {&o.Existing},
		"ignore-existing": {&o.IgnoreExisting}, "delete": {&o.Delete}, "del": {&o.Delete}, "delete-before": {&o.Delete},
		"delete-during": {&o.Delete}, "delete-delay": {&o.Delete}, "delete-after": {&o.Delete, &o.DeleteAfter}, "force": {&o.Force},
		"delete-excluded": {&o.Delete, &o.DeleteExcluded}, "ignore-missing-args": {&o.IgnoreMissingArgs},
		"delay-updates": {&o.DelayUpdates}, "compress": {&o.Compress}, "backup": {&o.Backup}, "dry-run": {&o.DryRun},
		"verbose": nil, "itemize-changes": nil, "human-readable": nil, "progress": nil, "stats": nil, "motd": nil,
		"whole-file": nil, "partial": nil, "protect-args": nil, "secluded-args": nil, "8-bit-output": nil, "blocking-io": nil,
		"inc-recursive": nil, "i-r": nil,
	}
}

// setters returns what each option with an argument does.
func (r *rsyncParser) setters() map[string]func(string) error {
	noEffect := func(string) error { return nil }
	fromFile := func(kind string) func(string) error {
		return func(file string) error { return r.addRule(mirror.Rule{Kind: '.', Pattern: file, Modifiers: kind}) }
	}
	return map[string]func(string) error{
		"exclude":      func(text string) error { return r.addRule(mirror.PatternRule('-', text)) },
		"include":      func(text string) error { return r.addRule(mirror.PatternRule('+', text)) },
		"exclude-from": fromFile("-"), "include-from": fromFile("+"), "filter": r.addFilter, "files-from": r.setFilesFrom,
		"chmod": r.addChmod, "chown": r.setChown, "modify-window": number(&r.ModifyWindow, 1),
		"min-size": number(&r.MinSize, 1), "max-size": r.setMaxSize, "bwlimit": number(&r.BytesPerSecond, 1024),
		"link-dest":  func(folder string) error { r.LinkDest = append(r.LinkDest, folder); return nil },
		"suffix":     func(text string) error { r.Suffix, r.suffixGiven = text, true; return nil },
		"backup-dir": func(folder string) error { r.BackupDir, r.Backup = folder, true; return nil },
		"timeout":    noEffect, "contimeout": noEffect, "info": noEffect, "compress-level": noEffect,
	}
}

// parse returns an error that names the first thing which the native code cannot do. rsync may, or else will say what is wrong.
func (r *rsyncParser) parse(words []string) (first error) {
	switches, setters := r.switches(), r.setters()
	for len(words) > 0 {
		var option rsyncOption
		option, words = nextOption(words, setters)
		first = cmp.Or(first, r.apply(option, switches, setters[option.name]))
	}
	return cmp.Or(first, r.finish())
}

func (r *rsyncParser) apply(option rsyncOption, switches map[string][]*bool, set func(string) error) error {
	fields, isSwitch := switches[option.name]
	switch {
	case r.isRefused(option):
		return fmt.Errorf("the option '%s' as it is used here", option.written)
	case set != nil && option.hasArgument && !option.negated:
		if err := set(option.argument); err != nil {
			return fmt.Errorf("the option '%s' (%w)", option.written, err)
		}
	case option.name == "F":
		r.addFilterFiles()
	case isSwitch && !option.hasArgument:
		for _, field := range fields {
			*field = !option.negated
		}
	default:
		return fmt.Errorf("the option '%s'", option.written)
	}
	r.inexact = r.inexact || slices.Contains(inexactOptions, option.name)
	r.flattened = r.flattened || option.negated && (option.name == "relative" || option.name == "dirs")
	if slices.Contains(deleteTimes, option.name) {
		r.deleteWhen = option.name
	}
	return nil
}

var (
	deleteTimes = []string{"delete-before", "delete-during", "delete-delay", "delete-after", "del"}
	negatable   = []string{
		"recursive", "dirs", "relative", "mkpath", "one-file-system", "prune-empty-dirs", "links", "hard-links", "perms", "owner", "group",
		"numeric-ids", "times", "omit-dir-times", "omit-link-times", "devices", "specials", "D", "checksum", "force", "delay-updates",
		"compress", "backup", "verbose", "itemize-changes", "human-readable", "progress", "motd", "whole-file", "partial", "protect-args",
		"secluded-args", "8-bit-output", "blocking-io", "inc-recursive", "i-r",
	}
)

// isRefused reports whether an option has no such negation, contradicts an earlier one, or means more the second time.
func (r *rsyncParser) isRefused(o rsyncOption) bool {
	switch {
	case o.negated:
		return !slices.Contains(negatable, o.name)
	case slices.Contains(deleteTimes, o.name):
		return r.deleteWhen != "" && r.deleteWhen != o.name
	}
	return o.name == "one-file-system" && r.OneFileSystem || o.name == "chown" && r.User+r.UserGroup != ""
}

type rsyncOption struct {
	written, name, argument string
	hasArgument, negated    bool
}

// nextOption takes one option off the words. Of a cluster such as -avz it takes the first letter.
func nextOption(words []string, setters map[string]func(string) error) (o rsyncOption, rest []string) {
	word, rest := words[0], words[1:]
	switch long, isLong := strings.CutPrefix(word, "--"); {
	case isLong:
		o.name, o.argument, o.hasArgument = strings.Cut(long, "=")
		o.written = "--" + o.name
		o.name, o.negated = strings.CutPrefix(o.name, "no-")
		if o.negated && len(o.name) == 1 {
			o.name = shortOptions[o.name[0]]
		}
	case len(word) < 2 || word[0] != '-':
		o.written = word
	default:
		o.written, o.name = word[:2], shortOptions[word[1]]
		if setters[o.name] != nil {
			o.argument, o.hasArgument = strings.TrimPrefix(word[2:], "="), len(word) > 2
		} else if len(word) > 2 {
			rest = append([]string{"-" + word[2:]}, rest...)
		}
	}
	if setters[o.name] != nil && !o.hasArgument && len(rest) > 0 {
		o.argument, o.hasArgument, rest = rest[0], true, rest[1:]
	}
	return o, rest
}

// finish applies the options that follow from others.
func (r *rsyncParser) finish() error {
	if r.FilesFrom != nil {
		if r.flattened {
			return errors.New("--files-from with --no-relative or --no-dirs")
		}
		r.Relative, r.Dirs, r.Recursive = true, true, r.recursionAsked
	}
	if len(r.LinkDest) > 0 && len(r.ModeChanges) > 0 && !r.Perms {
		return errors.New("--link-dest with --chmod and without --perms")
	}
	if r.BackupDir != "" && r.deleteWhen == "delete-before" {
		return errors.New("--backup-dir with --delete-before") // its folders get the modes from before the transfer
	}
	if r.Backup && r.BackupDir == "" {
		if r.DeleteExcluded {
			return errors.New("--backup with --delete-excluded")
		}
		if !r.suffixGiven {
			r.Suffix = "~"
		} else if r.Suffix == "" {
			return errors.New("an empty --suffix without --backup-dir")
		}
		r.OmitDirTimes, r.Rules = true, append(r.Rules, mirror.Rule{Kind: '-', Pattern: "*" + r.Suffix, Modifiers: "r"})
	}
	if r.Delete && !r.Recursive && !r.Dirs {
		return badOption{errors.New("--delete does not work without --recursive or --dirs")}
	}
	return nil
}
