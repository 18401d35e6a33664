package files

import (
	"fmt"
	"math"
	"path"
	"strconv"
	"strings"

	"hoist/runner/internal/module/mirror"
)

func (r *rsyncParser) addFilterFiles() {
	r.filterFiles++
	if r.filterFiles == 1 {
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
	r.mergeDepth++
	if r.mergeDepth > deepest {
		return fmt.Errorf("%s merges itself", rule.Pattern)
	}
	defer func() { r.mergeDepth-- }()
	text, err := r.readList(rule.Pattern)
	if err != nil {
		return err
	}
	rules, err := mirror.ParseRules(rule, text)
	for i := 0; err == nil && i < len(rules); i++ {
		err = r.addRule(rules[i])
	}
	return err
}

// readList reads a file of patterns or names.
func (r *rsyncParser) readList(file string) (string, error) {
	text, err := r.readFile(file)
	if err != nil {
		return "", badOption{fmt.Errorf("rsync_opts: %w", err)}
	}
	rest, marked := strings.CutPrefix(text, "\ufeff")
	if marked && strings.IndexAny(rest, "#;\r\n") != 0 {
		r.markedFile = file
	}
	return text, nil
}

func (r *rsyncParser) setFilesFrom(file string) error {
	text, err := r.readList(file)
	r.FilesFrom = new(append([]string{}, mirror.Lines(text)...))
	if strings.Contains(text, "/./") {
		return fmt.Errorf("a name in %s has /./", file)
	}
	return err
}

func (r *rsyncParser) addChmod(text string) error {
	for clause := range strings.SplitSeq(text, ",") {
		change, err := mirror.ParseModeChange(clause)
		if err != nil {
			return err
		}
		r.ModeChanges = append(r.ModeChanges, change)
	}
	return nil
}

func (r *rsyncParser) setChown(text string) error {
	r.User, r.UserGroup, _ = strings.Cut(text, ":")
	r.Owner, r.Group = r.Owner || r.User != "", r.Group || r.UserGroup != ""
	return nil
}

func (r *rsyncParser) setMaxSize(text string) error {
	r.MaxSize = new(int64)
	return number(r.MaxSize, 1)(text)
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
