package live

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/screen"
)

var start = time.Unix(0, 0)

// underWay has ten hosts at one task, of which h0 has failed and h1 has come through.
func underWay() *progress {
	p, task, play := newProgress(start), &event.Task{Name: "install", Role: "base"}, &event.PlayStart{Name: "site", Number: 1}
	for i := range 10 {
		play.Hosts = append(play.Hosts, fmt.Sprint("h", i))
	}
	for _, e := range []event.Event{&event.PlaybookStart{Plays: 2}, play, &event.TaskStart{Task: task}} {
		p.update(e, start)
	}
	for i, host := range play.Hosts {
		p.update(&event.HostStart{Host: host, Task: task}, start.Add(time.Duration(i)*time.Second))
	}
	for _, e := range []event.Event{
		&event.Result{Host: "h0"}, &event.HostDone{Host: "h0", Failed: true}, &event.Result{Host: "h1"},
		&event.Result{Host: "h2", IsItem: true}, &event.Retry{Host: "h3"},
	} {
		p.update(e, start)
	}
	return p
}

func drawn(p *progress, columns, rows int) string {
	var out strings.Builder
	for _, line := range p.draw(start.Add(65*time.Second), columns, rows) {
		for _, span := range line.Spans {
			out.WriteString(span.Text)
		}
		out.WriteString("\n")
	}
	return out.String()
}

func TestStatus(t *testing.T) {
	p := underWay()
	assert.Equal(t, `1m05s  [####................] 2/10 hosts  1 failed  play 1/2: site
  h2  1m03s  base : install
  h3  1m02s  base : install (retrying)
  and 6 more running
`, drawn(p, 100, 8))

	p.update(&event.LockWait{Path: "/srv", Holder: "pid 7"}, start)
	assert.Equal(t, "1m05s  2/10 hosts  1 failed\n  waiting 1m05s for the lock on /srv\n  held by pid 7\n", drawn(p, 40, 6))

	p.update(&event.Stats{}, start)
	assert.Empty(t, drawn(p, 100, 8))
}

func TestALongWaitGetsALineNowAndThen(t *testing.T) {
	var stdout, stderr strings.Builder
	v := &View{console: screen.NewConsole(&stdout, &stderr, nil), progress: underWay()}
	for second := range 100 {
		elapsed := time.Duration(second) * time.Second
		v.refresh(start.Add(elapsed), elapsed)
	}
	assert.Empty(t, stdout.String())
	assert.Equal(t, `[hoist] still running: h2 (base : install, 13s), h3 (base : install, 12s), h4 (base : install, 11s) and 5 more
[hoist] still running: h2 (base : install, 1m13s), h3 (base : install, 1m12s), h4 (base : install, 1m11s) and 5 more
`, stderr.String())
}
