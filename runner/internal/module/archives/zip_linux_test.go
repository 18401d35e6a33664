package archives

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/module/treetest"
)

const zipped = "zip -qry a.zip src; "

func TestZipFormatsBesideUnzip(t *testing.T) {
	need(t, "zip", "7z", "bsdtar")
	for name, script := range map[string]string{
		"zip":             zipped,
		"stored":          "zip -0qry a.zip src; ",
		"zip64":           "zip -qry -fz a.zip src; ",
		"bzip2":           "zip -qry -Z bzip2 a.zip src; ",
		"deflate64":       "seq 9000 >src/far; seq 9000 -1 1 >>src/far; seq 9000 >>src/far; find src -type l -delete; 7z a -mm=deflate64 a.zip src; ",
		"DOS times":       "zip -qryX a.zip src; ",
		"no folders":      "zip -qryD a.zip src; ",
		"streamed":        "zip -qry - src | cat >a.zip; ",
		"7z":              "find src -type l -delete; 7z a a.zip src; ",
		"bsdtar":          "bsdtar -acf a.zip src; ",
		"a prefix":        zipped + "cat /bin/true a.zip >b; mv b a.zip; ",
		"self-extracting": zipped + "cat /bin/true a.zip >b; mv b a.zip; zip -A a.zip; ",
	} {
		eachSeed(t, name, 2, func(t *testing.T, seed uint64) {
			require.True(t, comparison{dir: seeded(t, seed, script+"mv a.zip a"), isZip: true, zone: "America/New_York"}.compare(t))
		})
	}
}

func TestZipOptionsBesideUnzip(t *testing.T) {
	need(t, "zip")
	for name, tr := range map[string]comparison{
		"-j":         {options: []string{"-qj"}},
		"include":    {args: Args{"include": "src/*a*"}, realArgs: []string{"src/*a*"}},
		"exclude":    {args: Args{"exclude": "*.txt,src/lib"}, realArgs: []string{"-x", "*.txt", "src/lib"}},
		"-LL":        {options: []string{"-LL"}, delegated: true},
		"-K -X":      {options: []string{"-K", "-X"}, delegated: true},
		"-DD":        {options: []string{"-DD"}, delegated: true},
		"-C include": {options: []string{"-C"}, args: Args{"include": "SRC/*A*"}, realArgs: []string{"SRC/*A*"}, delegated: true},
	} {
		eachSeed(t, name, 2, func(t *testing.T, seed uint64) {
			tr.dir, tr.isZip = seeded(t, seed, zipped+"mv a.zip a"), true
			tr.compare(t)
		})
	}
}

func TestZipOverAnotherTreeBesideUnzip(t *testing.T) {
	need(t, "zip")
	eachSeed(t, "over", 16, func(t *testing.T, seed uint64) {
		prepare := func(dest string) { treetest.Generate(t, dest, seed+1000) }
		comparison{dir: seeded(t, seed, "cd src; zip -qry ../a.zip .; mv ../a.zip ../a"), isZip: true, prepare: prepare}.compare(t)
	})
}

// zipOf stores DIR/a, whose members each hold an x.
func zipOf(t *testing.T, headers ...zip.FileHeader) (dir string) {
	t.Helper()
	var data bytes.Buffer
	out := zip.NewWriter(&data)
	for _, header := range headers {
		header.ModifiedDate = 40<<9 | 7<<5 | 1 //nolint:staticcheck // Modified would add a Unix field
		if !strings.HasSuffix(header.Name, "/") {
			header.CRC32, header.CompressedSize64, header.UncompressedSize64 = crc32.ChecksumIEEE([]byte("x")), 1, 1
		}
		content, err := out.CreateRaw(&header)
		require.NoError(t, err)
		_, _ = content.Write([]byte("x")) // a folder takes none
	}
	require.NoError(t, out.Close())
	return Tree(t, map[string]string{"a": data.String()})
}

func TestMembersFromOtherSystemsBesideUnzip(t *testing.T) {
	var headers []zip.FileHeader
	for _, system := range []uint16{systemDOS, systemUnix, 10, systemNT, 14, 19} {
		for _, attributes := range []uint32{0x20, 0x21, 0x10, 0o100755 << 16, 0o100666 << 16, 0o104755 << 16, 0o120777 << 16, 0o40700<<16 | 0x10} {
			for _, form := range []string{"file %d %x", "folder %d %x/", `back\%d\%x`, `mixed/%d\%x`, "control\r%d %x"} {
				if system != systemUnix || attributes>>16 != 0 { // there unzip gives mode 0
					headers = append(headers, zip.FileHeader{Name: fmt.Sprintf(form, system, attributes), CreatorVersion: system << 8, ExternalAttrs: attributes})
				}
			}
		}
	}
	renaming := binary.LittleEndian.AppendUint32([]byte("\x75\x70\x0a\x00\x01"), crc32.ChecksumIEEE([]byte("caf\x82")))
	headers = append(headers, zip.FileHeader{Name: "caf\x82", Extra: append(renaming, "café"...)}, zip.FileHeader{Name: "/absolute"},
		zip.FileHeader{Name: "twice", ExternalAttrs: 1}, zip.FileHeader{Name: "twice"})
	if os.Geteuid() != 0 {
		t.Skip("some of these folders only root can enter")
	}
	require.True(t, comparison{dir: zipOf(t, headers...), isZip: true, zone: "Asia/Kolkata"}.compare(t))
}

func TestACodePageIsLeftToUnzip(t *testing.T) {
	dir := zipOf(t, zip.FileHeader{Name: "folder\\caf\x82"})
	require.True(t, comparison{dir: dir, isZip: true, delegated: true}.compare(t))
}

func TestAPasswordReachesUnzipButNoCommandLine(t *testing.T) {
	need(t, "zip", "unzip")
	const password = `se cr"e\t`
	root := Tree(t, map[string]string{"f": "text", "out/": "", "bin/": ""})
	Program(t, root, "zip", "-P", password, "a.zip", "f")
	sh(t, root, `mv a.zip a; printf '#!/bin/sh\necho "$@" >>%s/lines\nexec %s "$@"\n' "$PWD" "$(command -v unzip)" >bin/unzip; chmod +x bin/unzip`)
	for _, options := range [][]string{{}, {"-Pwrong"}} {
		result := Fails(t, "unarchive", unpackArgs(root, Args{"extra_opts": options}), "password")
		assert.NotContains(t, result.At("msg"), "wrong")
		assert.Empty(t, Snapshot(t, root+"/out"))
	}
	request := Request("unarchive", unpackArgs(root, Args{"extra_opts": []string{"-P", password}}))
	request.Env = []string{"PATH=" + root + "/bin"}
	Send(t, request)
	assert.Equal(t, "text", Read(t, root+"/out/f"))
	assert.NotContains(t, Read(t, root+"/lines"), "se cr")
}

func TestKeepNewerOfAZipFile(t *testing.T) {
	need(t, "unzip")
	for _, options := range [][]string{{}, {"-K"}} {
		root := zipOf(t, zip.FileHeader{Name: "newer"}, zip.FileHeader{Name: "older"})
		sh(t, root, "mkdir out; echo mine >out/newer; echo mine >out/older; touch -d 2001-01-01 out/older")
		Converges(t, root, "unarchive", unpackArgs(root, Args{"keep_newer": true, "extra_opts": options}))
		assert.Equal(t, "mine\nx", Read(t, root+"/out/newer")+Read(t, root+"/out/older"))
	}
}

func TestADamagedArchiveLeavesDestAsItWas(t *testing.T) {
	need(t, "zip", "unzip", "7z", "bzip2", "xz", "zstd")
	for _, maker := range []string{
		"tar -czf a f g", "tar -cjf a f g", "tar -cJf a f g", "tar --zstd -cf a f g", "tar -c f g | xz --format=lzma >a",
		"zip - f g >a", "zip -Z bzip2 - f g >a", "7z a -mm=deflate64 a.zip f g; mv a.zip a",
	} {
		root := Tree(t, map[string]string{"f": "new", "out/f": "old"})
		sh(t, root, "seq 20000 >g; "+maker)
		whole := Read(t, root+"/a")
		middle := len(whole) * 2 / 3
		for _, damaged := range []string{whole[:middle], whole[:middle] + strings.Repeat("?", 9) + whole[middle+9:]} {
			require.NoError(t, os.WriteFile(root+"/a", []byte(damaged), 0o600))
			Fails(t, "unarchive", unpackArgs(root, Args{}), root+"/a")
			assert.Equal(t, map[string]string{"f": "644 old"}, Snapshot(t, root+"/out"), maker)
		}
	}
}
