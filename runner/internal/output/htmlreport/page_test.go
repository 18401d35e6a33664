package htmlreport

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/record"
	"hoist/runner/internal/output/runreport"
)

func render(t *testing.T, s *runreport.Report) string {
	var out strings.Builder
	require.NoError(t, Write(&out, s, false))
	return out.String()
}

func TestThePageStandsAloneAndKeepsTextAsText(t *testing.T) {
	s, err := runreport.Read("../record/testdata/version-1.jsonl")
	require.NoError(t, err)
	const hostile = `"><img src=x>`
	s.Title, s.Tasks[0].Name, s.Machines[0].Name, s.Plays[0].Name, s.Diffs[0].Text = hostile, hostile, hostile, hostile, hostile
	var resources grouping.Resources
	for _, host := range []string{hostile, "web1"} {
		resources.Add(grouping.Host{Name: host}, time.Time{}, event.Resource{
			Name: hostile, Status: hostile, File: hostile, Cause: hostile + " " + host, Diff: hostile, Changes: []event.PropertyChange{{Old: hostile + host}},
		})
	}
	s.Resources, s.Tolerated[0].Items = resources.Groups(), []string{hostile}
	page := render(t, s)

	assert.Contains(t, page, "&lt;b&gt;no space&lt;/b&gt;")
	assert.NotRegexp(t, `<img|<b>no|<link|url\(|href="[^#]|ZgotmplZ`, page)
	assert.Regexp(t, `(?s)id="failures".*id="hosts".*id="timeline".*class="pre-phase" style="left:.*id="diffs".*id="slowest"`, page)

	scripts := regexp.MustCompile(`(?s)<script>(.*?)</script>`).FindAllStringSubmatch(page, -1)
	require.Len(t, scripts, 1)
	sum := sha256.Sum256([]byte(scripts[0][1]))
	assert.Contains(t, html.UnescapeString(page), "'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'")
}

func TestAThousandHostsStaySmall(t *testing.T) {
	const tasks = 200
	s := &runreport.Report{Summary: &record.Summary{}}
	for i := range tasks {
		s.Tasks = append(s.Tasks, &runreport.Task{Index: i})
	}
	for i := range 1000 {
		host := &runreport.Host{Name: fmt.Sprint("web", i), Marks: make([]runreport.Mark, tasks)}
		host.Marks[i%100], host.Marks[100+i/100] = runreport.Changed, runreport.Changed
		s.Machines = append(s.Machines, host)
	}
	s.Machines[700].Worst = runreport.Failed
	s.Machines[1].Marks = s.Machines[0].Marks

	m := newMatrix(s)
	assert.Equal(t, [][]string{{"web700"}, {"web0", "web1"}}, [][]string{m.Rows[0].Hosts, m.Rows[1].Hosts})
	assert.Equal(t, []cell{{runreport.Changed, 1}, {runreport.NotRun, 106}, {runreport.Changed, 1}, {runreport.NotRun, 92}}, m.Rows[0].Cells)
	assert.Less(t, len(render(t, s)), 300_000)
}

func TestWhatThePageCutsIsCounted(t *testing.T) {
	var resources grouping.Resources
	for i := range maxVariants + 7 {
		host := grouping.Host{Name: fmt.Sprintf("web%03d", i)}
		resources.Add(host, time.Time{}, event.Resource{Name: "File[a]", Status: event.ResourceChanged, Diff: "+made for " + host.Name})
		for n := range maxCards + 2 {
			resources.Add(host, time.Time{}, event.Resource{Name: fmt.Sprintf("File[n%04d]", n), Status: event.ResourceChanged})
		}
	}
	s := &runreport.Report{Summary: &record.Summary{}, Resources: resources.Groups()}
	page := render(t, s)
	assert.Contains(t, page, "And 7 more variants, on 7 hosts.")
	assert.Contains(t, page, "And 3 more resources: 3 changed.")
	assert.Equal(t, 1, strings.Count(page, "web055, web056"), "a long list of hosts is written once")

	var whole strings.Builder
	require.NoError(t, Write(&whole, s, true))
	assert.Contains(t, whole.String(), "made for web056")
	assert.Contains(t, whole.String(), "File[n2001] changed on 57 hosts")
	assert.NotContains(t, whole.String(), "And ")
}
