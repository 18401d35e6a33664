package archives

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	. "hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/module/treetest"
)

func TestTarFormatsBesideTar(t *testing.T) {
	need(t, "bsdtar", "bzip2", "xz", "zstd")
	const halves = "tar -cf t src; head -c 3000 t >1; tail -c +3001 t >2; "
	for name, script := range map[string]string{
		"gnu":           "tar -cf a src",
		"dot":           "tar -C src -czf a .",
		"old sparse":    "tar -Scf a src",
		"pax 0.0":       "tar -H pax --sparse-version=0.0 -Scf a src",
		"pax 0.1":       "tar -H pax --sparse-version=0.1 -Scf a src",
		"pax 1.0":       "tar -H pax -Scf a src",
		"bsdtar":        "bsdtar -czf - src >a",
		"incremental":   "tar -g snapshot -Scf a src",
		"label":         "tar -V label -cf a src",
		"absolute":      `tar -P --transform=s,^,/top/,S -cf a src`,
		"no folders":    "find src ! -type d | tar -cf a -T -",
		"folders last":  "find src -depth | tar --no-recursion -cf a -T -",
		"appended":      "tar -cf a src; find src -type f -writable -size -2 -exec truncate -s 7 {} +; tar -rf a src",
		"two archives":  "tar -cz src >a; tar -cz a >b; cat b >>a",
		"gzip streams":  halves + "gzip -c 1 2 >a; printf '\\0\\0\\0' >>a",
		"bzip2 streams": halves + "bzip2 -c 1 2 >a",
		"xz streams":    halves + "xz -0c 1 2 >a",
		"zstd streams":  halves + "zstd -c 1 2 >a",
		"owner's names": "tar --owner=daemon:777 --group=no-such-group:778 -cf a src",
		"odd members":   `mkfifo src/fifo; mknod src/null c 1 3 || :; touch "src/$(printf 'caf\351\n\\')"; tar -cf a src`,
	} {
		eachSeed(t, name, 2, func(t *testing.T, seed uint64) {
			// Without the option, tar loses the time of a folder whose content comes much later, as bsdtar has it.
			require.True(t, comparison{dir: seeded(t, seed, script), options: []string{"--delay-directory-restore"}}.compare(t))
		})
	}
}

func TestTarOptionsBesideTar(t *testing.T) {
	for _, options := range []string{
		"--strip-components=1", "--strip-components 2", "--no-same-owner", "--no-same-permissions", "--numeric-owner", "--touch",
		"--one-top-level=top", "--one-top-level=top --strip-components=1", "--exclude=*.txt", "--exclude lib", "--anchored --exclude=src/a",
		"--wildcards src/*a*", "--transform=s/^src/app/", `--xform=s,^src/,x/y/,S --strip-components=1`, "--transform=s/a/A/g", "-C ..",
	} {
		eachSeed(t, options, 2, func(t *testing.T, seed uint64) {
			script := "tar -Scf a src"
			if strings.Contains(options, "--one-top-level") {
				script += " --hard-dereference" // tar 1.34 cannot make hard links under this option
			}
			comparison{dir: seeded(t, seed, script), options: strings.Fields(options)}.compare(t)
		})
	}
}

func TestTarOverAnotherTreeBesideTar(t *testing.T) {
	for _, options := range []string{"", "--keep-newer-files", "--skip-old-files", "--keep-directory-symlink"} {
		eachSeed(t, options, 12, func(t *testing.T, seed uint64) {
			prepare := func(dest string) { treetest.Generate(t, dest, seed+1000) }
			comparison{dir: seeded(t, seed, "cd src; tar -Scf ../a -- *"), prepare: prepare, options: strings.Fields(options)}.compare(t)
		})
	}
}

func TestWhatIsInTheWayBesideTarAndUnzip(t *testing.T) {
	need(t, "zip")
	const folder, file = "mkdir -m 750 d; echo new >d/f; touch -d 2020-01-01 d/f d; ", "echo new >d; touch -d 2020-01-01 d; "
	for _, maker := range []string{
		folder + "tar -cf a d", folder + "tar -cf a d/f", file + "tar -cf a d",
		folder + "zip -r a.zip d; mv a.zip a", folder + "zip a.zip d/f; mv a.zip a", file + "zip a.zip d; mv a.zip a",
	} {
		for _, there := range []string{
			"mkdir -m 700 d", "mkdir d; touch d/mine", "touch d", "mkdir r; ln -s r d", "mkdir ../shared; ln -s ../shared d", "ln -s gone d",
			"touch t; ln -s t d", "chmod g+s .", "mkdir d; echo new >d/f; touch -d 2020-01-01 d/f; chmod 600 d/f; ln d/f other",
		} {
			t.Run(maker[strings.LastIndex(maker, "01 ")+3:]+"/"+there, func(t *testing.T) {
				dir := t.TempDir()
				sh(t, dir, maker)
				comparison{dir: dir, isZip: strings.Contains(maker, "zip"), prepare: func(dest string) { sh(t, dest, there) }}.compare(t)
			})
		}
	}
}

func TestWhatGoesToTheHostsTar(t *testing.T) {
	need(t, "lz4", "bzip2", "xz", "setfattr")
	for name, c := range map[string]struct{ script, options string }{
		"lzma":           {"tar -c src | xz -0 --format=lzma >a", "--lzma"},
		"lz4":            {"tar -Sc src | lz4 >a", "-I lz4 --strip-components=1"},
		"padded bzip2":   {"tar -cj src >a; head -c 100 /dev/zero >>a", ""},
		"global header":  {"tar -H pax --pax-option=uid=99 -cf a src", ""},
		"replaced twin":  {"echo 1 >f; ln f h; tar -cf a f h; rm f; echo 2 >f; tar -rf a f", ""},
		"two archives":   {"tar -cz src >a; tar -cz a >b; cat b >>a", "--ignore-zeros -v"},
		"xattrs":         {"touch src/x; setfattr -n user.x -v 1 src/x || :; tar --xattrs -cf a src", "--xattrs --acls"},
		"keep old files": {"tar -cf a src", "--keep-old-files"},
		"backup":         {"tar -cf a src", "--backup=numbered --touch"},
		"change of case": {"tar -cf a src", `--transform=s/src/\U&/`},
		"a class":        {"tar -cf a src", "--exclude=[[:upper:]]*"},
	} {
		eachSeed(t, name, 1, func(t *testing.T, seed uint64) {
			require.True(t, comparison{dir: seeded(t, seed, c.script), options: strings.Fields(c.options), delegated: true}.compare(t))
		})
	}
}

func TestTheHostsTarMendsWhatDiffersAndOnlyThen(t *testing.T) {
	need(t, "tar")
	root := Tree(t, map[string]string{"a": tarOf(t, "d/", "d/f"), "out/": ""})
	args := unpackArgs(root, Args{"extra_opts": "--overwrite", "mode": "0750", "list_files": true})
	assert.Equal(t, "['d/', 'd/f']", value.Repr(Run(t, "unarchive", args).At("files")))
	for _, damage := range []string{"printf xyz >d/f; touch -d @0 d/f", "chmod 600 d/f", "rm d/f", "touch d/f"} {
		sh(t, root+"/out", damage)
		assert.Equal(t, true, Run(t, "unarchive", args).At("changed"), damage)
		assert.Equal(t, map[string]string{"d": "750/", "d/f": "750 d/f"}, Snapshot(t, root+"/out"), damage)
		assert.Equal(t, false, Run(t, "unarchive", args).At("changed"), damage)
	}
}

func TestAFolderThatWasMovedAndLinkedIsNoChange(t *testing.T) {
	root := Tree(t, map[string]string{"a": tarOf(t, "d/", "d/f"), "out/": ""})
	Run(t, "unarchive", unpackArgs(root, Args{}))
	sh(t, root, "mv out/d moved; ln -s ../moved out/d")
	assert.Equal(t, false, Run(t, "unarchive", unpackArgs(root, Args{})).At("changed"))
}

func TestAnotherOwnerClearsSetuid(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root gives files away")
	}
	root := Tree(t, map[string]string{"out/": "", "f": ""})
	sh(t, root, "tar --owner=4321 --mode=4755 -cf a f")
	for _, changed := range []bool{true, false} {
		assert.Equal(t, changed, Run(t, "unarchive", unpackArgs(root, Args{"owner": "0"})).At("changed"))
		assert.Equal(t, "-rwxr-xr-x", treetest.Describe(t, root+"/out")["f"].Mode)
	}
}

// Were the holes read or written, this would not end.
func TestHolesCostNothing(t *testing.T) {
	for _, options := range []string{"-H gnu", "-H pax"} {
		root := Tree(t, map[string]string{"out/": ""})
		sh(t, root, "for i in $(seq 30); do truncate -s ${i}00G f; echo $i >>f; done; truncate -s +1G f; tar "+options+" -Scf a f")
		for _, changed := range []bool{true, false} {
			assert.Equal(t, changed, Run(t, "unarchive", unpackArgs(root, Args{})).At("changed"))
		}
		info, err := os.Stat(root + "/out/f")
		require.NoError(t, err)
		assert.Less(t, fsutil.Sys(info).Blocks, int64(4096))
		assert.Equal(t, digestOf(host.Real().FS, root+"/f", info.Size()), digestOf(host.Real().FS, root+"/out/f", info.Size()))

		sh(t, root, "printf x | dd of=out/f bs=1 seek=5000000 conv=notrunc; touch -r f out/f")
		assert.Equal(t, true, Run(t, "unarchive", unpackArgs(root, Args{})).At("changed"), "a filled hole")
	}
}
