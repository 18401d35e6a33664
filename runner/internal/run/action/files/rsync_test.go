//go:build linux

package files

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/module/treetest"
)

var seeds = flag.Uint64("seeds", 150, "how many generated transfers to compare with rsync's")

var nativeOptions = []string{
	"--no-perms", "--no-times", "--no-owner", "--no-group", "--no-links", "--no-D", "--no-p -E", "--no-r -d", "--no-r", "-O", "-J", "-x",
	"--numeric-ids", "--chown=1:2", "--chown=:2", "--chmod=D2750,Fgo-r", "--chmod=a=rX,u+w", "--chmod=Dg+s,Fa-x,+X", "--no-p --chmod=ugo=rwX",
	"-c", "-I", "-u", "--size-only", "--modify-window=1", "--existing", "--ignore-existing", "--max-size=0", "--max-size=1k", "--min-size=20",
	"-L", "-k", "-K", "--copy-unsafe-links", "--safe-links", "-m", "-R", "--mkpath", "--force", "--ignore-missing-args",
	"--delete", "--delete-after", "--delete-after", "--delete-after", "--delete-before", "--delete-delay", "--delete-excluded",
	"--exclude=*.log", "--exclude=/a", "--exclude=lib/", "--exclude=lib/*", "--exclude=**/b", "--exclude=a/**", "--exclude=[[]x]", "--exclude=na?ve",
	"--exclude=/*/a", "--exclude=src/lib", `'--exclude=st\*r'`, "--include=lib/*** --exclude=*", "--include=*/ --include=c.txt --exclude=*",
	"--exclude-from=patterns", "--include-from=patterns --exclude=*.*", "'--filter=merge rules'", "'--filter=P lib'", "'--filter=H a'",
	"'--filter=R b' --exclude=b", "'--filter=-p .hidden'", "'--filter=:e- .rsync-filter'", "--filter=!", "-F", "--no-delay-updates",
	"--files-from=list", "--files-from=list -r", "-H", "--link-dest=../earlier -c", "-b", "-b --suffix=.old", "--backup-dir=../old",
}

var rsyncOnlyPairs = regexp.MustCompile(`-x.*-x|--chown.*--chown|(^| )-b( .*)? --delete-excluded|--delete-excluded.* -b|` +
	`--backup-dir.*--delete-before|--delete-before.*--backup-dir|--link-dest.*--no-p|--no-p.*--link-dest`)

var rsyncOnlyOptions = []string{
	"--sparse", "--inplace --no-delay-updates", "-AX", "--max-delete=2 --delete", "--remove-source-files", "--compare-dest=../earlier",
	"--copy-dest=../earlier", "-xx", "-C", "--usermap=1:2", "-s --fuzzy", "--munge-links", "--ignore-errors --delete", "--no-such-option",
}

// trial is one generated transfer. Its paths are relative to a folder of seededTrees.
type trial struct {
	seed                     uint64
	mode, src, dest, options string
	check                    bool
}

func newTrial(t *testing.T, seed uint64, further []string) (trial, *fixture) {
	f := newFixture(t, nil)
	names := seededTrees(t, f.root, seed)
	random := rand.New(rand.NewPCG(seed, 2))
	var options []string
	for range random.IntN(5) {
		option := oneOf(random, nativeOptions...)
		if !rsyncOnlyPairs.MatchString(strings.Join(options, " ") + " " + option) {
			options = append(options, option)
		}
	}
	options = append(options, oneOf(random, further...))
	tr := trial{
		seed: seed, mode: oneOf(random, "push", "pull"), options: strings.Join(options, " "), check: random.IntN(6) == 0,
		src:  oneOf(random, "src/", "src/", "src/", "src/", "src/.", "src", "src/"+oneOf(random, names...)),
		dest: oneOf(random, "dest", "dest", "dest/", "dest/", "dest/", "fresh", "fresh/"),
	}
	if strings.Contains(tr.options, "-R") {
		tr.src = "src/./" + oneOf(random, append(names, "", "", "")...)
	}
	return tr, f
}

// outcome is all that a transfer leaves.
type outcome struct {
	rc           int
	changed      bool
	lines        string
	before, tree treetest.Tree
	// keptFolder says that a folder could not be deleted.
	keptFolder bool
}

var itemizedLine = regexp.MustCompile(`^(\*deleting  |[<>ch.][fdLDS].{9}) `)

// itemized returns the lines that report a change, sorted.
func itemized(output string) (lines []string) {
	for line := range strings.Lines(output) {
		if itemizedLine.MatchString(line) {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

// outcomeOf describes root after a transfer.
func outcomeOf(t *testing.T, root string, transfer func() (rc int, output string)) outcome {
	before := treetest.Describe(t, root)
	rc, output := transfer()
	lines := itemized(output)
	// rsync looks at a set-uid file again after its chown, and so does not itemize the new owner.
	for name, entry := range before {
		lines = slices.DeleteFunc(lines, func(line string) bool {
			return strings.HasPrefix(entry.Mode, "u") && strings.HasPrefix(line, ".f") && strings.HasSuffix(line, path.Base(name)+"\n")
		})
	}
	return outcome{
		rc: rc, lines: strings.Join(lines, ""), before: before, tree: treetest.Describe(t, root).WithoutTimesSince(time.Now().Add(-time.Hour)),
		changed: len(itemized(output)) > 0, keptFolder: strings.Contains(output, "cannot delete non-empty directory"),
	}
}

func (tr trial) byHoist(t *testing.T, f *fixture) (got outcome, result *value.Map) {
	got = outcomeOf(t, f.root, func() (rc int, output string) {
		result = f.try("synchronize", args{
			"mode": tr.mode, "src": f.root + "/" + tr.src, "dest": f.root + "/" + tr.dest, "rsync_opts": []string{tr.options},
		}, tr.check)
		rc, _ = result.At("rc").(int)
		for _, line := range value.Listify(result.At("stdout_lines")) {
			output += value.Str(line) + "\n"
		}
		return rc, output
	})
	require.Equal(t, got.rc != 0, result.At("failed") == true)
	require.Equal(t, got.rc == 0 && got.changed, result.At("changed"))
	return got, result
}

func (tr trial) byRsync(t *testing.T) outcome {
	root := newFixture(t, nil).root
	seededTrees(t, root, tr.seed)
	options, err := shell.Split(tr.options)
	require.NoError(t, err)
	if tr.check {
		options = append(options, "--dry-run")
	}
	// The shell in place of ssh has rsync work as it does between two machines.
	src, dest := root+"/"+tr.src, "host:"+root+"/"+tr.dest
	if tr.mode == "pull" {
		src, dest = "host:"+src, root+"/"+tr.dest
	}
	rsync := exec.Command("rsync", slices.Concat([]string{"--delay-updates", "-F", "-a", `--rsh=sh -c 'shift; eval "$*"' sh`}, options,
		[]string{"--out-format=%i %n%L", src, dest})...)
	rsync.Dir, rsync.Env = root, append(os.Environ(), "LC_ALL=C.UTF-8")
	return outcomeOf(t, root, func() (int, string) {
		output, _ := rsync.Output()
		return rsync.ProcessState.ExitCode(), string(output)
	})
}

func requireSameTree(t *testing.T, want, got treetest.Tree) {
	wanted, found := maps.Clone(want), maps.Clone(got)
	for name := range want {
		if assert.ObjectsAreEqual(want[name], got[name]) {
			delete(wanted, name)
			delete(found, name)
		}
	}
	require.Equal(t, wanted, found)
}

// eachSeed runs the first count seeds, and those beyond them that reach a rare corner.
func eachSeed(t *testing.T, count uint64, run func(t *testing.T, seed uint64), rare ...uint64) {
	if _, err := exec.LookPath("rsync"); err != nil {
		t.Skip("this machine has no rsync")
	}
	chosen := slices.DeleteFunc(rare, func(seed uint64) bool { return seed < count })
	for seed := range count {
		chosen = append(chosen, seed)
	}
	for _, seed := range chosen {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			run(t, seed)
		})
	}
}

func TestTheNativeCodeLeavesWhatRsyncLeaves(t *testing.T) {
	eachSeed(t, *seeds, compareNative, 722, 763, 924, 1042, 1329, 1356)
}

func compareNative(t *testing.T, seed uint64) {
	tr, f := newTrial(t, seed, []string{"", "--delete-after", "--force"})
	t.Logf("%+v", tr)
	f.env = withoutRsync
	got, result := tr.byHoist(t, f)
	want := tr.byRsync(t)
	t.Log(result.At("msg"))
	// rsync's dry run goes on as if a folder that it keeps had gone, and hides the destination that --existing makes.
	if tr.check && (want.keptFolder || tr.has("--existing") && strings.HasPrefix(tr.dest, "fresh")) {
		requireSameTree(t, want.tree, got.tree)
		return
	}
	require.Equal(t, want.rc != 0 || tr.declined(value.Str(result.At("msg"))), result.At("failed") == true, "rsync's status is %d", want.rc)
	if result.At("failed") == true {
		for name := range got.before {
			if _, kept := want.tree[name]; kept {
				require.Contains(t, got.tree, name, "a failure deletes nothing that rsync keeps")
			}
		}
		return
	}
	for name, entry := range got.tree {
		// rsync gives a folder's time to the link through which it reaches it, and to the folder only on a second run.
		if tr.has("-K") && (strings.HasPrefix(entry.Mode, "L") || strings.HasPrefix(entry.Mode, "d") && want.tree[name].Modified.IsZero()) {
			entry.Modified = want.tree[name].Modified
			got.tree[name] = entry
		}
	}
	requireSameTree(t, want.tree, got.tree)
	if !tr.has("--link-dest") {
		require.Equal(t, want.lines == "", got.lines == "")
	}
	// Either name of a file may be the one that is sent, rsync does not mention what it takes from --link-dest,
	// and it sees the times that its own first deletions and --mkpath give to folders.
	if !tr.has("-H|--link-dest|--delete-before|--mkpath") {
		require.Equal(t, want.lines, got.lines)
	}
}

func (tr trial) has(options string) bool { return regexp.MustCompile(options).MatchString(tr.options) }

// declined reports whether a message is one with which the native code may fail where rsync goes on.
func (tr trial) declined(message string) bool {
	// With --force alone, rsync's receiver may not be told the rules, and deletes what they exclude.
	// With -b, it replaces a folder that holds only folders.
	keepsFolder := tr.has("--force") && !tr.has("--del") || tr.has(`(^| )-b\b`)
	return keepsFolder && strings.Contains(message, "which is not empty") || strings.Contains(message, "which --ignore-existing keeps")
}

func TestTheRestGoesToRsyncOverTheHostsConnection(t *testing.T) {
	eachSeed(t, *seeds/5, func(t *testing.T, seed uint64) {
		tr, f := newTrial(t, seed, rsyncOnlyOptions)
		t.Logf("%+v", tr)
		f.env = []string{"LC_ALL=C.UTF-8"}
		got, result := tr.byHoist(t, f)
		want := tr.byRsync(t)
		require.Equal(t, want.rc, got.rc, result.At("msg"))
		requireSameTree(t, want.tree, got.tree)
		require.Equal(t, want.lines, got.lines)
	})
}

func TestPatternsMatchWhatRsyncsDo(t *testing.T) {
	files := map[string]string{}
	for _, folder := range []string{"", "a/", "b/a/", "a/b/", "é/"} {
		for _, name := range []string{"ab", "b.c", "aé", "[", "]", "*", `\`, "-", "1"} {
			files["src/"+folder+name] = ""
		}
	}
	f := newFixture(t, files)
	eachSeed(t, *seeds/2, func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 3))
		pattern := oneOf(random, "", "", "/")
		for range 1 + random.IntN(4) {
			pattern += oneOf(random, "a", "a", "b", "/", "/", "*", "*", "**", "***", "?", "é", ".", `\*`, `\`, "[ab]", "[!a]", "[]-]", "[[:punct:]]", "[")
		}
		t.Log("{seed", pattern)
		own := &fixture{t: t, root: f.root, env: withoutRsync}
		option := "--exclude=" + pattern
		result := own.try("synchronize", args{"mode": "pull", "src": f.root + "/src/", "dest": "dest", "rsync_opts": []string{shell.Quote(option)}}, true)
		if result.At("failed") == true {
			require.Contains(t, result.At("msg"), "only rsync knows")
			return
		}
		output := moduletest.Program(t, f.root, "rsync", "-an8", option, "--out-format=%i %n%L", "src/", "dest")
		require.Equal(t, itemized(output), itemized(value.Str(result.At("msg"))))
	})
}

func TestNamesInFilesFromStartAtTheSource(t *testing.T) {
	f := newFixture(t, map[string]string{"src/d/file": "", "src/other": "", "ours/": "", "theirs/": "", "list": "./d/file\n"})
	f.env = withoutRsync
	require.NoError(t, os.Chmod(f.root+"/src", 0o750))
	moduletest.Program(t, f.root, "rsync", "-a", "--files-from=list", f.root+"/./src/", "theirs")
	f.converges("synchronize", args{"src": f.root + "/./src/", "dest": f.root + "/ours", "rsync_opts": "--files-from=list"})
	got := f.snapshot(".")
	assert.Equal(t, got["theirs"], got["ours"])
	assert.Equal(t, f.snapshot("theirs"), f.snapshot("ours"))
}

func TestANewFileFollowsTheDefaultACL(t *testing.T) {
	f := newFixture(t, map[string]string{"src/d/file": "", "ours/": "", "theirs/": ""})
	f.env = withoutRsync
	require.NoError(t, os.Chmod(f.root+"/src/d/file", 0o666))
	moduletest.Program(t, f.root, "setfacl", "-m", "d:u:1:rwx,d:o::-", "ours", "theirs")
	moduletest.Program(t, f.root, "rsync", "-rt", "src/", "theirs")
	f.converges("synchronize", args{"src": "src/", "dest": f.root + "/ours", "archive": false, "recursive": true, "times": true})
	since := time.Now().Add(-time.Hour)
	requireSameTree(t, treetest.Describe(t, f.root+"/theirs").WithoutTimesSince(since), treetest.Describe(t, f.root+"/ours").WithoutTimesSince(since))
}
