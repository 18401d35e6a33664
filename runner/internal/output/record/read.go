package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"hoist/runner/internal/base/diag"
)

// The states of a run.
const (
	StateOK          = "ok"
	StateFailed      = "failed"
	StateInterrupted = "interrupted"
	StateRunning     = "running"
	StateCrashed     = "crashed"
)

const exitInterrupted = 99

// Summary is what a record says of its run as a whole. Exit is -1 for a run that has not ended, or never did.
type Summary struct {
	Header
	State string `json:"state"`
	// Took is in seconds. A run that crashed may have lasted a little longer.
	Took float64 `json:"took"`
	Outcome
	Path string `json:"path"`
}

// Summarise reads only the first and last lines of a record, unless its run did not end.
func Summarise(path string) (*Summary, error) { return Read(path, nil) }

// Read gives visit each line of a record after the first. A last line that a crash cut short is left out.
func Read(path string, visit func(*Line)) (*Summary, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the record of the run: %w", err)
	}
	defer func() { _ = file.Close() }()
	running, lines := isInUse(file), &lineReader{in: bufio.NewReader(file), pos: diag.Pos{File: path}}
	first, err := lines.header()
	if err != nil {
		return nil, err
	}
	tally, last := newTally(), first
	tally.add(first)
	if end := endOf(file); end != nil && visit == nil && !countsCutOffAsFailed(first, end) {
		last = end
	}
	interrupted := false
	for last.Type != TypeEnd {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		line.Time = first.Started.Add(time.Duration(line.At * float64(time.Second)))
		interrupted = interrupted || line.Type == TypeInterrupted
		if first.Revision == 0 {
			markCutOff(line, interrupted)
		}
		tally.add(line)
		if visit != nil {
			visit(line)
		}
		last = line
	}
	summary := &Summary{Header: *first.Header, Took: last.At, Path: path, State: StateCrashed}
	if last.Type == TypeEnd && last.Outcome != nil {
		summary.Outcome, summary.State = *last.Outcome, stateOf(last.Outcome.Exit)
		if countsCutOffAsFailed(first, last) {
			recounted := tally.outcome(last.Outcome.Exit)
			summary.Failed, summary.CutOff = recounted.Failed, recounted.CutOff
		}
		return summary, nil
	}
	summary.Outcome = *tally.outcome(-1)
	if running {
		summary.State, summary.CutOff = StateRunning, 0
		summary.Took = max(summary.Took, seconds(time.Since(first.Started)))
	}
	return summary, nil
}

func countsCutOffAsFailed(first, end *Line) bool {
	return first.Revision == 0 && end.Outcome.Exit == exitInterrupted
}

// markCutOff adds the field that revision 0 lacks. There, the interrupt's own line may come just after a result that it caused.
func markCutOff(line *Line, afterInterrupt bool) {
	if line.Output == nil {
		return
	}
	if line.Message == "the run was interrupted" || afterInterrupt && line.Type == TypeItem {
		line.CutOff = true
	}
}

func stateOf(exit int) string {
	switch exit {
	case 0:
		return StateOK
	case exitInterrupted:
		return StateInterrupted
	}
	return StateFailed
}

type lineReader struct {
	in  *bufio.Reader
	pos diag.Pos
}

func (r *lineReader) next() (*Line, error) {
	text, err := r.in.ReadBytes('\n')
	// After a loss of power, a file can end in zeros where its data was not yet stored.
	if err == nil && bytes.IndexByte(text, 0) >= 0 {
		err = io.EOF
	}
	if err != nil {
		return nil, err
	}
	r.pos.Line++
	line := &Line{}
	if err := json.Unmarshal(text, line); err != nil {
		return line, fmt.Errorf("the record of the run is damaged at %s: %w", r.pos, err)
	}
	return line, nil
}

func (r *lineReader) header() (*Line, error) {
	line, err := r.next()
	switch {
	case line != nil && line.Header != nil && line.Version > Version:
		return nil, diag.Errorf(diag.Pos{}, "%s is a record of version %d, and this hoist reads up to version %d", r.pos.File, line.Version, Version).
			WithHint("Read it with the hoist that wrote it, or a later one.")
	case err != nil || line.Type != TypeRun || line.Header == nil || line.Version < 1:
		return nil, fmt.Errorf("%s is not the record of a run", r.pos.File)
	}
	return line, nil
}

// endOf returns a record's last line if it is the end. That line is long only if many hosts are unfinished.
func endOf(file *os.File) *Line {
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	for reach := int64(4 << 10); ; reach *= 8 {
		tail := make([]byte, min(reach, info.Size()))
		if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil || !bytes.HasSuffix(tail, []byte("\n")) {
			return nil
		}
		if start := bytes.LastIndexByte(tail[:len(tail)-1], '\n'); start >= 0 {
			line := &Line{}
			if json.Unmarshal(tail[start:], line) != nil || line.Type != TypeEnd || line.Outcome == nil {
				return nil
			}
			return line
		} else if reach >= info.Size() {
			return nil
		}
	}
}
