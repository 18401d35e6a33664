//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/e2e/foresight"
)

var (
	firstSeed = flag.Uint64("preview.seed", 1, "the first seed of the generated plays")
	seedCount = flag.Uint64("preview.seeds", 4, "how many seeds to try")
)

const (
	playsPerSeed = 15
	tasksPerPlay = 16
	// Plays go on in one folder for a while, so that most find real files there.
	playsPerFolder = 3
)

// previewAndRun prints an archive of what each play's preview and real run gave. Any change to a file shows in its ctime.
const previewAndRun = `
tar -cf tree.tar -C tree .
state() { (cd "$FLEET_ROOTS/h1" && find etc srv home mnt var/spool var/mail var/lib/dpkg var/cache/apt -name .ansible -prune -o -name .cache -prune -o \
  -path home/deploy -o -path home/ops -o -printf '%p %y %m %U %G %s %C@\n' 2>/dev/null | sort); }
for play in play-*.json; do
  state >before
  echo "-- preview $play --"; hoist preview --json "$play"
  echo "-- changed $play --"; state | diff before -
  echo "-- run $play --"; ANSIBLE_STDOUT_CALLBACK=json hoist playbook "$play"
done
`

// addGeneratedPlays adds cases that preview random plays on a real host, and then run them there.
func (r *rig) addGeneratedPlays(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint("preview/generated-plays-", seed), func(t *testing.T) {
			t.Parallel()
			r.checkGeneratedPlays(t, seed)
		})
	}
}

func (r *rig) checkGeneratedPlays(t *testing.T, seed uint64) {
	c := testCase{Archive: &txtar.Archive{Comment: []byte("fleet: -n 1\ntimeout: 600\n")}}
	add := func(name string, data []byte) { c.Files = append(c.Files, txtar.File{Name: name, Data: data}) }
	add("run", []byte(previewAndRun))
	add("conf.j2", []byte("name = {{ inventory_hostname }}\nport = 80\n"))
	add("tree/a", []byte("port = 80\n"))
	add("tree/e/b", []byte("b\n"))
	maker := &playMaker{Rand: rand.New(rand.NewPCG(seed, 0))}
	var plays []string
	for i := range playsPerSeed {
		maker.round = i / playsPerFolder
		maker.root = fmt.Sprint("/srv/", maker.round)
		plays = append(plays, fmt.Sprintf("play-%02d.json", i))
		add(plays[i], maker.play(tasksPerPlay))
	}
	stdout, _ := r.run(t, c)
	output := testCase{Archive: txtar.Parse([]byte(stdout))}
	certain, all := 0, 0
	for _, play := range plays {
		foreseen, err := foresight.ReadPreview([]byte(output.file("preview "+play, "")))
		require.NoError(t, err, play)
		done, err := foresight.ReadRun([]byte(output.file("run "+play, "")))
		require.NoError(t, err, play)
		score := foresight.Compare(foreseen, done)
		assert.Empty(t, output.file("changed "+play, "no answer"), "the preview of %s changed the host:\n%s", play, c.file(play, ""))
		assert.Empty(t, score.Faults, "in %s:\n%s", play, c.file(play, ""))
		if score.Assumed+score.Unknown+score.Wrong == 0 {
			assert.Len(t, foreseen, len(done), "a preview that is certain throughout has the run's tasks, in %s:\n%s", play, c.file(play, ""))
		}
		certain, all = certain+score.Certain, all+len(done)
	}
	t.Logf("%d of %d tasks were certain", certain, all)
	assert.Greater(t, 3*certain, all, "a preview that is never certain is never wrong")
}
