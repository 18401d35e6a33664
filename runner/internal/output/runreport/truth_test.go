package runreport

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// mishap is a generated failure. Two are alike if they are equal, whatever their hosts add to the text.
type mishap struct {
	// code is the cause, field is where it is said, and noise is how many lines come before and after it.
	code  int
	field string
	noise int
	items int
}

func (m mishap) cause() string { return fmt.Sprintf("code %d.", m.code) }

func (m mishap) text(host string, n int) string {
	noise := strings.Repeat(fmt.Sprintf("10:15:%02d %s: pid %d warms up\n", n%60, host, 100+n), m.noise)
	return noise + fmt.Sprintf("%s (192.0.2.%d) has %s\n", host, n, m.cause()) + noise
}

func (m mishap) happen(r *run, task *event.Task, host string, n int) {
	data := value.NewMap("msg", "it went wrong", "rc", 1)
	data.Set(m.field, m.text(host, n))
	result := event.Result{Host: host, HostAddress: fmt.Sprint("192.0.2.", n), Task: task, Status: event.Failed, Data: data}
	for i := range m.items {
		item := result
		item.IsItem, item.Label = true, fmt.Sprint("item-", i)
		r.Emit(&item)
	}
	r.finish(task, &result)
}

// listed returns the names that a block gives after a pattern, having checked that they and the rest add up to its count.
func listed(t *rapid.T, block, pattern string) (names []string, count int) {
	found := regexp.MustCompile(`(?m)^  ` + pattern + `s?: (.*?)(?: and (\d+) more)?$`).FindStringSubmatch(block)
	if found == nil {
		return nil, 0
	}
	count, _ = strconv.Atoi(found[1])
	rest, _ := strconv.Atoi(found[3])
	names = strings.Split(found[2], ", ")
	require.Equal(t, count, len(names)+rest, block)
	return names, count
}

func TestEachHeadlineHoldsAndWhatIsCutIsCounted(test *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		require.NoError(test, seed.Value.Set("1045"))
	}
	rapid.Check(test, func(t *rapid.T) {
		kinds := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) mishap {
			return mishap{
				code: rapid.IntRange(1000, 1040).Draw(t, "code"), field: rapid.SampledFrom([]string{"msg", "stderr", "stdout", "reason"}).Draw(t, "field"),
				noise: rapid.SampledFrom([]int{0, 20}).Draw(t, "noise"), items: rapid.SampledFrom([]int{0, 0, 2, 13}).Draw(t, "items"),
			}
		}), rapid.SampledFrom([]int{1, 40}).Draw(t, "fewest"), 45, rapid.ID).Draw(t, "kinds")
		for range rapid.IntRange(0, 30).Draw(t, "repeats") {
			kinds = append(kinds, kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "repeated")])
		}
		var hosts []string
		fates, sizes := map[string]mishap{}, map[mishap]int{}
		for n, kind := range kinds {
			hosts = append(hosts, fmt.Sprint("web", n))
			fates[hosts[n]] = kind
			sizes[kind]++
		}
		r := startPlay(test, hosts...)
		task := r.task("deploy")
		for n, host := range hosts {
			fates[host].happen(r, task, host, n)
		}
		s := r.end()

		for _, all := range []bool{false, true} {
			text, groups, seen := s.Text(all), 0, 0
			for block := range strings.SplitSeq(text, "\n\n") {
				if !strings.HasPrefix(block, "deploy ") {
					continue
				}
				names, count := listed(t, block, `on (\d+) host`)
				_, items := listed(t, block, `for (\d+) item`)
				groups, seen = groups+1, seen+count
				headline, own, _ := strings.Cut(block, "\n  on ")
				for _, host := range names {
					fate := fates[host]
					require.Equal(t, []int{sizes[fate], fate.items}, []int{count, items}, block)
					require.Contains(t, headline, fate.cause())
					if count > 1 {
						require.NotRegexp(t, `web\d|192\.0`, headline)
					}
					if all {
						require.Contains(t, headline+own, fmt.Sprintf("%s (192.0.2.%d) has %s", host, slices.Index(hosts, host), fate.cause()))
					}
				}
			}
			if rest := regexp.MustCompile(`(?m)^and (\d+) more causes?, on (\d+) hosts?$`).FindStringSubmatch(text); rest != nil {
				require.False(t, all)
				causes, _ := strconv.Atoi(rest[1])
				others, _ := strconv.Atoi(rest[2])
				groups, seen = groups+causes, seen+others
			}
			require.Equal(t, []int{len(sizes), len(hosts)}, []int{groups, seen})
		}
	})
}

func BenchmarkFleet(b *testing.B) {
	for _, size := range []int{250, 1000} {
		for _, kind := range []string{"causes", "resources", "failed-resources"} {
			b.Run(fmt.Sprint(kind, "/", size), func(b *testing.B) {
				for b.Loop() {
					r := startPlay(b)
					task := r.task("deploy")
					for n := range size {
						emitHeavyResult(r, task, kind, n)
					}
					r.end().Text(false)
				}
			})
		}
	}
}

func emitHeavyResult(r *run, task *event.Task, kind string, n int) {
	host := fmt.Sprint("web", n)
	if kind == "causes" {
		mishap{code: n, field: "stderr", noise: 80}.happen(r, task, host, n)
		return
	}
	result := &event.Result{Host: host}
	for i := range 500 {
		resource := event.Resource{Name: fmt.Sprintf("File[/etc/%d]", i), Status: event.ResourceChanged, File: "site.pp", Line: i}
		resource.Changes = []event.PropertyChange{{Property: "mode", Old: "0600", New: "0644"}}
		if kind == "failed-resources" {
			resource.Status, resource.Cause = event.ResourceFailed, fmt.Sprintf("Could not set 'file' on ensure: /etc/%d is busy on %s", i, host)
		}
		result.Resources = append(result.Resources, resource)
	}
	r.finish(task, result)
}
