package archives

import (
	"archive/tar"
	"errors"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// extent is a part of a sparse file that is no hole.
type extent struct{ offset, length int64 }

// sparseMap returns a member's extents from its raw headers. archive/tar has checked them, but keeps them to itself.
func sparseMap(header *tar.Header, raw []byte) (extents []extent, sparse bool) {
	records := header.PAXRecords
	version := records["GNU.sparse.major"] + "." + records["GNU.sparse.minor"]
	switch {
	case header.Typeflag == tar.TypeXGlobalHeader:
		return nil, false
	case header.Typeflag == tar.TypeGNUSparse:
		return oldSparseMap(fromMainHeader(raw)), true
	case version == "1.0":
		// A count, and then as many pairs, come before the content.
		lines := strings.Split(string(fromMainHeader(raw)[blockSize:]), "\n")
		count, _ := strconv.Atoi(lines[0])
		return pairsOf(lines[1 : 1+2*count]), true
	case version == "0.0", version == "0.1", version == "." && records["GNU.sparse.map"] != "":
		return pairsOf(strings.Split(records["GNU.sparse.map"], ",")), true
	}
	return nil, false
}

func pairsOf(numbers []string) (extents []extent) {
	for ; len(numbers) >= 2; numbers = numbers[2:] {
		offset, _ := strconv.ParseInt(numbers[0], 10, 64)
		length, _ := strconv.ParseInt(numbers[1], 10, 64)
		extents = append(extents, extent{offset, length})
	}
	return extents
}

// fromMainHeader passes over the headers that hold long names and pax records.
func fromMainHeader(raw []byte) []byte {
	const sizeAt, typeAt = 124, 156
	for slices.Contains([]byte{tar.TypeXHeader, tar.TypeGNULongName, tar.TypeGNULongLink}, raw[typeAt]) {
		raw = raw[blockSize+roundUp(numberAt(raw[sizeAt:])):]
	}
	return raw
}

// oldSparseMap reads the four entries of GNU's header, and the 21 of each block after it.
func oldSparseMap(raw []byte) (extents []extent) {
	const firstAt, entrySize = 386, 2 * numberSize
	tables := [][]byte{raw[firstAt:][:4*entrySize]}
	for block := range slices.Chunk(raw[blockSize:], blockSize) {
		tables = append(tables, block[:21*entrySize])
	}
	for _, table := range tables {
		for ; len(table) > 0 && table[0] != 0; table = table[entrySize:] {
			extents = append(extents, extent{numberAt(table), numberAt(table[numberSize:])})
		}
	}
	return extents
}

const numberSize = 12

// numberAt reads a field that is octal, or binary if its first bit is set.
func numberAt(raw []byte) int64 {
	if raw[0]&0x80 != 0 {
		return new(big.Int).SetBytes(raw[1:numberSize]).Int64()
	}
	digits, _, _ := strings.Cut(strings.Trim(string(raw[:numberSize]), " \x00"), "\x00")
	number, _ := strconv.ParseInt(digits, 8, 64)
	return number
}

// fillSparse writes the extents into an empty file.
func fillSparse(fsys host.FS, path string, content body, size int64) error {
	file, err := fsys.OpenFile(path, syscall.O_WRONLY, 0)
	if err != nil {
		return err
	}
	for _, e := range content.extents {
		_, err := file.Seek(e.offset, io.SeekStart)
		if err == nil {
			_, err = fsutil.Copy(file, io.LimitReader(content, e.length))
		}
		if err != nil {
			return errors.Join(err, file.Close())
		}
	}
	return errors.Join(file.Truncate(size), file.Close())
}

// eachFilledPage visits the pages between two offsets that are not all zeros. It reads no hole.
func eachFilledPage(file host.File, from, to int64, visit func(offset int64, page []byte)) error {
	const pageSize = 4096
	var zeros [pageSize]byte
	buffer := make([]byte, min(max(to-from, 0), 16*pageSize))
	for from < to {
		data, err := file.Seek(from, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) || err == nil && data >= to {
			return nil
		} else if err == nil {
			from = max(from, data/pageSize*pageSize)
		}
		n, err := file.ReadAt(buffer[:min(int64(len(buffer)), to-from)], from)
		if err != nil {
			return err
		}
		for page := range slices.Chunk(buffer[:n], pageSize) {
			if string(page) != string(zeros[:len(page)]) {
				visit(from, page)
			}
			from += int64(len(page))
		}
	}
	return nil
}
