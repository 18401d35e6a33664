package reporter

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/screen"
)

// jobStream carries events to ansible-runner. An event's data goes to a file in its artifacts; on stdout, a marker with the
// event's id comes before the event's lines, and an empty one after. Hosts cannot forge a marker, since their text loses its escapes.
type jobStream struct {
	console *screen.Console
	dir     string
	adHoc   bool
	// ids are those of the AWX job, which each event repeats.
	ids                  *value.Map
	omitData, onlyFailed bool
	maxResult            int
}

func newJobStream(console *screen.Console, p *Printer) (*jobStream, error) {
	variable := func(name, fallback string) option { return option{variable: name, fallback: fallback} }
	s := &jobStream{
		console: console, ids: value.NewMap(), adHoc: p.text(variable("AD_HOC_COMMAND_ID", "")) != "",
		omitData: p.flag(variable("RUNNER_OMIT_EVENTS", "no")), onlyFailed: p.flag(variable("RUNNER_ONLY_FAILED_EVENTS", "no")),
	}
	for _, name := range []string{"JOB_ID", "AD_HOC_COMMAND_ID", "PROJECT_UPDATE_ID"} {
		if id, err := strconv.Atoi(p.text(variable(name, ""))); err == nil {
			s.ids.Set(strings.ToLower(name), id)
		}
	}
	if artifacts := p.text(variable("AWX_ISOLATED_DATA_DIR", "")); artifacts != "" {
		s.dir = filepath.Join(artifacts, "job_events")
		_ = os.MkdirAll(s.dir, 0o700) // without it, events travel in their markers
	}
	var err error
	s.maxResult, err = p.number(variable("MAX_EVENT_RES", "700000"))
	return s, err
}

func jobTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000") }

func (s *jobStream) send(name string, data *value.Map, lines []screen.Line) {
	id := cmp.Or(data.StrOr("uuid", ""), newUUID())
	data.Set("uuid", id)
	envelope := value.NewMap("event", name, "pid", os.Getpid(), "uuid", id, "created", jobTime(time.Now()))
	envelope.Update(s.ids)
	for _, key := range []string{"task_uuid", "play_uuid", "playbook_uuid"} {
		if parent := data.StrOr(key, ""); parent != "" && parent != id {
			envelope.Set("parent_uuid", parent)
			break
		}
	}
	if s.omitData || s.onlyFailed && name != "runner_on_failed" && name != "runner_on_async_failed" {
		data = value.NewMap()
	}
	envelope.Set("event_data", data)
	encode := func(v any) string { return value.JSON(v, value.JSONOptions{ASCII: true}) }
	text := encode(envelope)
	if res, ok := data.Get("res"); ok && len(text) > s.maxResult && len(encode(res)) > s.maxResult {
		data.Set("res", value.NewMap())
		text = encode(envelope)
	}
	// The runner opens the file only once it has read the marker, so it never sees a part of it.
	if s.dir != "" && os.WriteFile(filepath.Join(s.dir, id+"-partial.json"), []byte(text), 0o600) == nil {
		text = encode(value.NewMap("uuid", id))
	}
	s.console.WriteFramed(jobMarker(text), lines, jobMarker("{}"))
}

// jobMarker hides JSON from a terminal: each piece is followed by a move back over it, and the line is then erased.
func jobMarker(text string) string {
	const erase, pieceLength = "\x1b[K", 78
	marker := []byte(erase)
	for piece := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(text)), pieceLength) {
		marker = fmt.Appendf(marker, "%s\x1b[%dD", piece, len(piece))
	}
	return string(marker) + erase
}
