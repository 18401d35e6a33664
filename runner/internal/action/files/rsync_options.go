package files

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/diag"
	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/mirror"
	"hoist/runner/internal/shell"
)

// rsyncParser reads rsync's command line.
type rsyncParser struct {
	mirror.Options
	readFile func(path string) (string, error)
	// recursionAsked is -r itself, which --files-from needs where -a is not enough.
	recursionAsked, suffixGiven bool
	filterFiles, mergeDepth     int
}

var shortOptions = map[byte]string{
	'a': "archive", 'r': "recursive", 'd': "dirs", 'R': "relative", 'x': "one-file-system", 'm': "prune-empty-dirs", 'l': "links",
	'L': "copy-links", 'k': "copy-dirlinks", 'K': "keep-dirlinks", 'H': "hard-links", 'p': "perms", 'E': "executability", 'o': "owner",
	'g': "group", 'A': "acls", 'X': "xattrs", 't': "times", 'O': "omit-dir-times", 'J': "omit-link-times", 'c': "checksum",
	'I': "ignore-times", 'u': "update", 'z': "compress", 'b': "backup", 'n': "dry-run", 'f': "filter", 'v': "verbose", 'q': "quiet",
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
		"owner": {&o.Owner}, "group": {&o.Group}, "numeric-ids": {&o.NumericIDs}, "acls": {&o.ACLs, &o.Perms}, "xattrs": {&o.Xattrs},
		"times": {&o.Times}, "omit-dir-times": {&o.OmitDirTimes}, "omit-link-times": {&o.OmitLinkTimes}, "devices": {&o.Devices},
		"specials": {&o.Specials}, "D": {&o.Devices, &o.Specials}, "checksum": {&o.Checksum}, "size-only": {&o.SizeOnly},
		"ignore-times": {&o.IgnoreTimes}, "update": {&o.Update}, "existing": {&o.Existing}, "ignore-non-existing": {&o.Existing},
		"ignore-existing": {&o.IgnoreExisting}, "delete": {&o.Delete}, "del": {&o.Delete}, "delete-before": {&o.Delete},
		"delete-during": {&o.Delete}, "delete-delay": {&o.Delete}, "delete-after": {&o.Delete}, "force": {&o.Force},
		"delete-excluded": {&o.Delete, &o.DeleteExcluded}, "ignore-missing-args": {&o.IgnoreMissingArgs},
		"delay-updates": {&o.DelayUpdates}, "compress": {&o.Compress}, "backup": {&o.Backup}, "dry-run": {&o.DryRun},
		"verbose": nil, "quiet": nil, "itemize-changes": nil, "human-readable": nil, "progress": nil, "stats": nil, "motd": nil,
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
		"min-size": number(&r.MinSize, 1), "max-size": number(&r.MaxSize, 1), "bwlimit": number(&r.BytesPerSecond, 1024),
		"link-dest":  func(folder string) error { r.LinkDest = append(r.LinkDest, folder); return nil },
		"suffix":     func(text string) error { r.Suffix, r.suffixGiven = text, true; return nil },
		"backup-dir": func(folder string) error { r.BackupDir, r.Backup = folder, true; return nil },
		"timeout":    noEffect, "contimeout": noEffect, "info": noEffect, "compress-level": noEffect,
	}
}

// parse reads the options as one line, since Ansible hands them to rsync unquoted.
func (r *rsyncParser) parse(line string) error {
	words, err := shell.Split(line)
	switches, setters := r.switches(), r.setters()
	for err == nil && len(words) > 0 {
		var option rsyncOption
		option, words = nextOption(words, setters)
		fields, isSwitch := switches[option.name]
		switch {
		case setters[option.name] != nil && !option.hasArgument:
			err = fmt.Errorf("%s needs a value", option.written)
		case setters[option.name] != nil && !option.negated:
			if err = setters[option.name](option.argument); err != nil {
				err = fmt.Errorf("%s: %w", option.written, err)
			}
		case option.name == "F":
			r.addFilterFiles()
		case isSwitch && !option.hasArgument:
			for _, field := range fields {
				*field = !option.negated
			}
		default:
			hint := diag.Suggest(option.name, slices.Concat(slices.Sorted(maps.Keys(switches)), slices.Sorted(maps.Keys(setters))))
			return diag.Errorf(diag.Pos{}, "hoist cannot honour the rsync option '%s'", option.written).
				WithHint(strings.TrimSpace(hint + " hoist copies without rsync; to use rsync itself, run it with the command module."))
		}
	}
	return errors.Join(err, r.finish())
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
		if o.name, o.negated = strings.CutPrefix(o.name, "no-"); o.negated && len(o.name) == 1 {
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
		r.Relative, r.Dirs, r.Recursive = true, true, r.recursionAsked
	}
	if r.Backup && r.BackupDir == "" {
		if !r.suffixGiven {
			r.Suffix = "~"
		} else if r.Suffix == "" {
			return errors.New("--suffix cannot be empty without --backup-dir")
		}
		r.OmitDirTimes, r.Rules = true, append(r.Rules, mirror.Rule{Kind: '-', Pattern: "*" + r.Suffix, Modifiers: "r"})
	}
	if r.Delete && !r.Recursive && !r.Dirs {
		return errors.New("--delete does not work without --recursive or --dirs")
	}
	return nil
}

func (r *rsyncParser) addFilterFiles() {
	if r.filterFiles++; r.filterFiles == 1 {
		r.Rules = append(r.Rules, mirror.Rule{Kind: ':', Pattern: "/.rsync-filter"})
	} else {
		r.Rules = append(r.Rules, mirror.Rule{Kind: '-', Pattern: ".rsync-filter"})
	}
}

func (r *rsyncParser) addFilter(text string) error {
	rule, err := mirror.ParseRule(text)
	if err != nil {
		return err
	}
	return r.addRule(rule)
}

func (r *rsyncParser) addRule(rule mirror.Rule) error {
	if strings.Contains(rule.Modifiers, "e") {
		r.Rules = append(r.Rules, mirror.Rule{Kind: '-', Pattern: path.Base(rule.Pattern)})
	}
	switch {
	case rule.Kind == '!':
		r.Rules = nil
	case rule.Kind == '.':
		return r.merge(rule)
	case rule.Pattern != "":
		r.Rules = append(r.Rules, rule)
	}
	return nil
}

func (r *rsyncParser) merge(rule mirror.Rule) error {
	const deepest = 20
	if r.mergeDepth++; r.mergeDepth > deepest {
		return fmt.Errorf("%s merges itself", rule.Pattern)
	}
	defer func() { r.mergeDepth-- }()
	text, err := r.readFile(rule.Pattern)
	if err != nil {
		return err
	}
	rules, err := mirror.ParseRules(rule, text)
	for i := 0; err == nil && i < len(rules); i++ {
		err = r.addRule(rules[i])
	}
	return err
}

func (r *rsyncParser) setFilesFrom(file string) error {
	text, err := r.readFile(file)
	r.FilesFrom = new(append([]string{}, mirror.Lines(text)...))
	return err
}

func (r *rsyncParser) addChmod(text string) error {
	for clause := range strings.SplitSeq(text, ",") {
		mode := strings.TrimLeft(clause, "DF")
		if _, err := fsutil.ResolveMode(mode, 0, false); err != nil {
			return err
		}
		if !strings.HasPrefix(clause, "F") {
			r.DirMode = append(r.DirMode, mode)
		}
		if !strings.HasPrefix(clause, "D") {
			r.FileMode = append(r.FileMode, mode)
		}
	}
	return nil
}

func (r *rsyncParser) setChown(text string) error {
	r.User, r.UserGroup, _ = strings.Cut(text, ":")
	r.Owner, r.Group = r.Owner || r.User != "", r.Group || r.UserGroup != ""
	return nil
}

// number reads a count such as 100, 1.5m or 2GB. unit applies where the text has none.
func number(into *int64, unit float64) func(string) error {
	return func(text string) error {
		digits := strings.TrimRight(strings.ToLower(text), "bkmgtpi")
		suffix, scale := strings.ToLower(text[len(digits):]), unit
		if base := 1024.0; suffix != "" {
			if suffix[1:] == "b" {
				base = 1000
			}
			scale = math.Pow(base, float64(strings.IndexByte("bkmgtp", suffix[0])))
		}
		amount, err := strconv.ParseFloat(digits, 64)
		if err != nil || amount < 0 || scale < 1 {
			return fmt.Errorf("'%s' is not a size or count", text)
		}
		*into = int64(amount * scale)
		return nil
	}
}
