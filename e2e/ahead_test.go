//go:build linux

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	firstAheadSeed = flag.Uint64("ahead.seed", 1, "the first seed of the plays that are run with and without reading ahead")
	aheadSeedCount = flag.Uint64("ahead.seeds", 3, "how many seeds to try")
)

const (
	aheadPlaysPerStrategy = 2
	aheadTasksPerPlay     = 50
)

// runEachTwice prints an archive of each run's results and of the hosts after it. The second run finds most things as it wants them.
const runEachTwice = `
tar --mtime=@0 -cf tree.tar -C tree .
state() { (cd "$FLEET_ROOTS/$1" && find srv etc/cron.d etc/passwd etc/group home/ann* home/bob* -printf '%p %y %m %U %G %l\n' -type f -exec sha1sum {} \; 2>/dev/null | sort); }
for play in play-*.json; do
  for run in first second; do
    echo "-- results of the $run run of $play --"; ANSIBLE_STDOUT_CALLBACK=json hoist playbook "$play" 2>warnings
    echo "-- warnings of the $run run of $play --"; sort -u warnings
    echo "-- hosts after the $run run of $play --"; state h1; state h2
  done
done
echo "-- writes --"; hoist playbook calm.yml >/dev/null; cat "$FLEET_ROOTS/h1/var/tmp/writes"
`

// calmPlay shows whether a fleet reads ahead at all, by its agent's count of writes. Each reply is one.
const calmPlay = `
- hosts: h1
  gather_facts: false
  tasks:
    - {file: {path: /srv, state: directory}, loop: "{{ range(200) | list }}"}
    - shell: awk '/^syscw/ {print $2}' /proc/$PPID/io >/var/tmp/writes
`

// addPlaysReadAhead adds cases that run random plays on two fleets, of which one reads ahead.
func (r *rig) addPlaysReadAhead(t *testing.T) {
	for seed := *firstAheadSeed; seed < *firstAheadSeed+*aheadSeedCount; seed++ {
		t.Run(fmt.Sprint("ahead/generated-plays-", seed), func(t *testing.T) {
			t.Parallel()
			r.checkPlaysReadAhead(t, seed)
		})
	}
}

func (r *rig) checkPlaysReadAhead(t *testing.T, seed uint64) {
	files := []txtar.File{
		{Name: "run", Data: []byte(runEachTwice)},
		{Name: "calm.yml", Data: []byte(calmPlay)},
		{Name: "conf.j2", Data: []byte("name = {{ inventory_hostname }}\nport = 80\n")},
		{Name: "part.yml", Data: []byte("- {stat: {path: '{{ item }}'}, register: last}\n- {copy: {content: x, dest: '{{ item }}'}}\n")},
		{Name: "tree/a", Data: []byte("port = 80\n")},
		{Name: "tree/e/b", Data: []byte("b\n")},
	}
	maker := &steadyMaker{playMaker: playMaker{Rand: rand.New(rand.NewPCG(seed, 1))}}
	for _, strategy := range []string{"linear", "free", "host_pinned"} {
		for range aheadPlaysPerStrategy {
			maker.round++
			maker.root, maker.strategy = fmt.Sprint("/srv/", maker.round), strategy
			files = append(files, txtar.File{Name: fmt.Sprintf("play-%02d.json", maker.round), Data: maker.play(aheadTasksPerPlay)})
		}
	}
	run := func(readAhead bool) testCase {
		settings := txtar.File{Name: "ansible.cfg", Data: fmt.Appendf(nil, "[hoist]\nread_ahead = %t\n", readAhead)}
		c := testCase{Archive: &txtar.Archive{Comment: []byte("fleet: -n 2 --rtt 2\ntimeout: 900\n"), Files: append(files, settings)}}
		stdout, _ := r.run(t, c)
		return testCase{Archive: txtar.Parse([]byte(stdout))}
	}
	off, on := run(false), run(true)
	require.Len(t, on.Files, len(off.Files))
	for _, file := range off.Files {
		want, got := string(file.Data), on.file(file.Name, "")
		if strings.HasPrefix(file.Name, "results") {
			want, got = resultsByHost(t, want), resultsByHost(t, got)
		}
		if file.Name != "writes" {
			play := file.Name[strings.LastIndexByte(file.Name, ' ')+1:]
			require.Equal(t, want, got, "the %s:\n%s", file.Name, testCase{Archive: &txtar.Archive{Files: files}}.file(play, ""))
		}
	}
	writes := func(c testCase) int {
		count, err := strconv.Atoi(strings.TrimSpace(c.file("writes", "")))
		require.NoError(t, err)
		return count
	}
	assert.Less(t, 2*writes(on), writes(off), "a run that reads nothing ahead is never wrong")
}

// incidental is what differs between any two runs: times, inodes, and the names of temporary files and of jobs.
var incidental = regexp.MustCompile(`"([amc]time|inode|dev|version|start|end|delta)": [^,\n]*|\.hoist[\w.-]+|j\d+\.\d+`)

// resultsByHost gives each host's results in their order, and the recap.
func resultsByHost(t *testing.T, output string) string {
	var run struct {
		Plays []struct {
			Tasks []struct {
				Task  struct{ Name string }
				Hosts map[string]any
			}
		}
		Stats any
	}
	require.NoError(t, json.Unmarshal([]byte(output), &run), output)
	results := map[string][]any{"recap": {run.Stats}}
	for _, task := range run.Plays[0].Tasks {
		for host, result := range task.Hosts {
			results[host] = append(results[host], task.Task.Name, result)
		}
	}
	text, err := json.MarshalIndent(results, "", " ")
	require.NoError(t, err)
	return incidental.ReplaceAllString(string(text), "")
}
