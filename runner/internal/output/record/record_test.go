package record

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// firstVersion was written by the first release. Every later one must read it, so it is never rewritten.
const firstVersion = "testdata/version-1.jsonl"

func TestFirstVersionOpens(t *testing.T) {
	types := map[string]bool{}
	whole, err := Read(firstVersion, func(line *Line) { types[line.Type] = true })
	require.NoError(t, err)
	assert.Equal(t, Outcome{
		Exit: 4, Hosts: 5, Changed: 5, Failed: 2, Unreachable: 1, Unfinished: []string{"web2", "web3", "web4"},
		Owed: map[string][]Debt{"web2": {{"roll out", "restart"}}, "web3": {{"roll out", "restart"}}, "web4": {{"roll out", "restart"}}},
	}, whole.Outcome)
	assert.Equal(t, []string{"site.yml", StateFailed}, []string{whole.Title, whole.State})
	assert.Len(t, types, 16)

	short, err := Summarise(firstVersion)
	require.NoError(t, err)
	assert.Equal(t, whole, short)
}

func TestARecordCutAnywhereLosesNoUnfinishedHost(t *testing.T) {
	text, err := os.ReadFile(firstVersion)
	require.NoError(t, err)
	lines := slices.Collect(strings.Lines(string(text)))
	path := filepath.Join(t.TempDir(), "cut.jsonl")
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.IntRange(len(lines[0])+len(lines[1]), len(text)-1).Draw(t, "length")
		debris := rapid.SampledFrom([]string{"", "\x00\x00\x00", "\x00\x00}\n"}).Draw(t, "debris")
		require.NoError(t, os.WriteFile(path, []byte(string(text[:length])+debris), 0o600))
		summary, err := Summarise(path)
		require.NoError(t, err)
		assert.Equal(t, StateCrashed, summary.State)
		assert.Subset(t, summary.Unfinished, []string{"web2", "web3", "web4"})
	})
}

func TestOtherFilesAreRefusedByName(t *testing.T) {
	const header = `{"type":"run","version":1}` + "\n"
	path := filepath.Join(t.TempDir(), "run.jsonl")
	for text, want := range map[string]string{
		"": "not the record", "hello\n": "not the record", "{}\n": "not the record", header + "{\n{}\n": "run.jsonl:2",
		`{"type":"run","version":2,"title":[]}` + "\n": "version 2",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := Summarise(path)
		assert.ErrorContains(t, err, want)
	}
	require.NoError(t, os.WriteFile(path, []byte(header+`{"type":"novel","field":1}`+"\n"), 0o600))
	_, err := Summarise(path)
	assert.NoError(t, err)
}

func begin(store Store, series string) *Recorder {
	r := &Recorder{}
	r.Prepare(Setup{Store: store, Series: series, Scope: Scope{Hosts: []string{"a"}}})
	r.Emit(&event.PlaybookStart{Plays: 1})
	return r
}

func finish(t *testing.T, r *Recorder, unfinished ...string) string {
	r.Emit(&event.Stats{Unfinished: unfinished})
	id, _, err := r.End(0, "")
	require.NoError(t, err)
	return id
}

func TestALongRecordIsClippedAndSummarised(t *testing.T) {
	store := Store{Dir: t.TempDir(), Keep: 1}
	r := begin(store, "s")
	r.Emit(&event.Result{Host: "a", Task: &event.Task{}, Status: event.Failed, Data: value.NewMap("stderr", "first"+strings.Repeat("é", 1<<20)+"last")})
	path, err := store.Find("")
	require.NoError(t, err)
	summary, err := Summarise(path)
	require.NoError(t, err)
	assert.Equal(t, StateRunning, summary.State)

	hosts := make([]string, 5000)
	for i := range hosts {
		hosts[i] = fmt.Sprintf("host%04d", i)
	}
	finish(t, r, hosts...)
	summary, err = Summarise(path)
	require.NoError(t, err)
	assert.Equal(t, hosts, summary.Unfinished)
	var stderr string
	_, err = Read(path, func(line *Line) {
		if line.Output != nil {
			stderr = line.Stderr
		}
	})
	require.NoError(t, err)
	assert.Regexp(t, `^firsté+\n\[\d+ bytes left out, digest \w{8}\]\né+last$`, stderr)
	assert.Less(t, len(stderr), maxText+100)
}

func TestASilentRunDatesItsCrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := Store{Dir: t.TempDir(), Keep: 1}
		r := begin(store, "s")
		time.Sleep(10 * time.Hour)
		path, err := store.Find("")
		require.NoError(t, err)
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		finish(t, r)
		assert.Less(t, strings.Count(string(text), "\n"), 1000)
		require.NoError(t, os.WriteFile(path, text, 0o600))
		summary, err := Summarise(path)
		require.NoError(t, err)
		assert.InEpsilon(t, 36000, summary.Took, 0.011)
	})
}

func TestPruning(t *testing.T) {
	store := Store{Dir: t.TempDir(), Keep: 2, MaxAge: time.Hour}
	foreign := filepath.Join(store.Dir, "notes.jsonl")
	require.NoError(t, os.WriteFile(foreign, nil, 0o600))
	ids := func() (ids []string) {
		entries, err := store.List()
		require.NoError(t, err)
		for _, entry := range entries[:len(entries)-1] {
			ids = append(ids, entry.ID)
		}
		return ids
	}
	going := begin(store, "slow")
	finish(t, begin(store, "settled"))
	finish(t, begin(store, "nightly"), "a")
	failed := finish(t, begin(store, "nightly"), "a")
	finish(t, begin(store, "often"))
	second, newest := finish(t, begin(store, "often")), finish(t, begin(store, "often"))
	assert.Equal(t, []string{newest, second, failed}, ids(), "and the run that is going on")

	store.prune(time.Now().Add(2 * time.Hour))
	assert.Empty(t, ids())
	assert.FileExists(t, foreign)
	finish(t, going)
}

func TestAStoreThatCannotBeWrittenStillGivesTheOutcome(t *testing.T) {
	id, outcome, err := begin(Store{Dir: filepath.Join(os.DevNull, "runs"), Keep: 1}, "s").End(1, "fault")
	require.Error(t, err)
	assert.Empty(t, id)
	assert.Equal(t, []string{"a"}, outcome.ForRetry())

	off := Store{Dir: filepath.Join(t.TempDir(), "runs")}
	assert.Empty(t, finish(t, begin(off, "s")))
	assert.NoDirExists(t, off.Dir)
}

func BenchmarkResult(b *testing.B) {
	r, task := begin(Store{Dir: b.TempDir(), Keep: 1}, "s"), &event.Task{ID: 1}
	for b.Loop() {
		r.Emit(&event.HostStart{Host: "web0001.example.test", Task: task})
		r.Emit(&event.Acting{})
		r.Emit(&event.Result{Host: "web0001.example.test", Task: task})
	}
	_, _, err := r.End(0, "")
	require.NoError(b, err)
}
