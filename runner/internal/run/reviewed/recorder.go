package reviewed

import (
	"io"
	"maps"
	"slices"
	"sync"

	"hoist/runner/internal/protocol/wire"
)

// Recorder keeps what a preview foresees. It is safe for concurrent use.
type Recorder struct {
	key *Key

	mu      sync.Mutex
	preview *Preview
	// repeating finds, for each host, the items that stand for any number of requests.
	repeating map[*host]map[digest][]*item
}

// NewRecorder returns one that has nothing yet.
func NewRecorder(key *Key) *Recorder {
	preview := &Preview{Hosts: map[string]*host{}, Commits: map[digest][]digest{}}
	return &Recorder{key: key, preview: preview, repeating: map[*host]map[digest][]*item{}}
}

// hostNamed needs the lock.
func (r *Recorder) hostNamed(name string) *host {
	if r.preview.Hosts[name] == nil {
		r.preview.Hosts[name] = &host{}
	}
	return r.preview.Hosts[name]
}

// NoteHost says that a host has taken part, even if with nothing to record.
func (r *Recorder) NoteHost(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hostNamed(name)
}

// NoteFailure keeps what has stopped a host. lost says that it could not be reached.
func (r *Recorder) NoteFailure(name string, cause error, lost bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.hostNamed(name)
	h.stopped, h.lost = cause, lost
}

// NoteCommit keeps what a source stands for.
func (r *Recorder) NoteCommit(request Request, source, commit string) {
	name, sum := r.key.commitDigests(request, source, commit)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.preview.Commits[name], sum) {
		r.preview.Commits[name] = append(r.preview.Commits[name], sum)
	}
}

func (k *Key) commitDigests(request Request, source, commit string) (name, sum digest) {
	return k.portableDigest("fetched", spell(source), foldersOf(request)), k.digest("commit", commit)
}

// NoteLookups comes before a task is previewed, and keeps its source if it has a lookup that acts.
func (r *Recorder) NoteLookups(request Request) {
	if d := r.key.describeSource(request); d.actingLookup {
		r.add(d.sourceItem(runsLookups))
	}
}

// NoteSteering keeps the source of a task that Steers. Only one that is known may be left out of the run.
func (r *Recorder) NoteSteering(request Request, known bool) {
	it := r.key.describe(request).sourceItem(steers)
	it.Acts = !known
	r.add(it)
}

// NoteLookedUp keeps what lookups have given a task that counts by its source, which may not show their files' names.
func (r *Recorder) NoteLookedUp(request Request, texts []string) {
	d := r.key.describeSource(request)
	d.set(lookedUpPart, spell(texts))
	it := d.sourceItem(looksUp)
	it.ForOthers = d.writtenParts()
	it.Parts[lookedUpPart], it.Acts = d.parts[lookedUpPart], false
	r.add(it)
}

// Foreseen is what a preview has learnt of a request.
type Foreseen struct {
	// MayNotRun says that the condition is unknown, and MayRepeat that the loop is.
	MayNotRun, MayRepeat bool
	// ContentKnown says that what the action has said it sends is what the real run will.
	ContentKnown bool
	// Acts says that the request changes something, or may.
	Acts    bool
	Changes []wire.Change
}

// Recording is a request that is being previewed.
type Recording struct {
	recorder  *Recorder
	described *description
}

// Begin comes before a request is previewed, while the files that it names are as the earlier tasks would leave them.
func (r *Recorder) Begin(request Request) *Recording {
	if request.Rendered != nil {
		// A result that is passed on whole keeps the doubts about its keys.
		var args speller
		args.write(request.Rendered.Args)
		if args.doubted {
			request.Rendered = nil
		}
	}
	return &Recording{recorder: r, described: r.key.describe(request)}
}

// Sending is action.Context.Sending.
func (r *Recording) Sending(name string, write func(io.Writer) error) error {
	_, err := r.described.addContent(name, write)
	return err
}

// End keeps the request, with those of its parts that the real run's must have too.
func (r *Recording) End(foreseen Foreseen) {
	d := r.described
	it := d.newItem(sendsRequest)
	it.Machine, it.Delegated, it.Acts = d.machine, d.delegate() != "", foreseen.Acts
	it.Repeats = foreseen.MayNotRun || foreseen.MayRepeat
	it.Guessed = d.Rendered == nil || !foreseen.ContentKnown
	if it.Guessed {
		maps.DeleteFunc(d.parts, func(key string, _ digest) bool { return isContent(key) })
	}
	it.Parts = d.parts.pick(argumentsPart, environmentPart, userPart, addressPart, outcomePart, codePart, contentPart)
	sendsContent := len(d.parts.pick(contentPart)) > 0
	if !sendsContent {
		maps.Copy(it.Parts, d.fileParts())
	}
	// A template that was not rendered has nothing but its source to go by.
	unrendered := !sendsContent && d.rendersTemplate()
	if it.Guessed || it.Repeats || unrendered {
		maps.Copy(it.Parts, d.writtenParts())
	}
	if it.Once {
		it.ForOthers = d.writtenParts()
		maps.Copy(it.ForOthers, d.fileParts())
	}
	for _, c := range foreseen.Changes {
		if !c.Incidental {
			it.Changes = append(it.Changes, d.change(c, it.Guessed))
		}
	}
	r.recorder.add(it)
}

func (d *description) newItem(k kind) *item {
	return &item{Task: d.Task.Title(), Place: d.place(), Kind: k, Source: d.source, Once: d.Once, described: d}
}

// sourceItem is one that is compared by its source alone.
func (d *description) sourceItem(k kind) *item {
	it := d.newItem(k)
	it.Parts, it.Repeats, it.Acts = d.writtenParts(), true, true
	maps.Copy(it.Parts, d.fileParts())
	return it
}

// writtenParts are the task's text, and what that leads to.
func (d *description) writtenParts() parts {
	d.readLookupFolders()
	return d.parts.pick(sourcePart, definitionPart, valuePart, lookupPart, codePart)
}

func (d *description) fileParts() parts {
	if !d.inputNamed {
		d.readInputFolder()
	}
	return d.parts.pick(filePart, folderPart)
}

func (d *description) change(c wire.Change, guessed bool) change {
	// The checkout is on the controller. On a host, the same path is another thing.
	var folders []folder
	if d.machine == controllerMachine {
		folders = d.folders
	}
	kept := change{
		Action: c.Action, Kind: c.Kind, Name: c.Name,
		Thing:  d.key.portableDigest("thing", spell(string(d.machine), c.Kind, c.Name), folders),
		Before: d.key.portableDigest("state", spell(c.Before), folders),
	}
	if !guessed {
		kept.After = d.key.portableDigest("state", spell(c.After), folders)
	}
	if d.NoLog {
		kept.Name = hiddenName
	}
	return kept
}

// add joins an item that repeats to an equal one, since their number means nothing.
func (r *Recorder) add(it *item) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.hostNamed(it.described.Host)
	if equal := r.equalTo(h, it); equal != nil {
		equal.Acts = equal.Acts || it.Acts
		equal.Changes = append(equal.Changes, it.Changes...)
	} else if it.Kind == unreached && IsReserve(it.described.Task) {
		h.Reserve = append(h.Reserve, it)
	} else {
		h.Items = append(h.Items, it)
	}
}

// equalTo returns the host's item that stands for this one too. If there is none, this one will for later ones.
func (r *Recorder) equalTo(h *host, it *item) *item {
	if !it.Repeats {
		return nil
	}
	if r.repeating[h] == nil {
		r.repeating[h] = map[digest][]*item{}
	}
	key := it.Source + it.Parts[argumentsPart]
	for _, earlier := range r.repeating[h][key] {
		if earlier.Kind == it.Kind && maps.Equal(earlier.Parts, it.Parts) {
			return earlier
		}
	}
	r.repeating[h][key] = append(r.repeating[h][key], it)
	return nil
}
