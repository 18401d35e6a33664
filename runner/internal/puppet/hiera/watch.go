package hiera

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
)

// A watch lets a host notice that a level has come to lead to a file that stayed on the bridge.
// Hiera would pass over the missing file, and give a weaker level's value.
type watch struct {
	Level string `json:"level"`
	// Answers are what the level's files were chosen by.
	Answers []watchedAnswer `json:"answers,omitempty"`
	// A variable that a manifest can set may differ in each class, and mostly to no harm. There the host compares
	// the path that it gives with the digests of those that are Withheld, unless it is the path that was Foreseen.
	Foreseen string   `json:"foreseen,omitempty"`
	Withheld []string `json:"withheld,omitempty"`
	// path is a template, which Hiera fills in anew whenever one of its variables has changed.
	path string
}

type watchedAnswer struct {
	// Variable is as getvar takes it.
	Variable string `json:"variable"`
	Value    string `json:"value"`
	// OnlyFolders is set where another value does no harm, unless it has a slash in it.
	OnlyFolders bool `json:"only_folders,omitempty"`
}

// addWatches returns the level that checks them, if there are any. All other files must have been added.
func (d *delivery) addWatches() []*level {
	for _, h := range d.survey.hierarchies {
		for _, s := range h.sources {
			reached := d.survey.reaches[s.sourceID]
			d.watch(s, reached.namesPrivate, reached.private)
			d.watchEnvironment(s, d.survey.elsewhere[s.sourceID].private)
		}
	}
	for _, s := range d.global.sources {
		if s.hasChoice() {
			d.watch(s, true, d.repo.listBridge(s))
		}
		d.watchEnvironment(s, d.repo.listElsewhere(s))
	}
	if len(d.table.Watches) == 0 {
		return nil
	}
	paths := value.NewMap()
	for i, w := range d.table.Watches {
		paths.Set(strconv.Itoa(i), w.path)
	}
	l := &level{hierarchy: "hierarchy", name: watchFunction}
	l.defaults = defaults{datadir: ".", backend: backend{"data_hash", watchFunction}, options: value.NewMap("paths", paths)}
	return []*level{l}
}

// watch adds a source's watch. private lists the files in its reach that not every host gets,
// and namesPrivate says that a value with no slash in it can lead to one.
func (d *delivery) watch(s source, namesPrivate bool, private []match) {
	pieces := s.variablePieces()
	if len(pieces) == 0 || !slices.ContainsFunc(private, d.isWithheld) {
		return
	}
	w := watch{Level: s.level.name}
	if !slices.ContainsFunc(pieces, d.answers.manifestMaySet) {
		for _, p := range pieces {
			w.Answers = append(w.Answers, d.answers.watched(p, !namesPrivate))
		}
		d.table.Watches = append(d.table.Watches, w)
		return
	}

	withheld := slices.DeleteFunc(slices.Clone(private), d.isSent)
	if start, rest, isPlain := s.start(); isPlain {
		w.path = start.fill(piece.interpolation)
		w.Foreseen = start.fill(func(p piece) string { return d.answers.watched(p, false).Value })
		w.Withheld = digests(withheld, rest)
		d.table.Watches = append(d.table.Watches, w)
		return
	}

	_, perhaps := d.reads(s)
	mayMiss := slices.ContainsFunc(perhaps, func(m match) bool {
		return slices.ContainsFunc(withheld, func(other match) bool { return other.name == m.name })
	})
	for _, p := range pieces {
		_, final := d.answers.lookup(p.variable)
		matters := final && namesPrivate || !final && mayMiss
		w.Answers = append(w.Answers, d.answers.watched(p, !matters))
		w.path += p.interpolation()
	}
	d.table.Watches = append(d.table.Watches, w)
}

// watchEnvironment adds the watch for a manifest's own $environment. private lists the other environments' files that not every host gets.
func (d *delivery) watchEnvironment(s source, private []match) {
	withheld := slices.DeleteFunc(slices.Clone(private), d.isSent)
	if len(withheld) == 0 {
		return
	}
	w := watch{Level: s.level.name}
	if start, rest, isPlain := s.inAnyEnvironment().start(); isPlain {
		w.path = start.fill(piece.interpolation)
		w.Withheld = digests(withheld, rest)
	} else {
		w.path = "%{environment}"
		w.Answers = []watchedAnswer{{Variable: "environment", Value: d.repo.environment}}
	}
	d.table.Watches = append(d.table.Watches, w)
}

func (d *delivery) isWithheld(m match) bool { return !d.isSent(m) }

func (d *delivery) isSent(m match) bool {
	_, sent := d.files[m.onHost()]
	return sent
}

// manifestMaySet reports whether a variable can differ from its answer within one run. A node's or a class's own hides a fact.
func (a answers) manifestMaySet(p piece) bool {
	_, final := a.lookup(p.variable)
	return !final || !p.isTopScope() && !isReserved(p.variable)
}

func (a answers) watched(p piece, onlyFolders bool) watchedAnswer {
	variable := p.variable
	text, _ := a.lookup(variable)
	_, answered := a[variable]
	kind, isName := IsName(variable)
	switch {
	case isName && !answered:
		variable = kind.variable()
	case p.isTopScope():
		variable = "::" + variable
	}
	return watchedAnswer{variable, text, onlyFolders}
}

// start returns a source's path in a release, up to the end of the last name that has a variable in it, and the rest of a glob.
// It is not plain if Hiera makes several paths of it.
func (s source) start() (start template, rest string, isPlain bool) {
	start = slices.Concat(template{{text: s.tree.onHost + "/"}}, s.folder, template{{text: "/"}}, s.location)
	if !s.level.isGlob {
		return start, "", s.list == ""
	}
	last := 0
	for i, p := range start {
		if p.variable != "" {
			last = i
		}
	}
	ending, rest, _ := strings.Cut(start[last+1:].fill(nil), "/")
	start = append(start[:last+1], piece{text: ending})
	return start, rest, !strings.ContainsAny(start.fill(func(piece) string { return "" }), wildcards)
}

// digests stand for paths, whose names may be other nodes': the files, or the folders in which the rest of a glob finds one.
func digests(files []match, rest string) []string {
	var sums []string
	add := func(name string) {
		sum := sha256.Sum256([]byte(name))
		sums = append(sums, hex.EncodeToString(sum[:6]))
	}
	for _, m := range files {
		name := m.onHost()
		if rest == "" {
			add(name)
			continue
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if matchesPath(path.Join(".", rest), strings.TrimPrefix(name, folder+"/")) {
				add(folder)
			}
		}
	}
	slices.Sort(sums)
	return slices.Compact(sums)
}
