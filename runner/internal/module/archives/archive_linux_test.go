package archives

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	. "hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/module/treetest"
)

var formats = []string{"tar", "gz", "xz", "bz2", "zip"}

// contents unpacks ROOT/a with the real program.
func contents(t *testing.T, root, format string) map[string]string {
	t.Helper()
	out := t.TempDir()
	if format == "zip" {
		Program(t, out, "unzip", root+"/a")
	} else {
		Program(t, out, "tar", "-xf", root+"/a")
	}
	return Snapshot(t, out)
}

func TestTarGetsOutOfAnArchiveWhatItGetsOutOfItsOwn(t *testing.T) {
	need(t, "bzip2", "xz")
	for _, format := range formats[:4] {
		eachSeed(t, format, 2, func(t *testing.T, seed uint64) {
			dir := seeded(t, seed, `mkfifo src/fifo; touch "src/$(printf 'caf\351')"; mkdir real ours; tar -C src -c . | tar -C real -x`)
			Converges(t, dir, "archive", Args{"path": dir + "/src/", "dest": dir + "/a", "format": format})
			Program(t, dir+"/ours", "tar", "-xf", "../a")
			require.Equal(t, treetest.Describe(t, dir+"/real"), treetest.Describe(t, dir+"/ours"))
		})
	}
}

func TestUnzipGetsOutOfAnArchiveWhatItGetsOutOfZips(t *testing.T) {
	need(t, "zip", "unzip")
	eachSeed(t, "zip", 4, func(t *testing.T, seed uint64) {
		dir := seeded(t, seed, "find src -type l -delete; cd src; zip -qr ../real.zip .; cd ..; unzip real.zip -d real")
		Converges(t, dir, "archive", Args{"path": dir + "/src/", "dest": dir + "/a", "format": "zip"})
		sh(t, dir, "LC_ALL=C.UTF-8 unzip a -d ours")
		start := time.Now().Add(-time.Hour)
		require.Equal(t, treetest.Describe(t, dir+"/real").WithoutTimesSince(start), treetest.Describe(t, dir+"/ours").WithoutTimesSince(start))
	})
}

// packAgain runs archive with remove, and returns the name under which the earlier archive is kept.
func packAgain(t *testing.T, args Args) (backup string) {
	t.Helper()
	args["remove"] = true
	backup, _ = Run(t, "archive", args).At("backup_file").(string)
	assert.Equal(t, false, Run(t, "archive", args).At("changed"))
	return backup
}

func TestRemoveNeverLosesWhatAnEarlierRunPacked(t *testing.T) {
	need(t, "bzip2", "xz")
	for _, format := range formats {
		root := Tree(t, map[string]string{"src/d/one": "1", "src/d/keep.pid": "", "src/empty/": ""})
		args := Args{"path": root + "/src/", "dest": root + "/a", "format": format, "remove": true, "exclusion_patterns": "*.pid"}
		Converges(t, root, "archive", args)
		assert.Equal(t, map[string]string{"d": "755/", "d/keep.pid": "644 "}, Snapshot(t, root+"/src"))

		first := Read(t, root+"/a")
		sh(t, root+"/src", "mkdir run; touch run/new.pid")
		assert.Empty(t, packAgain(t, args))
		assert.Equal(t, first, Read(t, root+"/a"), "folders alone replace nothing")

		for _, script := range []string{"touch d/one", "ln -s gone link", "printf 2 >two"} {
			earlier := Read(t, root+"/a")
			sh(t, root+"/src", "umask 22; rm -rf run; "+script)
			assert.Equal(t, earlier, Read(t, packAgain(t, args)), script)
		}
		assert.Equal(t, map[string]string{"d": "755/", "two": "644 2"}, contents(t, root, format), format)
	}
}

func TestRemoveKeepsNoArchiveWhoseDataIsOnTheDisk(t *testing.T) {
	need(t, "bzip2", "xz")
	for _, format := range formats {
		root := Tree(t, map[string]string{"src/log": "1", "src/other": "2"})
		args := Args{"path": root + "/src/", "dest": root + "/a", "format": format}
		Run(t, "archive", args)
		sh(t, root, "printf more >>src/log")
		args["exclusion_patterns"] = "*other"
		assert.Empty(t, packAgain(t, args), format)
		assert.Equal(t, map[string]string{"log": "644 1more"}, contents(t, root, format), format)
	}
}

func TestAZipFilesFoldersAreNotListed(t *testing.T) {
	root := Tree(t, map[string]string{"src/d/f": ""})
	result := Run(t, "archive", Args{"path": root + "/src", "dest": root + "/a", "format": "zip"})
	assert.Equal(t, "['"+root+"/src/d/f']", value.Repr(result.At("archived")))
}

func TestRemoveKeepsAnEarlierCompressedFile(t *testing.T) {
	root := Tree(t, map[string]string{"log": "precious"})
	args := Args{"path": root + "/log"}
	assert.Empty(t, packAgain(t, args))
	sh(t, root, "printf precious,too >log")
	assert.Empty(t, packAgain(t, args))
	earlier := Read(t, root+"/log.gz")
	sh(t, root, "touch log")
	assert.Equal(t, earlier, Read(t, packAgain(t, args)))
}

func TestRemoveKeepsWhatItCannotRead(t *testing.T) {
	for _, format := range []string{"gz", "zip"} {
		root := Tree(t, map[string]string{"src/f": "new", "a": "an archive of another kind"})
		backup := packAgain(t, Args{"path": root + "/src/", "dest": root + "/a", "format": format})
		assert.Equal(t, "an archive of another kind", Read(t, backup))
		assert.Equal(t, map[string]string{"f": "644 new"}, contents(t, root, format))
	}
}

func TestRemoveDoesNotTrustTheListOfADamagedZipFile(t *testing.T) {
	root := Tree(t, map[string]string{"src/f": "precious"})
	args := Args{"path": root + "/src/", "dest": root + "/a", "format": "zip"}
	Run(t, "archive", args)
	whole := Read(t, root+"/a")
	at := strings.Index(whole, "PK\x07\x08") - 8
	require.NoError(t, os.WriteFile(root+"/a", []byte(whole[:at]+"??"+whole[at+2:]), 0o600))
	args["remove"] = true
	Run(t, "archive", args)
	assert.Equal(t, map[string]string{"f": "644 precious"}, contents(t, root, "zip"))
}

func TestRemoveSparesAFileThatGrew(t *testing.T) {
	root := Tree(t, map[string]string{"log": "start", "a": ""})
	info, err := os.Lstat(root + "/log")
	require.NoError(t, err)
	sh(t, root, "echo more >>log")
	k := &packer{call: host.NewCall(t.Context(), host.Real()), files: []packedFile{{root + "/log", "log", info}}}
	_, err = k.removeSources(nil, root+"/a", "")
	require.ErrorContains(t, err, "changed while they were packed")
	assert.FileExists(t, root+"/log")
}

func TestWhatCannotBeCompressedIsRefused(t *testing.T) {
	root := Tree(t, map[string]string{"f": "precious", "dangling": "-> gone"})
	before := Snapshot(t, root)
	Fails(t, "archive", Args{"path": root + "/f", "dest": root + "/f"}, "dest is the file to pack")
	Fails(t, "archive", Args{"path": root + "/dangling", "remove": true}, "no regular file")
	assert.Equal(t, before, Snapshot(t, root))
}
