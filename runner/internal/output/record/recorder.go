package record

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"

	"hoist/runner/internal/base/event"
)

// Lines wait this long at most to be written, so a crash loses little. Those that are urgent do not wait.
const flushDelay = 20 * time.Millisecond

// A silent run says that it is alive this often, or after each hundredth of its time so far if that is longer. This dates a crash.
const aliveInterval = time.Second

// Recorder is the sink that writes a record. It must get events that are masked already.
// The zero value ignores them until Prepare. No failure of its own ever reaches the run.
type Recorder struct {
	mu sync.Mutex
	// setup waits for the first playbook to load: a run that cannot start must not hide the one before it from a retry.
	setup     *Setup
	tally     *tally
	lines     translator
	resources resourceTable

	file    *os.File
	buffer  *bufio.Writer
	encoder *json.Encoder
	timer   *time.Timer
	// aliveTimer writes the alive lines. lastAt is the time of the last line.
	aliveTimer *time.Timer
	lastAt     float64
	err        error
}

// Setup is what a record starts with.
type Setup struct {
	Store  Store
	Series string
	// Header needs no version, id or time.
	Header Header
	Scope  Scope
	// DiffContext is the number of unchanged lines around a change.
	DiffContext int
}

// Prepare has the recorder begin at the next playbook.
func (r *Recorder) Prepare(setup Setup) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.setup = &setup
}

// Emit implements event.Sink.
func (r *Recorder) Emit(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, starts := e.(*event.PlaybookStart); starts && r.tally == nil && r.setup != nil {
		r.begin()
	}
	if r.tally == nil {
		return
	}
	// Flushing here, and not at each begin line, spares the tasks that are skipped or only handle variables.
	if _, acts := e.(*event.Acting); acts {
		r.flush()
	}
	line := r.lines.line(e)
	if line == nil {
		return
	}
	if result, ok := e.(*event.Result); ok && r.file != nil {
		for _, added := range r.resources.attach(line, result.Resources) {
			r.write(added)
		}
	}
	r.write(line)
}

func (r *Recorder) begin() {
	header, store := &r.setup.Header, r.setup.Store
	header.Version, header.Revision, header.Started = Version, Revision, time.Now()
	header.ID = newID(header.Started)
	r.tally, r.lines = newTally(), newTranslator(header.Started, r.setup.DiffContext)
	r.resources = resourceTable{room: resourceRoom}
	if store.Keep > 0 {
		r.file, r.err = store.create(header.ID, r.setup.Series)
	}
	if r.file != nil {
		r.buffer = bufio.NewWriterSize(r.file, 64<<10)
		r.encoder = json.NewEncoder(r.buffer)
		r.encoder.SetEscapeHTML(false)
		r.aliveTimer = time.AfterFunc(aliveInterval, r.writeAlive)
	}
	r.write(&Line{Type: TypeRun, Header: header})
	r.write(&Line{Type: TypeScope, Scope: &r.setup.Scope})
}

func (r *Recorder) writeAlive() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.file == nil {
		return
	}
	now := r.lines.now()
	interval := max(aliveInterval, time.Since(r.lines.started)/100)
	if now-r.lastAt >= seconds(interval/2) {
		r.write(&Line{Type: TypeAlive, At: now})
	}
	r.aliveTimer.Reset(interval)
}

func (r *Recorder) write(line *Line) {
	r.tally.add(line)
	if r.file == nil || r.err != nil {
		return
	}
	r.err, r.lastAt = r.encoder.Encode(line), line.At
	if isUrgent(line) {
		r.flush()
	} else if r.timer == nil {
		r.timer = time.AfterFunc(flushDelay, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.timer = nil
			r.flush()
		})
	}
}

// isUrgent tells the lines that must outlive a kill -9.
func isUrgent(line *Line) bool {
	hasDetails := line.Changed || line.Output != nil
	return hasDetails || line.Type == TypeRecap || line.Debt != nil || line.Scope != nil
}

func (r *Recorder) flush() {
	if r.file != nil && r.err == nil {
		r.err = r.buffer.Flush()
	}
}

// Name tells the run that has begun from any other, on other machines too.
func (r *Recorder) Name() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	header := &r.setup.Header
	return header.ID + " of " + header.User + "@" + header.Machine
}

// Unseen lists the hosts that a retry was for and no play had, and says whether any play had any host.
func (r *Recorder) Unseen() (hosts []string, anyRan bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tally == nil {
		return nil, false
	}
	return r.tally.unseen(), len(r.tally.hosts) > 0
}

// End closes the record and prunes the store. fault is the masked text of an error that ended the run, or "".
// It returns the record's id if there is one, the outcome if the run started, and what kept the record from being written.
func (r *Recorder) End(exit int, fault string) (id string, outcome *Outcome, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tally == nil {
		return "", nil, nil
	}
	if fault != "" {
		r.tally.broken = true
		r.write(&Line{Type: TypeError, At: r.lines.now(), Text: clip(fault, maxText)})
	}
	outcome = r.tally.outcome(exit)
	r.write(&Line{Type: TypeEnd, At: r.lines.now(), Outcome: outcome})
	r.flush()
	if r.file != nil {
		r.aliveTimer.Stop()
		id, r.err = r.setup.Header.ID, errors.Join(r.err, r.file.Close())
		r.setup.Store.prune(time.Now())
	}
	r.setup, r.tally, r.file = nil, nil, nil
	return id, outcome, r.err
}
